#include "daemon/output/backend/queue_depth.h"

#include "daemon/output/backend/types.h"

#include <sys/param.h>

/* An underrun after the queue has shrunk shows that it may have become too short. Each time that happens the
 * wait grows by this factor, so that a machine which needs a longer queue does not get a gap every few
 * seconds. The wait starts afresh once the shortest queue has lasted for the longest wait. */
#define FIRST_WAIT_S 2.0
#define WAIT_FACTOR 4
#define LONGEST_WAIT_S 600.0

void queue_depth_init(struct queue_depth *depth, int least)
{
    *depth = (struct queue_depth){.least = least, .blocks = least, .wait_s = FIRST_WAIT_S};
}

void queue_depth_underrun(struct queue_depth *depth)
{
    if (depth->has_shrunk)
        depth->wait_s = MIN(depth->wait_s * WAIT_FACTOR, LONGEST_WAIT_S);
    depth->has_shrunk = false;
    depth->calm_s = 0;
    depth->blocks = MIN(depth->blocks + 1, MAX_QUEUE_BLOCKS);
}

void queue_depth_played(struct queue_depth *depth, double played_s)
{
    depth->calm_s += played_s;
    if (depth->blocks > depth->least && depth->calm_s >= depth->wait_s) {
        depth->blocks--;
        depth->has_shrunk = true;
        depth->calm_s = 0;
    } else if (depth->calm_s >= LONGEST_WAIT_S) {
        queue_depth_init(depth, depth->least);
    }
}

void queue_depth_rest(struct queue_depth *depth)
{
    depth->blocks = MAX(depth->blocks - 1, depth->least);
}
