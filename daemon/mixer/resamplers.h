/* Which of OpenAL's resamplers a source uses at which step. Audio thread.
 *
 * A sinc resampler lowers its cut-off as the step rises, but its filter stops growing at a step of 2. Beyond
 * that it loses first the treble and then everything: the short one is silent at 10 on OpenAL Soft 1.19. So
 * the long one takes over from the short one, and where that fails too, the cubic one plays frames that have
 * been through antialias.h. None of them delays the sound, so a source can change while it plays. */
#pragma once

#include "daemon/base/mixer_config.h"

#include <stdbool.h>

/* OpenAL's numbers for them. */
struct resamplers {
    int chosen, long_sinc, cubic;
    bool band_limited; /* the chosen one is a sinc; the others suit every step, and alias at every step */
};

struct resamplers resamplers_find(enum resampler choice);

/* `current` is the one that the source has now. */
int resamplers_pick(const struct resamplers *resamplers, double step, int current);
