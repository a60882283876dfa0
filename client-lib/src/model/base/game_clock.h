/* The game's clock, on which the model keeps all its times. It runs with the daemon's mix clock, but it
 * carries on through an outage and never jumps when a new daemon answers. Under the library's lock. */
#pragma once

#include "protocol/base/clock.h"

#include <stdbool.h>

struct game_clock {
    bool is_manual;  /* the daemon's clock moves only on `advance` */
    double offset_s; /* the time less CLOCK_MONOTONIC; on a manual clock, the time itself */
    double latest_s; /* the latest time that has been read */
    double origin_s; /* the time that foley_clock and `at` call 0 */
    bool is_fixed;   /* the game has read it or a daemon has set it, so the origin can no longer move */
};

/* The time never goes back, even when a daemon corrects the offset. */
static inline double game_clock_now(struct game_clock *clock)
{
    double now_s = (clock->is_manual ? 0 : monotonic_s()) + clock->offset_s;
    if (now_s > clock->latest_s)
        clock->latest_s = now_s;
    return clock->latest_s;
}
