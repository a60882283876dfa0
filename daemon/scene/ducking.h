/* Ducking lowers one channel while another sounds, such as music under speech. The operator's rules do the
 * same between clients. Audio thread. */
#pragma once

#include "daemon/scene/records/scene.h"

/* Moves every rule on by one block. Call it after the sources have been given out. */
void ducking_step(struct scene *scene);

/* Adds, changes or removes one of a client's rules. There is always room, because the loop thread counts
 * them. */
void ducking_set(struct world *world, const struct duck_args *args);
