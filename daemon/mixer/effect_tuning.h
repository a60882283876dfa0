/* Tells OpenAL about an effect's parameters, and knows how each type of effect behaves in OpenAL Soft.
 * Whichever thread has the device's context may call it. */
#pragma once

#include "daemon/base/openal.h"
#include "protocol/wire/effects.h"

/* No effect is left to ring for longer, because an echo with full feedback would never end. */
#define LONGEST_RING_S 65.0

/* Puts the effect into an OpenAL slot, by way of the OpenAL effect object `scratch`. A slot that keeps its
 * type keeps its tail. */
void effect_tune(ALuint slot, ALuint scratch, const struct effect *effect, int rate);

/* Returns the seconds that the effect takes to fall by 90 dB once its input has ended. */
double effect_ring_s(const struct effect *effect);

/* Returns whether OpenAL ramps a change in the gain of a slot that has this type. */
bool effect_gain_ramps(enum effect_type type);

/* Returns whether going from one effect to the other takes a second slot and a crossfade. If not,
 * effect_glide can get there. */
bool effect_needs_crossfade(const struct effect *from, const struct effect *to);
/* Moves those parameters that can change smoothly a fraction of the way to the target's, which has the same
 * type. Returns whether any has moved. */
bool effect_glide(struct effect *effect, const struct effect *target, float fraction);
