/* Keeps sources playing what their voices say, and sees them out when their voices let go. Audio thread. */
#pragma once

#include "daemon/mixer/direct_sum.h"
#include "daemon/mixer/pool.h"
#include "daemon/scene/world.h"

struct player {
    struct mixer_config config;
    struct pool pool;
    struct feeder feeder;
    struct bypass bypass;
    struct list tails; /* sources that play on without a voice */
    ALuint *starting;  /* in this block */
    int starting_count;
};

bool player_init(struct player *player, const struct mixer_config *config, const struct source_setup *setup);
void player_finish(struct player *player);

/* gcc drops a call to a function that only prefetches, unless it is inlined first. */
__attribute__((always_inline)) static inline void player_prefetch_voice(const struct voice *voice)
{
    __builtin_prefetch(&voice->args.position);
    for (size_t at = offsetof(struct voice, kind); at < offsetof(struct voice, fades); at += 64)
        __builtin_prefetch((const char *)voice + at);
}

__attribute__((always_inline)) static inline void player_prefetch_source(const struct voice *voice)
{
    for (size_t at = offsetof(struct source, queue); at < offsetof(struct source, antialias.memory); at += 64)
        __builtin_prefetch((const char *)voice->source + at);
}

/* Readies a real voice's source for the block that starts at `now`. */
void player_play(struct player *player, struct voice *voice, int64_t now);
void player_release(struct player *player, const struct voice *voice, enum parting parting);

/* Around the render of a block. */
void player_before_render(struct player *player);
void player_after_render(struct player *player, float *block);
