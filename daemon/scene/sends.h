/* Works out how much of a voice goes into each effect slot. OpenAL would apply distance to a send by itself
 * if it knew the distance. The formulas here are the same as OpenAL's, so that a game that comes from OpenAL
 * keeps its balance. These are pure functions, for the audio thread. */
#pragma once

#include "daemon/scene/records/distance_model.h"
#include "daemon/scene/records/world.h"

/* What space.c has worked out about the way from a voice to the listener. */
struct travel {
    const struct listener_args *listener;
    struct distance_law law;
    float distance;
    float falloff;       /* This is the gain of the direct sound over that distance. */
    float cone, cone_hf; /* These are the cone's gains. */
    float own_gain;      /* The voice's `min_gain` and `max_gain` apply to this, times the gains above. */
    float gain, gain_hf; /* These apply afterwards, to every send. */
};

/* Returns whether the voice can feed any slot. If not, the functions below need not be called. */
static inline bool sends_are_possible(const struct world *world, const struct voice_args *args)
{
    return args->sends.count || (args->position.set && (world->used_effects & (BIT(0) | ROOM_EFFECTS)));
}

/* Adds the voice's own sends to those that the sound has from its channels. */
void sends_compute(const struct world *world, const struct voice *voice, const struct travel *travel,
                   struct sound *sound);

/* Returns the falloff by which to rank a voice whose direct sound has died away, but whose `sends` are still
 * heard. It is low, because any direct sound matters more. */
float sends_rank_falloff(const struct world *world, const struct voice_args *args, struct distance_law law,
                         float distance);
