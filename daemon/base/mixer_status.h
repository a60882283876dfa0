/* The mixer's figures, as the `status` method reports them. The audio thread fills in a copy, and the loop
 * thread reads it afterwards. */
#pragma once

#include "protocol/wire/choices.h"

#include <stdbool.h>
#include <stdint.h>

/* Apart from `in_use`, these are totals or high-water marks, because a sample taken now and then would miss
 * bursts. */
struct pool_counts {
    int limit; /* This is the cap plus the spares, or as many as OpenAL gave if that is fewer. */
    int created, in_use, high_water;
    uint64_t reuses;
    uint64_t waits;    /* This counts the times that a voice found no source free. */
    uint64_t failures; /* This counts the times that OpenAL refused to make a source within the cap. */
};

struct mixer_status {
    struct pool_counts pool;
    int cap;                       /* This is lower than the setting when OpenAL has too few sources. */
    int effects, reverbs, devices; /* The reverbs are among the effects. */
    enum hrtf_mode hrtf_asked; /* This is the operator's setting or, while that is auto, the latest wish. */
    bool efx, hrtf;
    bool tiers; /* This is false if the operator has turned them off, or OpenAL cannot have a bed. */
    int bed_voices;
    float peak;
    float limiter_gain; /* This is the lowest gain that the limiters give any client. */
    uint64_t limited_blocks;
    char openal[64], resampler[64];
};

struct submix_status {
    float peak, limiter_gain;
    bool hrtf;
    bool shared; /* The client has no loopback device of its own, and plays on one with others. */
};
