#include "client-lib/openal/playback/stream.h"

#include "client-lib/openal/playback/sound_mapping.h"

#include <sys/param.h>

/* The length of the stream's own queue at a pitch of 1. It need only outlast a delay of the context's thread,
 * and it adds no latency. */
#define STREAM_QUEUE_S 0.5
/* When a buffer counts as processed, the game should have this long to refill it, and at least REFILL_BLOCKS
 * of the daemon's blocks. */
#define REFILL_S 0.04
#define REFILL_BLOCKS 3
/* A start in the middle of a sound fades in, so that it does not click. */
#define SEEK_FADE_S 0.002

foley_voice stream_start(struct context *context, struct source *source, foley_sound *sound)
{
    const struct buffer *buffer = queue_first(&source->queue);
    foley_status status = FOLEY_STATUS_INIT;
    foley_get_status(context->audio, &status);
    source->feed = (struct feed_progress){.refill_s = MAX(REFILL_S, REFILL_BLOCKS * status.block)};
    sound->fade = source->cursor ? SEEK_FADE_S : 0;
    return foley_stream_live(context->audio, sound, buffer_played_rate(buffer),
                             format_played_channels(buffer->format),
                             STREAM_QUEUE_S * MIN(MAX((double)sound->pitch, 1), 10));
}

/* The place in the queue of the next frame to push. In a looping queue it may lie beyond the end. */
static int64_t next_to_push(const struct source *source)
{
    return source->cursor + source->feed.pushed - source->feed.counted;
}

bool stream_has_wrapped(const struct source *source)
{
    return next_to_push(source) > source->queue.frames;
}

/* Pushes from a place in the queue to its end. Returns whether all of that fitted. */
static bool push_from(struct context *context, struct source *source, int64_t frame)
{
    const struct queue *queue = &source->queue;
    for (int index = queue_locate(queue, &frame); index < queue->count; index++, frame = 0) {
        const struct buffer *buffer = queue->buffers[index];
        if (!buffer || !buffer->frames)
            continue;
        size_t wanted = (size_t)(buffer->frames - frame);
        const uint8_t *samples = buffer->samples + (size_t)frame * format_played_frame_bytes(buffer->format);
        size_t taken = foley_stream_push(context->audio, source->voice, samples, wanted,
                                         format_played_as(buffer->format));
        source->feed.pushed += (int64_t)taken;
        if (taken < wanted)
            return false;
    }
    return true;
}

void stream_top_up(struct context *context, struct source *source)
{
    const struct queue *queue = &source->queue;
    if (queue->count > 1 && queue->buffers[0])
        source->feed.slack = MAX(source->feed.slack, queue->frames - queue->buffers[0]->frames);
    if (!source->settings.is_looping)
        push_from(context, source, next_to_push(source));
    else
        while (push_from(context, source, next_to_push(source) % queue->frames))
            continue;
}

static double frames_a_second(const struct source *source)
{
    return buffer_played_rate(queue_first(&source->queue)) * (double)sound_mapping_pitch(source);
}

/* A game refills a buffer only when it has been processed, and meanwhile the rest of the queue must last. A
 * queue of a few tiny buffers would not. So its buffers count as processed before the daemon has played them,
 * by this many frames, much as OpenAL's own mixer runs ahead of the speaker. */
static int64_t lead_frames(const struct source *source)
{
    int64_t wanted = (int64_t)(source->feed.refill_s * frames_a_second(source));
    return source->feed.slack && !source->settings.is_looping ? MAX(wanted - source->feed.slack, 0) : 0;
}

bool stream_follow(struct source *source, int64_t played)
{
    struct feed_progress *feed = &source->feed;
    feed->played = MIN(played, feed->pushed);
    /* The last buffer is not processed until all of it has been heard, because a game may then stop the
     * source. */
    int64_t counted = MAX(MIN(feed->played + lead_frames(source), feed->pushed - 1), feed->played);
    if (counted > feed->counted) {
        source->cursor += counted - feed->counted;
        feed->counted = counted;
    }
    if (source->settings.is_looping)
        source->cursor %= source->queue.frames;
    return source->cursor < source->queue.frames;
}

double stream_lead_s(const struct source *source)
{
    return (double)(source->feed.counted - source->feed.played) / frames_a_second(source);
}

double stream_turn_s(const struct source *source)
{
    return STREAM_QUEUE_S / 4 / MIN(MAX((double)sound_mapping_pitch(source), 1), 10);
}
