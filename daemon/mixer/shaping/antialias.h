/* A low-pass filter for sound that plays too fast for OpenAL's sinc resamplers. Before OpenAL gets the
 * frames, it removes the frequencies that would end up above half the mix's rate, where they would alias.
 * Audio thread. */
#pragma once

#include "daemon/decode/format.h"

#include <stdbool.h>

/* The filter closes gradually between these two steps. Below the first it is open, which means that it passes
 * everything and costs nothing. */
#define ANTIALIAS_OPEN_STEP 3.0
#define ANTIALIAS_CLOSED_STEP 3.3

/* One number for each of the filter's four sections. */
typedef float section_floats __attribute__((vector_size(16)));

struct antialias_memory {
    section_floats band, low;
};

/* A zeroed filter is open. */
struct antialias {
    /* `narrowness` is the cotangent of the angle at which the stop band begins, and it glides toward
     * `wanted`. At 0 every frame passes unchanged, so gliding can also turn the filter on and off. A
     * crossfade could not, because the filter shifts the phase. */
    float narrowness, wanted;
    struct antialias_memory memory[MAX_SPEAKERS];
};

/* Tunes the filter for a step. If the sound is playing it glides to that tuning, and otherwise it jumps. */
void antialias_set_step(struct antialias *filter, double step, bool playing);

static inline bool antialias_is_open(const struct antialias *filter)
{
    return filter->narrowness == 0 && filter->wanted == 0;
}

/* Filters the sound's next frames in place. */
void antialias_apply(struct antialias *filter, float *samples, int frames, int channels);
