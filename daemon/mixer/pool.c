#include "daemon/mixer/pool.h"

#include <stdlib.h>
#include <sys/param.h>

int pool_spares(int cap)
{
    return MAX(16, cap / 2);
}

bool pool_init(struct pool *pool, int cap, const struct source_setup *setup)
{
    *pool = (struct pool){.setup = *setup, .cap = cap, .counts.limit = cap + pool_spares(cap)};
    list_init(&pool->free);
    pool->sources = calloc((size_t)pool->counts.limit, sizeof *pool->sources);
    return pool->sources != NULL;
}

void pool_finish(struct pool *pool)
{
    for (int i = 0; i < pool->counts.created; i++)
        source_finish(&pool->sources[i]);
    free(pool->sources);
}

/* A user's `sources` setting overrides what was asked of OpenAL, so this can fail at any count. */
static struct source *generate(struct pool *pool)
{
    struct pool_counts *counts = &pool->counts;
    if (counts->created == counts->limit)
        return NULL;
    struct source *source = &pool->sources[counts->created];
    if (!source_init(source)) {
        counts->failures += counts->created < pool->cap;
        counts->limit = counts->created;
        pool->cap = MIN(pool->cap, counts->created - MIN(counts->created / 8, 16));
        return NULL;
    }
    counts->created++;
    source_reset(source, &pool->setup);
    return source;
}

struct source *pool_take(struct pool *pool)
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

void pool_give(struct pool *pool, struct source *source)
{
    source_reset(source, &pool->setup);
    list_append(&pool->free, &source->link);
    pool->counts.in_use--;
}
