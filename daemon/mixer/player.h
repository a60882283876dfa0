/* Makes the OpenAL sources of one loopback device play what their voices ask for, and lets a released source
 * fade out. It makes an OpenAL source when one is first needed, recycles it, and never deletes it. Whichever
 * thread has the device's context may call it. */
#pragma once

#include "daemon/mixer/effect_slots.h"
#include "daemon/mixer/pool.h"

struct player;

/* Returns how many OpenAL sources a device's voices may need. */
int player_most_sources(const struct mixer_config *config);

/* `bed` is the device's, or NULL if it has none. Returns NULL when memory has run out. */
struct player *player_open(const struct mixer_config *config, const struct source_setup *setup,
                           struct bed *bed);
void player_close(struct player *player);

/* Prepares the sources of the world's real voices on this device, for the block that starts at `now`. */
void player_play_world(struct player *player, const struct loopback *loopback, struct world *world,
                       const struct effect_route *routes, int64_t now);
/* Takes a source from its voice. It plays on by itself as `mode` says. */
void player_release(struct player *player, const struct voice *voice, enum release_mode mode);

/* Call these just before and just after OpenAL renders a block. */
void player_before_render(struct player *player);
void player_after_render(struct player *player);

/* The rest makes no OpenAL call. */

bool player_is_silent(const struct player *player);
int player_sources_made(const struct player *player);
/* Returns how many voices played only in the bed in the last block. */
int player_bed_voices(const struct player *player);
/* Stands in for player_release while OpenAL is blocked. The source will be silent in the next block. */
void player_abandon(struct player *player, const struct voice *voice);
/* Gives the pool the sources that have faded out. */
void player_return_sources(struct player *player, struct pool *pool);

/* Returns whether the queued samples are wrong, because the voice has left or entered its loop, or has
 * changed between 2D and 3D, or between mono and wide. */
bool player_source_is_stale(struct source *source, const struct voice *voice);

/* Rendering has pushed every voice out of the cache since the last block. Call this for each link of a walk
 * through the real voices. It fetches each voice two turns ahead, so that the address of its source is known
 * one turn ahead. gcc drops a call to a function that only prefetches, unless it is inlined first. */
__attribute__((always_inline)) static inline void player_prefetch(const struct world *world,
                                                                  const struct list *link)
{
    if (link->next == &world->real)
        return;
    const struct source *source = CONTAINER(link->next, struct voice, ranking_link)->source;
    for (size_t at = offsetof(struct source, queue); at < offsetof(struct source, antialias.memory); at += 64)
        __builtin_prefetch((const char *)source + at);
    if (world->used_effects)
        __builtin_prefetch(&source->sends[0]);
    if (link->next->next == &world->real)
        return;
    const struct voice *voice = CONTAINER(link->next->next, struct voice, ranking_link);
    for (size_t at = offsetof(struct voice, kind); at < offsetof(struct voice, fades); at += 64)
        __builtin_prefetch((const char *)voice + at);
}
