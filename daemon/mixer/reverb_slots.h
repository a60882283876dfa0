/* Gives each world's reverb an effect slot of one loopback device. A world holds a slot only while something
 * sounds in it, so a reverb that is off or idle costs nothing. When the reverb changes, the voices fade over
 * to a new slot, and the old one rings out. Whichever thread has the device's context may call it. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/base/openal.h"
#include "daemon/scene/scene.h"

/* Where a world's positioned voices send their reverb in this block, and how much of it. A source has two
 * sends, so that it can fade from one slot to another. A slot of 0 means that the send is unused. */
struct reverb_route {
    ALuint slots[2];
    float weights[2];
};

/* What a world has on the device in this block. Only a wet voice feeds the reverb. */
enum reverb_input { REVERB_NO_VOICES, REVERB_DRY_VOICES, REVERB_WET_VOICES };

struct reverb_slots;

/* `send_count` is how many sends a source has, and is 0 without EFX. Returns NULL when memory has run out. */
struct reverb_slots *reverb_slots_open(const struct mixer_config *config, int send_count);
void reverb_slots_close(struct reverb_slots *slots);

/* Call this once a block for each world. */
struct reverb_route reverb_slots_route(struct reverb_slots *slots, const struct scene *scene,
                                       const struct world *world, enum reverb_input input);
/* Call this once a block, after the worlds have been routed. It frees the slots that have rung out. */
void reverb_slots_step(struct reverb_slots *slots, const struct scene *scene);
/* The world's slots fade out, and nothing refers to the world afterwards. */
void reverb_slots_forget(struct reverb_slots *slots, const struct world *world);

int reverb_slots_in_use(const struct reverb_slots *slots);
