#include "client-lib/src/model/records/feed.h"

#include "client-lib/src/model/base/arguments.h"
#include "protocol/wire/shared_ring.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

static void free_samples(const struct feed *feed)
{
    if (feed->ring)
        munmap(feed->ring, shared_ring_bytes(feed->capacity, feed->shape.channels));
    else
        free(feed->samples);
}

/* Moves the unplayed frames to the start of new memory, and frees the old. */
static void move(struct feed *feed, float *samples, struct shared_ring *ring, int64_t capacity)
{
    struct feed old = *feed;
    feed->samples = samples;
    feed->ring = ring;
    feed->capacity = capacity;
    for (feed->first = feed->pushed = feed->played; feed->pushed < old.pushed;) {
        int64_t frames = old.pushed - feed->pushed;
        const float *span = feed_span(&old, feed->pushed, &frames);
        feed_push(feed, span, (size_t)frames, FOLEY_F32);
    }
    free_samples(&old);
}

int64_t feed_needed_frames(const struct feed *feed, const struct daemon_traits *daemon, float pitch)
{
    double queue_s = daemon->level == 1 ? MAX(feed->shape.queue_s, SHORT_QUEUE_S) : feed->shape.queue_s;
    if (daemon->rate)
        queue_s = queue_that_works_s(queue_s, (double)daemon->block_frames / daemon->rate, pitch);
    return queue_frames(queue_s, feed->shape.rate);
}

void feed_fit_daemon(struct feed *feed, const struct daemon_traits *daemon, float pitch)
{
    int64_t capacity = feed_needed_frames(feed, daemon, pitch);
    if (capacity <= feed->capacity || feed->is_of_clips)
        return;
    float *samples = calloc((size_t)(capacity * feed->shape.channels), sizeof(float));
    if (samples)
        move(feed, samples, NULL, capacity);
}

static bool check_shape(const struct feed_shape *shape)
{
    struct source_args source = {.rate = shape->rate, .channels = shape->channels};
    return table_check(&source_table, &source, BIT(SOURCE_rate) | BIT(SOURCE_channels), last_fault()) &&
           ((shape->queue_s >= MIN_QUEUE_S && shape->queue_s <= MAX_QUEUE_S) ||
            FAIL(INVALID, "queue: it must be from 0.02 to 10 seconds, or 0, not %g", shape->queue_s));
}

struct feed *feed_make(struct feed_shape shape, const struct daemon_traits *daemon, float pitch)
{
    if (shape.queue_s == 0)
        shape.queue_s = queue_table.fields[QUEUE_queue].initial[0];
    if (!check_shape(&shape))
        return NULL;
    struct feed *feed = malloc(sizeof *feed);
    if (feed) {
        *feed = (struct feed){.shape = shape};
        feed_fit_daemon(feed, daemon, pitch);
        if (feed->samples)
            return feed;
    }
    free(feed);
    fault_no_memory(last_fault());
    return NULL;
}

void feed_free(struct feed *feed)
{
    if (feed)
        free_samples(feed);
    free(feed);
}

int feed_share(struct feed *feed)
{
    size_t bytes = shared_ring_bytes(feed->capacity, feed->shape.channels);
    if (bytes > LIMIT_RING_BYTES || feed->was_ring_refused)
        return -1;
    int fd = -1;
    struct shared_ring *ring = shared_memfd_make("foley-ring", bytes, SHARED_RING_SEALS, &fd);
    if (ring)
        move(feed, ring->samples, ring, feed->capacity);
    return fd;
}

static size_t free_frames(const struct feed *feed)
{
    return (size_t)(feed->capacity - (feed->pushed - feed->played));
}

size_t feed_room(const struct feed *feed)
{
    return feed->is_ended ? 0 : free_frames(feed);
}

float *feed_span(const struct feed *feed, int64_t frame, int64_t *frames)
{
    /* A standby daemon that lags may be owed frames from before the queue last moved. */
    int64_t index = ((frame - feed->first) % feed->capacity + feed->capacity) % feed->capacity;
    *frames = MIN(*frames, feed->capacity - index);
    return feed->samples + index * feed->shape.channels;
}

size_t feed_push(struct feed *feed, const void *samples, size_t frames, foley_format format)
{
    frames = MIN(frames, free_frames(feed));
    size_t channels = (size_t)feed->shape.channels;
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
    if (feed->ring)
        atomic_store_explicit(&feed->ring->written, (uint32_t)(feed->pushed - feed->first),
                              memory_order_release);
    return frames;
}
