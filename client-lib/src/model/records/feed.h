/* The queue of a fed stream, which is a stream whose samples the game supplies. Frames stay in the queue
 * until they have been played, so that a new daemon can be given them again. The queue starts on the heap,
 * and moves into a shared ring if a daemon can read it there. Under the library's lock. */
#pragma once

#include "client-lib/src/model/base/context.h"
#include "protocol/base/list.h"
#include "protocol/wire/messages.h"

/* What the game asks for. A `queue_s` of 0 is the default. */
struct feed_shape {
    int rate, channels;
    double queue_s;
    bool is_live; /* see foley_stream_live */
};

/* The counts are of frames since the stream began. */
struct feed {
    struct feed_shape shape;
    int64_t capacity, pushed, played;
    bool is_ended;               /* the game has said that no more will come */
    struct generator *generator; /* NULL if the game pushes */

    float *samples;
    struct shared_ring *ring; /* the mapping that holds `samples`, or NULL if they are on the heap */
    int64_t first;            /* the frame that was put at the start of `samples` when they last moved */
    bool is_watched;          /* a daemon reads the ring in each block, so a push needs no message */
    bool was_ring_refused;

    /* Only for a queue of clips, which has no samples. See clip_queue.h. */
    bool is_of_clips;
    struct list clips;
    int unmeasured_clips;

    bool is_anchored; /* the daemon has said where the stream is, so the voice's playhead is valid */
    double shown_s;   /* the furthest position that the game has been told */
    double drained_s; /* in an outage, the time up to which `played` has been counted */
};

/* Checks the shape. The queue is made longer if the daemon's block needs that at this pitch. */
struct feed *feed_make(struct feed_shape shape, const struct daemon_traits *daemon, float pitch);
/* Takes NULL. */
void feed_free(struct feed *feed);
/* Returns how many frames a queue must hold at least, to keep the stream going in this daemon. */
int64_t feed_needed_frames(const struct feed *feed, const struct daemon_traits *daemon, float pitch);
/* Makes the queue long enough for a daemon that has just answered, unless memory has run out. */
void feed_fit_daemon(struct feed *feed, const struct daemon_traits *daemon, float pitch);

/* Moves the queue into a new shared ring that starts with the first unplayed frame. Returns the ring's
 * descriptor, which the caller must close, or -1 if there can be no ring. Each daemon gets a ring of its own,
 * so the game keeps no descriptor open for a stream. */
int feed_share(struct feed *feed);

/* How many frames the game may push now. */
size_t feed_room(const struct feed *feed);
/* Returns how many frames it took. It takes them even after the end, because a generator that ends its own
 * stream still gives its last frames. */
size_t feed_push(struct feed *feed, const void *samples, size_t frames, foley_format format);
/* Returns where a frame is kept, and lowers `frames` to as many as lie there before the queue wraps round. */
float *feed_span(const struct feed *feed, int64_t frame, int64_t *frames);

static inline double feed_seconds(const struct feed *feed, int64_t frames)
{
    return (double)frames / feed->shape.rate;
}

/* Whether the last frame has been pushed. A generator that is running may still push after it has ended its
 * stream. */
static inline bool feed_is_complete(const struct feed *feed, const struct generators *generators)
{
    return feed->is_ended && !feed->unmeasured_clips && !generators->are_running;
}
