/* The pool of OpenAL sources. Each is made when it is first needed, is then recycled through a free list, and
 * is not deleted until the daemon ends. Audio thread. */
#pragma once

#include "daemon/base/mixer_status.h"
#include "daemon/mixer/source.h"

struct pool;

/* Returns how many sources there may be beyond the cap. These spares let a source fade out while its
 * replacement starts. */
int pool_spares(int cap);

/* Returns NULL when memory has run out. */
struct pool *pool_open(int cap, const struct source_setup *setup);
void pool_close(struct pool *pool);

/* Returns NULL while every source is in use. */
struct source *pool_acquire(struct pool *pool);
void pool_release(struct pool *pool, struct source *source);

/* The cap falls if OpenAL turns out to have too few sources. */
int pool_cap(const struct pool *pool);
const struct pool_counts *pool_counts(const struct pool *pool);
