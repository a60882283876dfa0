/* Decides how many blocks the device's queue aims to hold. It grows by one after each underrun, and shrinks
 * by one after each stretch of playing without any. It only does arithmetic, on any one thread. */
#pragma once

#include <stdbool.h>

struct queue_depth {
    int least, blocks;
    double calm_s;   /* This much has played since the last change. */
    double wait_s;   /* The queue shrinks after this much calm. */
    bool has_shrunk; /* The last change while playing made it shorter. */
};

void queue_depth_init(struct queue_depth *depth, int least);
void queue_depth_underrun(struct queue_depth *depth);
/* Says that the device has played this much more. */
void queue_depth_played(struct queue_depth *depth, double played_s);
/* Shrinks the queue by a block at once, because the device has been closed for silence. */
void queue_depth_rest(struct queue_depth *depth);
