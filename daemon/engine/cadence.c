#include "daemon/engine/cadence.h"

#include <math.h>

/* Each new length has this weight in an estimate. A longer one than LONGEST_S is a stall or a rest. */
#define WEIGHT 0.0625
#define LONGEST_S 0.1

/* Where a block's start is uncertain, there is a look this often for as long as it may come. */
#define LOOK_EVERY_S 0.0005
/* A look is not worth making this soon after another. */
#define TOO_SOON_S 0.0001
/* The last look before a block has this many times the usual time for its work. */
#define MARGIN 2
/* The first has the mean time and this many spreads. On a busy machine most looks are still prompt, but some
 * wait milliseconds for a core, far beyond what the spread suggests. */
#define QUIET_SPREADS 2
#define BUSY_SPREADS 8

void estimate_add(struct estimate *estimate, double length_s)
{
    if (length_s > LONGEST_S)
        return;
    double mean_s = estimate->mean_s > 0 ? estimate->mean_s : length_s, spread_s = estimate->spread_s;
    estimate->mean_s = mean_s + WEIGHT * (length_s - mean_s);
    estimate->spread_s = spread_s + WEIGHT * (fabs(length_s - mean_s) - spread_s);
    double usual_s = estimate->usual_s > 0 ? estimate->usual_s : length_s;
    estimate->usual_s = usual_s * (length_s > usual_s ? 1 + WEIGHT : 1 - WEIGHT);
}

void cadence_note_block(struct cadence *cadence, double now_s, bool after_wait)
{
    if (after_wait) {
        estimate_add(&cadence->gap, now_s - cadence->burst_s);
        estimate_add(&cadence->span, cadence->block_s - cadence->burst_s);
        cadence->burst_s = now_s;
    }
    cadence->block_s = now_s;
}

/* The looks for a burst begin early enough for its first block, even if that is early and the look is slow,
 * as it may be on a busy machine. They go on until just before its last block. With a steady device on a
 * quiet machine, that makes one look. */
double cadence_next_look_s(const struct cadence *cadence, const struct estimate *work, double now_s)
{
    const struct estimate *gap = &cadence->gap, *span = &cadence->span;
    double last_s = span->mean_s - MARGIN * work->usual_s, doubt_s = 2 * (gap->spread_s + span->spread_s);
    double slow_s =
        work->mean_s + (work->spread_s > TOO_SOON_S ? BUSY_SPREADS : QUIET_SPREADS) * work->spread_s;
    double first_s = -fmax(slow_s, MARGIN * work->usual_s) - 2 * gap->spread_s;
    double soon_s = now_s + LOOK_EVERY_S, begun_s = cadence->burst_s;
    /* The burst that has begun may still be going on, and it may be too late for the next. */
    for (int burst = 0; burst < 3; burst++) {
        double burst_s = begun_s + burst * gap->mean_s;
        if (burst && now_s + TOO_SOON_S < burst_s + first_s)
            return burst_s + first_s;
        if (now_s + TOO_SOON_S < burst_s + last_s)
            return fmin(soon_s, burst_s + last_s);
        if (soon_s < burst_s + last_s + (burst ? doubt_s : 2 * span->spread_s))
            return soon_s;
    }
    return soon_s;
}
