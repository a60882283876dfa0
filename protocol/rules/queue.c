#include "protocol/rules/queue.h"

#include "protocol/base/rounding.h"

#include <sys/param.h>

/* The queue must hold three blocks. The daemon reports what it has played before it mixes a block, and needs
 * both that block and the next one to be in the queue. It may mix a third straight afterwards, when the
 * device asks for two at once. */
enum { BLOCKS = 3 };
/* The margin covers the frames that the daemon keeps back for a fade-out, and the time that a game at 60 Hz
 * takes to refill the queue. */
#define MARGIN_S 0.034
#define SHORT_MARGIN_S 0.004

double queue_that_works_s(double queue_s, double block_s, float pitch)
{
    double margin_s = queue_s < SHORT_QUEUE_S ? SHORT_MARGIN_S : MARGIN_S;
    double least_s = (BLOCKS * block_s + margin_s) * (double)pitch;
    return MAX(queue_s, MIN(least_s, MAX_QUEUE_S));
}

int64_t queue_frames(double queue_s, int rate)
{
    return round_nearest(queue_s * rate);
}
