/* Lowers a channel while another sounds, and by the operator's rules a client while another does. Audio
 * thread. */
#pragma once

#include "daemon/scene/scene.h"

/* Moves every rule by a block, after the sources have been given out. */
void ducking_step(struct scene *scene);

/* Adds, changes or removes a client's rule. There is room: the loop thread counts them. */
void ducking_set(struct world *world, const struct duck_args *args);
