/* Brings one world up to date at the start of a block. Audio thread. */
#pragma once

#include "daemon/scene/scene.h"

/* Works out the channels' gains, and updates the voices that need it. */
void world_prepare(struct scene *scene, struct world *world);
