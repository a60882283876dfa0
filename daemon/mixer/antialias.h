/* A low-pass filter for sound that plays too fast for OpenAL's sinc resamplers. It takes out what would lie
 * above half the mix's rate, before OpenAL is given the frames. Audio thread. */
#pragma once

#include "daemon/decode/format.h"

#include <stdbool.h>

/* Between these steps the filter closes gradually. Below them it is open, and costs nothing. */
#define ANTIALIAS_OPEN_STEP 3.0
#define ANTIALIAS_CLOSED_STEP 3.3

/* A number for each of the filter's four sections. */
typedef float section_floats __attribute__((vector_size(16)));

struct antialias_memory {
    section_floats band, low;
};

/* All zeroes is an open filter. */
struct antialias {
    /* The cotangent of the angle at which the stop band begins. At 0 every frame passes unchanged, so the
     * filter can come and go by gliding. A crossfade would not do, since the filter shifts the phase. */
    float narrowness, wanted;
    struct antialias_memory memory[MAX_SPEAKERS];
};

/* Sets the step that it is to suit. It glides there, unless the sound has not yet begun. */
void antialias_aim(struct antialias *filter, double step, bool playing);

static inline bool antialias_is_open(const struct antialias *filter)
{
    return filter->narrowness == 0 && filter->wanted == 0;
}

/* Filters the sound's next frames in place. */
void antialias_apply(struct antialias *filter, float *samples, int frames, int channels);
