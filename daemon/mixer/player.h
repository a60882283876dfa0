/* Makes each source play what its voice asks for, and lets a released source fade out. Audio thread. */
#pragma once

#include "daemon/mixer/pool.h"
#include "daemon/mixer/reverb_slots.h"

struct player;

/* Returns NULL when memory has run out. */
struct player *player_open(const struct mixer_config *config, const struct source_setup *setup);
void player_close(struct player *player);

struct pool *player_pool(const struct player *player);
bool player_is_silent(const struct player *player);

/* Prepares the sources of a world's real voices for the block that starts at the frame `now`. */
void player_play_world(struct player *player, struct world *world, const struct reverb_route *route,
                       int64_t now);
/* Takes a source from its voice. It plays on by itself as `mode` says, and then returns to the pool. */
void player_release(struct player *player, const struct voice *voice, enum release_mode mode);

/* Call these just before and just after OpenAL renders a block. */
void player_before_render(struct player *player);
void player_after_render(struct player *player, float *block);
