/* What the effects and cut-offs of a channel, and of the channels that it lies within, come to for its
 * voices. A channel has no signal of its own. Each of its voices is filtered, and feeds the channel's effect
 * through one of its own sends. Audio thread. */
#pragma once

#include "daemon/scene/records/world.h"

/* A channel that has none of these set has no effect and no cut-off. */
#define CHANNEL_TREATING_FIELDS (BIT(CHANNEL_effect) | BIT(CHANNEL_lowpass_hz) | BIT(CHANNEL_highpass_hz))

/* Works out every channel's `treatment` for a time. Returns how many channels it has looked at, counting each
 * once for every channel within it. */
int channel_effects_resolve(struct world *world, double time_s);

/* Adds the sends of a voice's channel to its sound. The effects get the direct sound, with its tone, so that
 * distance and muffling are heard through an insert too. `gain` is that sound's before the channel's `dry`.
 */
void channel_effects_add_sends(const struct world *world, const struct treatment *treatment, float gain,
                               struct sound *sound);
