/* The batch that one flush writes into the outbox. */
#pragma once

#include "client-lib/src/api/instance.h"

struct batch {
    foley *audio;
    struct buffer *out;
    size_t opened, count, limit;
    double now_s; /* on the game's clock */
};

/* Starts an entry, to be followed by one map. */
struct buffer *batch_entry(struct batch *batch, enum method method);
void batch_record(struct batch *batch, enum method method, const struct table *table, const void *record,
                  uint64_t mask);

static inline bool batch_is_full(const struct batch *batch)
{
    return batch->out->end >= batch->limit;
}

static inline double batch_daemon_time(const struct batch *batch, double game_s)
{
    return game_s - batch->audio->clock.shift_s;
}

/* Whether the daemon must be told of a fade, rather than only of its target. One that the game has begun
 * since the last flush is moved to start now, with the rest of its frame. */
bool batch_fade_is_on(const struct batch *batch, struct fade *fade);

/* The parts of a flush. Each leaves dirty whatever does not fit or must wait. */
void flush_mix(struct batch *batch);
void flush_voices(struct batch *batch);
void flush_crossfades(struct batch *batch);
void flush_feeds(struct batch *batch);
/* Returns whether the daemon now knows the clip. */
bool flush_clip(struct batch *batch, struct clip *clip, bool wanted);

/* Fills the outbox, which is empty. Without `whole`, only with loads and feeds, as the game is in mid-frame.
 * Returns whether there may be more to send at once. */
bool flush(foley *audio, bool whole);
