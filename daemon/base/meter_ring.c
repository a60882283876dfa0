#include "daemon/base/meter_ring.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

/* This is half a second. It is a power of two, so that the counters may wrap around. */
enum { RING_SPANS = 32 };

struct meter_ring {
    int rate, channels, span_frames;
    atomic_uint written, released;
    int filled_frames; /* The span that is being written has this many. */
    struct meter_levels levels;
    struct meter_span spans[RING_SPANS];
    float samples[];
};

size_t meter_ring_bytes(int rate, int channels)
{
    return sizeof(struct meter_ring) +
           RING_SPANS * (size_t)(rate / SPANS_A_SECOND) * (size_t)channels * sizeof(float);
}

void meter_ring_init(struct meter_ring *ring, int rate, int channels)
{
    /* Touching the pages here spares the audio thread their faults. */
    memset(ring, 0, meter_ring_bytes(rate, channels));
    ring->rate = rate;
    ring->channels = channels;
    ring->span_frames = rate / SPANS_A_SECOND;
    for (int i = 0; i < RING_SPANS; i++)
        ring->spans[i].samples = ring->samples + i * ring->span_frames * channels;
}

const struct meter_span *meter_ring_peek(struct meter_ring *ring)
{
    return ring->released == ring->written ? NULL : &ring->spans[ring->released % RING_SPANS];
}

void meter_ring_release(struct meter_ring *ring)
{
    ring->released++;
}

struct meter_levels *meter_ring_levels(struct meter_ring *ring)
{
    return &ring->levels;
}

static void keep_higher(struct meter_levels *kept, const struct meter_levels *levels)
{
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        kept->channels[number] = MAX(kept->channels[number], levels->channels[number]);
    for (int i = 0; i < LIMIT_METERED_VOICES; i++) {
        bool is_same = kept->voice_ids[i] == levels->voice_ids[i];
        kept->voices[i] = is_same ? MAX(kept->voices[i], levels->voices[i]) : levels->voices[i];
        kept->voice_ids[i] = levels->voice_ids[i];
    }
}

bool meter_ring_write(struct meter_ring *ring, int64_t first_frame, double first_s, const float *samples,
                      int frames)
{
    unsigned written_before = ring->written;
    for (int done = 0; done < frames && ring->written - ring->released < RING_SPANS;) {
        struct meter_span *span = &ring->spans[ring->written % RING_SPANS];
        if (!ring->filled_frames || span->first_frame + ring->filled_frames != first_frame + done) {
            ring->filled_frames = 0;
            span->first_frame = first_frame + done;
            span->end_s = first_s + (double)(done + ring->span_frames) / ring->rate;
            span->levels = ring->levels;
        } else {
            keep_higher(&span->levels, &ring->levels);
        }
        int count = MIN(frames - done, ring->span_frames - ring->filled_frames);
        float *to = span->samples + ring->filled_frames * ring->channels;
        size_t bytes = (size_t)(count * ring->channels) * sizeof(float);
        samples ? memcpy(to, samples + done * ring->channels, bytes) : memset(to, 0, bytes);
        done += count;
        ring->filled_frames = (ring->filled_frames + count) % ring->span_frames;
        if (!ring->filled_frames)
            ring->written++;
    }
    return ring->written != written_before;
}

bool meter_ring_has_room(struct meter_ring *ring, int frames)
{
    int waiting = (int)(ring->written - ring->released);
    return !waiting || (RING_SPANS - waiting) * ring->span_frames - ring->filled_frames >= frames;
}
