#include "daemon/engine/cadence.h"

#include <math.h>

/* Each new length has this weight in an estimate. A longer one than LONGEST_S is a stall or a rest. */
#define WEIGHT 0.0625
#define LONGEST_S 0.1

/* Where a block's start is uncertain, there is a look this often for as long as it may come. */
#define LOOK_EVERY_S 0.0005

void estimate_add(struct estimate *estimate, double length_s)
{
    if (length_s > LONGEST_S)
        return;
    double mean_s = estimate->mean_s > 0 ? estimate->mean_s : length_s, spread_s = estimate->spread_s;
    estimate->mean_s = mean_s + WEIGHT * (length_s - mean_s);
    estimate->spread_s = spread_s + WEIGHT * (fabs(length_s - mean_s) - spread_s);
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

/* The looks for a burst begin early enough for its first block, even if that is early and the look is slow.
 * They end with the last that could be in time for its last block. With a steady device that is one look. */
double cadence_next_look_s(const struct cadence *cadence, const struct estimate *work, double now_s)
{
    const struct estimate *gap = &cadence->gap, *span = &cadence->span;
    double early_s = work->mean_s + 2 * (work->spread_s + gap->spread_s);
    double late_s = span->mean_s + span->spread_s - work->mean_s, soon_s = now_s + LOOK_EVERY_S;
    double burst_s = cadence->burst_s, next_s = burst_s + gap->mean_s;
    if (soon_s < burst_s + late_s)
        return soon_s;
    if (now_s < next_s - early_s)
        return next_s - early_s;
    if (soon_s < next_s + late_s + 2 * gap->spread_s)
        return soon_s;
    /* That burst is about to begin, so this plans for the one after it. */
    return fmax(next_s + gap->mean_s - early_s, soon_s);
}
