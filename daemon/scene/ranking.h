/* Decides which voices get a source. Each client has a share of the sources. Within that share, voices win by
 * priority and then by loudness. Audio thread. */
#pragma once

#include "daemon/scene/scene.h"

/* Divides `cap` evenly among the clients, and lends what some do not want to the others. `wants` lists the
 * oldest client first, and any remainder goes to the oldest. */
void ranking_share(const int *wants, int count, int cap, int *shares);

/* Fills in the loudness column of a world, and returns how many of its voices are audible. */
int ranking_measure(struct world *world);

/* Gives the world's quota of sources to its best voices, and starts the clocks of its new voices. */
void ranking_choose(struct scene *scene, struct world *world);
