/* Learns when the audio thread begins its blocks, so that the loop thread can look at the clients' shared
 * memory just before each one. Blocks come in bursts, because a device may take several at a time. The audio
 * thread writes a cadence, and any thread may read it. A reader may see parts of two updates, which costs at
 * most one badly timed look. Times are on CLOCK_MONOTONIC. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

/* What a length of time has been lately. All zero is no estimate. */
struct estimate {
    _Atomic double mean_s;
    _Atomic double spread_s; /* This is the mean distance from the mean. */
    _Atomic double usual_s;  /* This follows the median, so a few long ones hardly move it. */
};

void estimate_add(struct estimate *estimate, double length_s);

struct cadence {
    _Atomic double burst_s, block_s; /* The last burst and the last block began at these times. */
    struct estimate gap;             /* This is the time from one burst to the next. */
    struct estimate span;            /* This is the time from a burst's first block to its last. */
};

/* `after_wait` says that the audio thread has slept since the last block, so that this one starts a burst. */
void cadence_note_block(struct cadence *cadence, double now_s, bool after_wait);

/* When to look next, having just looked. `work` is the time from when a look is due until the batches that
 * it finds have reached the audio thread. */
double cadence_next_look_s(const struct cadence *cadence, const struct estimate *work, double now_s);
