/* The settings of the mixer. They are fixed once the daemon has started, so any thread may read them. */
#pragma once

#include "protocol/wire/choices.h"

#include <stdbool.h>

enum resampler { RESAMPLER_NEAREST, RESAMPLER_LINEAR, RESAMPLER_CUBIC, RESAMPLER_SINC, RESAMPLER_BEST };

struct mixer_config {
    int rate;
    int channels; /* The number of speakers: 2, 6 or 8, in WAV order. */
    /* The mixer renders this many frames at a time, which is called a block. */
    int block_frames;
    int voices; /* The cap: the most voices that are heard at once. */
    enum resampler resampler;
    bool tiers;      /* Quiet voices may share a bed: see mixer/tier.h. */
    int fade_blocks; /* The length of a fade to or from silence. */
    bool manual_clock;
    /* The output takes only whole blocks, so the mix starts with as much silence as the limiters hold back.
     */
    bool whole_blocks;
    /* Any thread may call this to wake the audio thread. */
    void (*wake)(void *owner);
    void *owner;
};

/* The limiters look 1.5 ms ahead, and so hold back this many frames. */
static inline int mixer_lookahead_frames(int rate)
{
    return rate * 3 / 2000;
}
