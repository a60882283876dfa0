#include "client-lib/src/model/feed.h"

#include "client-lib/src/model/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Makes a feed like `shape`, with room for its samples. */
static struct feed *allocate(struct feed shape, const struct daemon_traits *daemon, float pitch)
{
    if (daemon->rate)
        shape.queue.queue =
            queue_that_works_s(shape.queue.queue, (double)daemon->block_frames / daemon->rate, pitch);
    shape.capacity = queue_frames(shape.queue.queue, shape.source.rate);
    struct feed *feed =
        malloc(sizeof *feed + (size_t)(shape.capacity * shape.source.channels) * sizeof(float));
    if (feed)
        *feed = shape;
    return feed;
}

struct feed *feed_make(int rate, int channels, double queue_s, const struct daemon_traits *daemon,
                       float pitch)
{
    struct feed shape = {0};
    PUT(&shape.source, SOURCE, format, SAMPLES_F32);
    PUT(&shape.source, SOURCE, rate, rate);
    PUT(&shape.source, SOURCE, channels, channels);
    PUT(&shape.queue, QUEUE, queue, queue_s == 0 ? queue_table.fields[QUEUE_queue].initial[0] : queue_s);
    if (!table_check(&source_table, &shape.source, shape.source.present, last_fault()) ||
        !table_check(&queue_table, &shape.queue, shape.queue.present, last_fault()))
        return NULL;
    struct feed *feed = allocate(shape, daemon, pitch);
    if (!feed)
        fault_no_memory(last_fault());
    return feed;
}

struct feed *feed_fit_daemon(struct feed *feed, const struct daemon_traits *daemon, float pitch)
{
    struct feed *fitted = allocate(*feed, daemon, pitch);
    if (!fitted)
        return feed;
    for (fitted->pushed = feed->played; fitted->pushed < feed->pushed;) {
        int64_t frames = feed->pushed - fitted->pushed;
        const float *samples = feed_span(feed, fitted->pushed, &frames);
        feed_push(fitted, samples, (size_t)frames, FOLEY_F32);
    }
    free(feed);
    return fitted;
}

static size_t free_frames(const struct feed *feed)
{
    return (size_t)(feed->capacity - (feed->pushed - feed->played));
}

size_t feed_room(const struct feed *feed)
{
    return feed->is_ended ? 0 : free_frames(feed);
}

float *feed_span(struct feed *feed, int64_t frame, int64_t *frames)
{
    int64_t index = frame % feed->capacity;
    *frames = MIN(*frames, feed->capacity - index);
    return feed->samples + index * feed->source.channels;
}

size_t feed_push(struct feed *feed, const void *samples, size_t frames, foley_format format)
{
    frames = MIN(frames, free_frames(feed));
    size_t channels = (size_t)feed->source.channels;
    for (size_t done = 0; done < frames;) {
        int64_t run = (int64_t)(frames - done);
        float *span = feed_span(feed, feed->pushed, &run);
        if (format == FOLEY_F32)
            memcpy(span, (const float *)samples + done * channels, (size_t)run * channels * sizeof(float));
        for (size_t i = 0; format == FOLEY_S16 && i < (size_t)run * channels; i++)
            span[i] = (float)((const int16_t *)samples)[done * channels + i] / 32768;
        feed->pushed += run;
        done += (size_t)run;
    }
    return frames;
}
