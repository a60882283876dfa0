/* The choices that shape the mixer. */
#pragma once

#include "protocol/wire/choices.h"

enum resampler { RESAMPLER_NEAREST, RESAMPLER_LINEAR, RESAMPLER_CUBIC, RESAMPLER_SINC, RESAMPLER_BEST };

struct mixer_config {
    int rate;
    int channels; /* 2, 6 or 8, in WAV order */
    int block_frames;
    int voices; /* heard at once */
    enum resampler resampler;
    int fade_blocks; /* the length of a fade to or from silence */
};
