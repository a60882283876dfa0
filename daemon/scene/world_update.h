/* One world's turn in a block: its commands, and then its channels and the voices that need an update. Audio
 * thread. */
#pragma once

#include "daemon/scene/records/scene.h"

/* Does as much as the turn's allowance (budget.h) covers, and sets the world's `behind`. The real voices are
 * looked after even with no allowance. `first` is false for a further turn in the same block. */
void world_take_turn(struct scene *scene, struct world *world, bool first);

/* Lets the mixer see the changes that commands have made to the effects, and ends the real voices that they
 * have stopped. */
void world_publish(struct scene *scene, struct world *world);
