/* The settings of the mixer. They are fixed once the daemon has started, so any thread may read them. */
#pragma once

#include "protocol/wire/choices.h"

enum resampler { RESAMPLER_NEAREST, RESAMPLER_LINEAR, RESAMPLER_CUBIC, RESAMPLER_SINC, RESAMPLER_BEST };

struct mixer_config {
    int rate;
    int channels; /* The number of speakers: 2, 6 or 8, in WAV order. */
    /* The mixer renders this many frames at a time, which is called a block. */
    int block_frames;
    int voices; /* The cap: the most voices that are heard at once. */
    enum resampler resampler;
    int fade_blocks; /* The length of a fade to or from silence. */
};
