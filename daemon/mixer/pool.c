#include "daemon/mixer/pool.h"

#include <stdlib.h>
#include <sys/param.h>

struct pool {
    struct list free;
    int cap, device_limit;
    struct pool_counts counts;
    struct source sources[];
};

int pool_spares(int cap)
{
    return MAX(16, cap / 2);
}

struct pool *pool_open(int cap, int device_limit)
{
    int limit = cap + pool_spares(cap);
    struct pool *pool = calloc(1, sizeof *pool + (size_t)limit * sizeof *pool->sources);
    if (!pool)
        return NULL;
    *pool = (struct pool){.cap = cap, .device_limit = device_limit, .counts.limit = limit};
    list_init(&pool->free);
    return pool;
}

void pool_close(struct pool *pool)
{
    free(pool);
}

/* A `sources` line in the user's OpenAL settings overrides the number that the mixer asked for, and every
 * source may end up on one device. The cap is then lowered, to leave some spares. */
static struct source *generate(struct pool *pool)
{
    struct pool_counts *counts = &pool->counts;
    if (counts->created == counts->limit)
        return NULL;
    if (counts->created == pool->device_limit) {
        counts->failures += counts->created < pool->cap;
        counts->limit = counts->created;
        pool->cap = MIN(pool->cap, counts->created - MIN(counts->created / 8, 16));
        return NULL;
    }
    struct source *source = &pool->sources[counts->created++];
    list_init(&source->link);
    return source;
}

struct source *pool_acquire(struct pool *pool)
{
    struct pool_counts *counts = &pool->counts;
    bool reused = !list_is_empty(&pool->free);
    struct source *source = reused ? CONTAINER(pool->free.previous, struct source, link) : generate(pool);
    if (!source) {
        counts->waits++;
        return NULL;
    }
    list_remove(&source->link);
    counts->reuses += reused;
    counts->in_use++;
    counts->high_water = MAX(counts->high_water, counts->in_use);
    return source;
}

void pool_release(struct pool *pool, struct source *source)
{
    source_clear(source);
    list_append(&pool->free, &source->link);
    pool->counts.in_use--;
}

bool pool_has_plenty(const struct pool *pool)
{
    return pool->counts.limit - pool->counts.in_use > (pool->counts.limit - pool->cap) / 2;
}

int pool_cap(const struct pool *pool)
{
    return pool->cap;
}

const struct pool_counts *pool_counts(const struct pool *pool)
{
    return &pool->counts;
}
