/* Makes cues happen when their time or their beat has come, and reports beats. records/schedule.h defines the
 * terms. The commands `cue` and `cancel` are here too. Audio thread.
 *
 * A cue that waits for a beat has no time until the block in which that beat falls. So whatever happens to
 * the conductor meanwhile, nothing has to be worked out again. */
#pragma once

#include "daemon/scene/records/scene.h"

/* Call this once for each block, after its commands. */
static inline void cues_begin_block(struct world *world)
{
    list_splice(&world->cues.unvisited, &world->cues.visited);
    world->cues.next_due = NEVER;
}

static inline bool cues_have_steps(const struct world *world)
{
    const struct world_cues *cues = &world->cues;
    return !list_is_empty(&cues->unvisited) || !list_is_empty(&cues->due) || !list_is_empty(&cues->released);
}

/* Visits one schedule, or makes one cue happen. Every voice of the world must be up to date. */
void cues_take_step(struct scene *scene, struct world *world);
