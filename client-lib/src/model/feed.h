/* The queue of a fed stream, which is a stream whose samples the game supplies. Frames stay in the queue
 * until they have been played, so that a new daemon can be sent them again. Under the library's lock. */
#pragma once

#include "client-lib/src/model/context.h"
#include "protocol/wire/messages.h"

/* The counts are of frames since the stream began. */
struct feed {
    struct source_args source;
    struct queue_args queue;
    int64_t capacity, pushed, played;
    bool is_ended;               /* the game has said that no more will come */
    double drained_s;            /* in an outage, the time up to which `played` has been counted */
    struct generator *generator; /* NULL if the game pushes */
    float samples[];
};

/* Checks the arguments, where a `queue_s` of 0 is the default. The queue is made longer if the daemon's block
 * needs that at this pitch. The caller frees the result with free. */
struct feed *feed_make(int rate, int channels, double queue_s, const struct daemon_traits *daemon,
                       float pitch);
/* Makes the queue long enough for a daemon that has just answered. Like realloc, it returns the feed's new
 * address; but if memory has run out, it returns the feed as it was. */
struct feed *feed_fit_daemon(struct feed *feed, const struct daemon_traits *daemon, float pitch);

/* How many frames the game may push now. */
size_t feed_room(const struct feed *feed);
/* Returns how many frames it took. It takes them even after the end, because a generator that ends its own
 * stream still gives its last frames. */
size_t feed_push(struct feed *feed, const void *samples, size_t frames, foley_format format);
/* Returns where a frame is kept, and lowers `frames` to as many as lie there before the queue wraps round. */
float *feed_span(struct feed *feed, int64_t frame, int64_t *frames);

/* Whether the last frame has been pushed. A generator that is running may still push after it has ended its
 * stream. */
static inline bool feed_is_complete(const struct feed *feed, const struct generators *generators)
{
    return feed->is_ended && !generators->are_running;
}
