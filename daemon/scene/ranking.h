/* Decides which voices get a source. Each client has a share of the sources. Within that share, voices win by
 * priority and then by loudness. Audio thread. */
#pragma once

#include "daemon/scene/records/scene.h"

/* Divides `cap` evenly among the clients, and lends what some do not want to the others. `wants` lists the
 * oldest client first, and any remainder goes to the oldest. */
void ranking_share(const int *wants, int count, int cap, int *shares);

/* Fills in the loudness column of a world, and returns how many of its voices are audible. */
int ranking_measure(struct world *world, double time_s);

/* Gives the world's quota of sources to its best voices, and starts the clocks of its new voices. Those that
 * the block's budget does not cover stay in the world's `denied` list. */
void ranking_choose(struct scene *scene, struct world *world);
/* Starts the clocks of the voices in that list, as of their ranking, while the allowance lasts. */
void ranking_start_denied(struct scene *scene, struct world *world);

/* Brings a world that cannot be ranked now down to its quota, by taking the sources that it got last. */
void ranking_trim(struct scene *scene, struct world *world);
