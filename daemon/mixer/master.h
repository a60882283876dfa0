/* The last stage of the mix: the master volume, then a limiter. Any one thread.
 *
 * OpenAL's own limiter delays the mix by 1 ms, overshoots, and takes 10 s to recover from an overload. This
 * one looks ahead only within the block, never lets a sample pass 1, and changes no bit while it is
 * at rest. */
#pragma once

#include "daemon/base/mixer_config.h"

#include <stdbool.h>
#include <stdint.h>

struct master {
    struct mixer_config config;
    float volume, slew;
    float gain; /* the limiter's */
    int hold_frames;
    float *gains; /* for each frame of a block */
    float peak;   /* of the output, falling as a meter does */
    uint64_t limited_blocks;
};

bool master_init(struct master *master, const struct mixer_config *config);
void master_finish(struct master *master);

/* The volume moves to `volume` in the time of a fade. */
void master_process(struct master *master, float *block, float volume);
