/* Applies the operator's trims, mutes and solos to a world's channels. A trim counts in the ranking, as the
 * gain that it stands for would. A mute or a solo does not: the silenced voices keep their sources, so they
 * still duck other channels, and the game notices nothing. Audio thread. */
#pragma once

#include "daemon/scene/records/scene.h"

/* Sets each channel's `trim`, and scales the world's `channel_levels`, which must have just been worked out.
 */
void trims_resolve(struct scene *scene, struct world *world);

/* Returns why a channel is silenced, as a string literal, or NULL if neither a mute nor a solo silences it.
 */
const char *trims_why_silent(const struct world *world, int channel);
