/* The daemon's one pool of sources, which sets the cap for all clients together. Each source is made when it
 * is first needed, and is then recycled through a free list. While it plays on a loopback device, that device
 * lends it an OpenAL source. Audio thread. */
#pragma once

#include "daemon/base/mixer_status.h"
#include "daemon/mixer/source.h"

struct pool;

/* Returns how many sources there may be beyond the cap. These spares let a source fade out while its
 * replacement starts. */
int pool_spares(int cap);

/* `device_limit` is how many sources OpenAL allows a device. Returns NULL when memory has run out. */
struct pool *pool_open(int cap, int device_limit);
void pool_close(struct pool *pool);

/* Returns NULL while every source is in use. */
struct source *pool_acquire(struct pool *pool);
void pool_release(struct pool *pool, struct source *source);
/* Returns whether more than half of the spares are free. */
bool pool_has_plenty(const struct pool *pool);

/* The cap falls if OpenAL turns out to have too few sources. */
int pool_cap(const struct pool *pool);
const struct pool_counts *pool_counts(const struct pool *pool);
