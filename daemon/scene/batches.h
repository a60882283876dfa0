/* The batches of commands that wait to be run, and those that wait to go back to the loop thread. Audio
 * thread.
 *
 * A batch is run as far as its world's allowance goes (budget.h), so a large one takes several blocks. None
 * of it is heard until all of it is ready: see enum world_phase. */
#pragma once

#include "daemon/scene/records/scene.h"
#include "protocol/base/buffer.h"

/* The loop thread gives each batch a cost, whose unit is about that of moving one voice. An account may spend
 * this much in each block. Beyond that its batches go back late, and the loop thread stops reading from a
 * client that has too much outstanding. This limits the loop thread's work, and the memory of the queues. */
enum { COST_A_BLOCK = 8192 };

struct batch {
    struct buffer commands; /* Its `start` moves past each command that is run. */
    int64_t cost;
    int64_t return_frame; /* The batch does not go back before this frame of the mix. */
    struct list link;
};

/* Queues a batch. A world joins the scene with its first one. */
void batches_add(struct scene *scene, struct world *world, struct batch *batch);
/* Runs the world's batches, until they or the turn's allowance run out. */
void batches_run(struct scene *scene, struct world *world);
/* Drops the batches that have not been run, fades out the world's voices without reporting their ends, and
 * removes it from the scene. */
void batches_leave(struct scene *scene, struct world *world);

/* Takes a batch that is finished with, and whose `return_frame` is not after `until_frame`. Returns NULL if
 * there is none. A world's batches come out in the order in which they were added. */
struct batch *batches_take_finished(struct scene *scene, int64_t until_frame);
