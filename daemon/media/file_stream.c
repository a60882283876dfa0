#include "daemon/media/file_stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum { RUN_FRAMES = 4096 };

struct reel *reel_open(const struct media_input *input, struct fault *fault)
{
    struct reel *reel = calloc(1, sizeof *reel);
    if (!reel) {
        fault_no_memory(fault);
        return NULL;
    }
    snprintf(reel->name, sizeof reel->name, "%s", input->name);
    struct media_input named = *input;
    named.name = reel->name;
    reel->fd = -1;
    list_init(&reel->link);
    reel->decoder = decoder_open(&named, fault);
    if (reel->decoder && decoder_measure(reel->decoder, fault)) {
        reel->format = *decoder_format(reel->decoder);
        int channels = reel->format.channels;
        if (ring_init(&reel->ring, REEL_BYTES / (int)sizeof(float) / MAX(channels, 2), channels)) {
            reel->fd = input->fd;
            reel->data = (void *)input->data;
            return reel;
        }
        fault_no_memory(fault);
    }
    reel_close(reel);
    return NULL;
}

void reel_close(struct reel *reel)
{
    decoder_close(reel->decoder);
    ring_finish(&reel->ring);
    if (reel->fd >= 0)
        close(reel->fd);
    free(reel->data);
    free(reel);
}

void reel_set_timeline(struct reel *reel, const struct timeline *timeline)
{
    reel->timeline = *timeline;
    reel->repeat = timeline->repeat;
}

int64_t reel_supplied(struct reel *reel)
{
    if (reel->filled_epoch == reel->epoch)
        reel->valid_until = reel->until;
    return reel->valid_until;
}

bool reel_follow(struct reel *reel, const struct timeline *timeline, int64_t place)
{
    int64_t valid = reel_supplied(reel), keep = place < reel->from ? place : valid;
    bool changed = place < reel->from || timeline->repeat != reel->repeat;
    if (timeline->repeat != reel->repeat) {
        struct timeline before = *timeline;
        before.repeat = reel->repeat;
        keep = MIN(keep, MIN(timeline_exit(&before), timeline_exit(timeline)));
    }
    reel->from = place;
    if (changed) {
        reel->valid_until = keep;
        reel->keep = keep;
        reel->repeat = timeline->repeat;
        reel->epoch++;
        return true;
    }
    return valid < timeline_length(timeline) && valid - place <= reel->ring.capacity * 3 / 4 && !reel->broken;
}

/* A loop that fits the ring is copied from its last round. A seek can cost more than a short loop lasts. */
static bool copy_last_round(struct reel *reel, int64_t place, int64_t frames, float *samples)
{
    const struct timeline *timeline = &reel->timeline;
    int64_t round = timeline->loop_end - timeline->loop_start;
    if (place - round < MAX(reel->since, timeline->loop_start) || place + frames > timeline_exit(timeline) ||
        round + frames > reel->ring.capacity)
        return false;
    ring_read(&reel->ring, place - round, frames, samples);
    return true;
}

static int64_t decode(struct reel *reel, int64_t frame, int64_t frames, float *samples)
{
    if (frame != reel->decoder_frame && !decoder_seek(reel->decoder, frame))
        return 0;
    int64_t got = decoder_read(reel->decoder, samples, frames);
    reel->decoder_frame = frame + got;
    return got;
}

bool reel_refill(struct reel *reel)
{
    unsigned epoch = reel->epoch;
    if (epoch != reel->filled_epoch) {
        reel->since = reel->keep;
        reel->until = reel->since;
        reel->timeline.repeat = reel->repeat;
        reel->filled_epoch = epoch;
    }
    int64_t from = reel->from, place = MAX(reel->until, from), run;
    if (place != reel->until)
        reel->since = place;
    int64_t frame = timeline_frame(&reel->timeline, place, &run);
    int64_t frames = MIN(MIN(run, RUN_FRAMES), from + reel->ring.capacity - place);
    if (frames <= 0 || reel->broken)
        return false;
    float *samples = ring_span(&reel->ring, place, &frames);
    int64_t got =
        copy_last_round(reel, place, frames, samples) ? frames : decode(reel, frame, frames, samples);
    reel->until = place + got;
    reel->broken = got < frames;
    return true;
}
