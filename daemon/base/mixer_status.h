/* The mixer's figures, as the `status` method reports them. The audio thread fills in a copy, and the loop
 * thread reads it afterwards. */
#pragma once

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
    int cap; /* This is lower than the setting when OpenAL has too few sources. */
    int reverbs;
    bool efx, hrtf;
    float peak, limiter_gain;
    uint64_t limited_blocks;
    char openal[64], resampler[64];
};
