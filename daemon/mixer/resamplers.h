/* Chooses which of OpenAL's resamplers a source uses at each step. Audio thread.
 *
 * A sinc resampler lowers its cut-off as the step rises, but its filter stops growing at a step of 2. Beyond
 * that it loses first the treble and then everything: on OpenAL Soft 1.19, the short sinc is silent at a step
 * of 10. So the long sinc takes over from the short one. Where that fails too, the cubic resampler plays
 * frames that shaping/antialias.h has filtered. None of them delays the sound, so a source can switch while
 * it plays. */
#pragma once

#include "daemon/base/mixer_config.h"

#include <stdbool.h>

/* OpenAL's numbers for the resampler that the operator chose, and for the two that take over from it. */
struct resamplers {
    int chosen, long_sinc, cubic;
    /* The chosen one is a sinc. The other kinds alias at any step, so they are never replaced. */
    bool band_limited;
};

struct resamplers resamplers_find(enum resampler choice);

/* Returns the resampler to use at `step`. `current` is the one that the source has now. */
int resamplers_pick(const struct resamplers *resamplers, double step, int current);
