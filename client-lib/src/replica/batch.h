/* One `batch` message while it is being written. The daemon applies all the entries of a batch in the same
 * block, which is how the changes of one frame are heard together. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/backlog.h"
#include "protocol/wire/pack.h"

struct batch {
    struct backlog *backlog;
    struct connection *connection;
    struct buffer *out; /* the connection's outbox */
    size_t count, limit_bytes;
    uint32_t frame;           /* the number of its table of moves in the shared memory; 0 for none */
    double now_s;             /* on the game's clock */
    double clock_shift_s;     /* the game's clock less the daemon's */
    int level;                /* the daemon's protocol level */
    uint64_t voice_fields;    /* the voice properties that this daemon knows */
    uint64_t listener_fields; /* the same for the listener */
};

/* Starts an entry. The caller then packs one map, its arguments, into the buffer that is returned. */
struct buffer *batch_entry(struct batch *batch, enum method method);
/* Adds a whole entry, with the fields in the mask. */
void batch_add(struct batch *batch, enum method method, const struct table *table, const void *args,
               uint64_t mask);

/* Whether the daemon must be told of a fade, and not only of its target. A fade that the game has begun since
 * the last batch is moved to start now, so that it is heard whole, with the rest of its frame. */
bool batch_includes_fade(const struct batch *batch, struct fade *fade);

static inline bool batch_is_full(const struct batch *batch)
{
    return batch->out->end >= batch->limit_bytes;
}

static inline double batch_daemon_time(const struct batch *batch, double game_s)
{
    return game_s - batch->clock_shift_s;
}
