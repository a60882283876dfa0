/* The sources. Each is generated when first needed, recycled through a free list, and never deleted while the
 * daemon runs. Audio thread. */
#pragma once

#include "daemon/mixer/source.h"

/* All cumulative or high-water marks, but for `in_use`: a sampled snapshot would miss bursts. */
struct pool_counts {
    int limit; /* the cap with its spares, or what the driver gave if that is less */
    int created, in_use, high_water;
    uint64_t reuses;
    uint64_t waits;    /* times that a voice found no source free */
    uint64_t failures; /* of the driver to generate one */
};

struct pool {
    struct source *sources;
    struct source_setup setup;
    struct list free;
    int cap;
    struct pool_counts counts;
};

/* Sources beyond the cap, for those that are still fading out. */
int pool_spares(int cap);

bool pool_init(struct pool *pool, int cap, const struct source_setup *setup);
void pool_finish(struct pool *pool);

/* NULL while every source is in use. */
struct source *pool_take(struct pool *pool);
void pool_give(struct pool *pool, struct source *source);
