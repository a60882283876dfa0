/* The bed's resampler. It has the frequency response of the OpenAL resampler that the operator chose, so a
 * voice keeps its tone when it changes tier. It is cheaper because it rounds each place to a 256th of a frame
 * and looks up that place's weights, where OpenAL blends them for every frame. The rounding adds noise, which
 * is 76 dB below a tone of 1 kHz. One thread at a time. */
#pragma once

#include "daemon/base/mixer_config.h"

/* The interpolator reads at most this many frames on each side of a place. */
enum { INTERPOLATOR_REACH = 24 };
/* It works at any step, but aliases beyond this one. */
#define INTERPOLATOR_CLEAN_STEP 2.05

struct interpolator;

/* Returns NULL when memory has run out. */
struct interpolator *interpolator_open(enum resampler resampler, const char *openal_version);
void interpolator_close(struct interpolator *interpolator);

/* Writes the sound at `fraction` of a frame after `in[0]`, and at each `step` from there. It rounds `frames`
 * up to a multiple of 4. */
void interpolator_run(struct interpolator *interpolator, const float *in, double fraction, double step,
                      int frames, float *out);
