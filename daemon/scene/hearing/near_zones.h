/* Chooses the zones that sound, and gives each a room: one of the world's effects, which plays its reverb. A
 * zone that stops sounding only loses its input, so the mixer lets its tail ring out. Audio thread. */
#pragma once

#include "daemon/scene/records/scene.h"

/* Brings the near zones of a live world up to date with its zones and listeners, and asks for the voices'
 * sounds to be worked out again if it must. The world must have `zones`. Returns the work that it has done,
 * in the units of budget.h. */
int near_zones_update(const struct scene *scene, struct world *world);
