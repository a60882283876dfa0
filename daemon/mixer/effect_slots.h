/* Plays the worlds' effects in the OpenAL effect slots of one loopback device. An effect holds an OpenAL slot
 * only while something sounds in it, so one that is off or idle costs nothing. Whichever thread has the
 * device's context may call it.
 *
 * Parameters that can change smoothly glide to their new values. For any other change, the voices fade over
 * to a new slot, and the old one rings out. If a game changes an effect so often that it has no slot left,
 * the present slot is retuned, which keeps its tail. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/base/openal.h"
#include "daemon/scene/records/scene.h"

/* The OpenAL slots that play one effect in this block, and how much of the input each gets. There are two
 * during a crossfade. A slot of 0 is unused. */
struct effect_route {
    ALuint slots[2];
    float weights[2];
    bool is_denied; /* Voices feed the effect, but overload or OpenAL allows it no slot. */
};

/* What a world has on the device in this block. */
struct effect_input {
    int voices;
    uint32_t fed_effects; /* This has a bit for each effect that one of them feeds. */
};

struct effect_slots;

/* `send_count` is how many sends a source has, and is 0 without EFX. Returns NULL when memory has run out. */
struct effect_slots *effect_slots_open(const struct mixer_config *config, int send_count);
void effect_slots_close(struct effect_slots *slots);

/* Call this once a block for each world. It fills in the route of each of the world's `used_effects`, and
 * returns how many OpenAL slots the world holds. */
int effect_slots_route(struct effect_slots *slots, const struct scene *scene, const struct world *world,
                       struct effect_input input, struct effect_route routes[WORLD_EFFECTS]);
/* Call this once a block, after the worlds have been routed. It moves the slots' gains and parameters, and
 * frees those that have rung out. */
void effect_slots_step(struct effect_slots *slots, const struct scene *scene);
/* The world's slots fade out, and nothing refers to the world afterwards. */
void effect_slots_forget(struct effect_slots *slots, const struct world *world);

int effect_slots_in_use(const struct effect_slots *slots);
int effect_slots_with_reverb(const struct effect_slots *slots);
