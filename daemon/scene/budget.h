/* Limits the work that clients can cause in one block. The scene counts its work as it goes, in units of
 * at most about 20 ns. Each world takes a turn in each block, and stops between two steps when its allowance
 * is used up. What is left over waits for the next block. Audio thread.
 *
 * A turn may use whatever is left of the block's budget. When nothing is, it still gets its account's equal
 * share. So a block has at most twice the budget, and one more step, and the work of the real voices. */
#pragma once

#include "daemon/scene/records/scene.h"

enum {
    WORK_A_SECOND = 15360000, /* This makes the budget up to about a third of a block's duration. */

    WORK_COMMAND = 6,
    WORK_START = 16,
    WORK_MOVE = 2,
    WORK_UPDATE = 10,
    WORK_REFRESH = 6,
    WORK_VISIT = 4,      /* This is a small change to a voice whose record is not in the processor's cache. */
    WORK_SHAPE = 2,      /* This is the ranking's extra work for a voice with a curve or a cone. */
    CHANNELS_A_WORK = 8, /* One unit looks at this many channels. */
    ROWS_A_WORK = 8,     /* One unit looks at this many rows of a world's columns. */
};

/* Starts a new block's budget. */
void budget_renew(struct scene *scene);

/* The work between these two calls is charged to the world's account. A world whose allowance ran out takes
 * its next turn after all the others. */
void budget_begin_turn(struct scene *scene, struct world *world);
void budget_end_turn(struct scene *scene, struct world *world);

/* Returns what is left of this turn's allowance. Between turns, that is what is left of the block's budget.
 */
static inline int64_t budget_left(const struct scene *scene)
{
    return scene->budget.limit - scene->budget.work;
}

/* Returns whether the block has had all the work that it may have, so that even the shares must wait. */
static inline bool budget_is_overdrawn(const struct scene *scene)
{
    return scene->budget.work >= 2 * scene->budget.size;
}

static inline void budget_charge(struct scene *scene, int64_t work)
{
    scene->budget.work += work;
}
