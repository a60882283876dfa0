/* Lets a device's real-time callback pull the mix. The callback wakes the audio thread, which renders just
 * the blocks that the callback needs, so no block waits in a queue. The callback does not render them itself,
 * because it must be able to give up on a slow block, and because the mix must go on when callbacks stop.
 *
 * Blocks are rendered ahead only while they take most of a callback's time, and for a while after an
 * underrun. Each function names its thread. */
#pragma once

#include "daemon/output/backend/types.h"

struct pull;

/* Any thread. Returns how many blocks --queue asks to have ready for a callback. Its least value is what a
 * device without a callback needs, and asks for none. */
static inline int pull_least_ahead_blocks(const struct output_config *config)
{
    return config->queue_blocks > MIN_QUEUE_BLOCKS ? config->queue_blocks : 0;
}

/* Any thread, while no other uses it. At least `least_ahead_blocks` are rendered ahead.
 * `config` must outlive the pull. Returns NULL when memory has run out. */
struct pull *pull_open(const struct output_config *config, int least_ahead_blocks);
void pull_close(struct pull *pull);

/* The callback, on one thread at a time. Fills `samples` with any number of interleaved frames. It waits for
 * them until `deadline_s` on CLOCK_MONOTONIC. Silence replaces those that come later, which counts as an
 * underrun, and the configuration's `changed` is then called. The first frame will be heard at `heard_s`,
 * which is NaN if that is not known. */
void pull_read(struct pull *pull, float *samples, int frames, double deadline_s, double heard_s);

/* Audio thread. The demand is OUTPUT_UNPACED while no callbacks come, and blocks are then dropped. */
enum output_demand pull_demand(struct pull *pull);
void pull_write(struct pull *pull, const float *block);
/* These are output_aim, output_brace and output_end. */
void pull_aim(struct pull *pull, double heard_s);
void pull_brace(struct pull *pull, double until_s);
void pull_end(struct pull *pull);

/* The rest is for any thread. */

/* This is output_next_heard_s. Only the audio thread gets an exact answer. */
double pull_next_heard_s(const struct pull *pull);
/* Says that the callbacks have been stopped on purpose, so that the pause is not an underrun. */
void pull_stop(struct pull *pull);
/* Returns the time on CLOCK_MONOTONIC by which the next callback should have come, or 0 after pull_stop. */
double pull_due_s(const struct pull *pull);
/* Sets `queue_blocks`, and adds the pull's own share to `underruns` and, if it is above 0, to `latency_s`. */
void pull_add_status(const struct pull *pull, struct output_status *status);
