/* Who gets a source: each client its share, and within a share, voices by priority and then by loudness.
 * Audio thread. */
#pragma once

#include "daemon/scene/scene.h"

/* Divides `cap` evenly, and lends what some do not want to the others. `wants` is oldest first, and so is the
 * remainder given out. */
void ranking_share(const int *wants, int count, int cap, int *shares);

/* Gives the world's quota of sources to its best voices, and starts the clocks of the new ones. */
void ranking_choose(struct scene *scene, struct world *world);
