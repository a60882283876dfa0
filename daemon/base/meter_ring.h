/* Carries the sound that a meter measures from the audio thread to the loop thread, where meter.h does the
 * arithmetic. The sound goes in spans of a sixtieth of a second. Neither thread ever waits, and each function
 * names its thread. */
#pragma once

#include "protocol/base/limits.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SPANS_A_SECOND = 60 };

/* What the loop thread wants measured of one world. */
struct meter_request {
    struct meter_ring *ring; /* This is NULL while nobody reads the world's meter. */
    uint64_t channels;       /* This has a bit for each channel whose level is wanted. */
    int voice_count;
    uint64_t voices[LIMIT_METERED_VOICES];
};

/* The peaks of the channels and voices that a request names. The others are 0. */
struct meter_levels {
    float channels[LIMIT_CHANNELS];
    uint64_t voice_ids[LIMIT_METERED_VOICES];
    float voices[LIMIT_METERED_VOICES];
};

struct meter_span {
    int64_t first_frame; /* This counts the frames of the mix. A gap between two spans was silent. */
    double end_s;        /* This is on the mix clock. */
    struct meter_levels levels;
    float *samples;
};

/* Loop thread. A ring is one piece of memory, so it needs no closing. */
size_t meter_ring_bytes(int rate, int channels);
void meter_ring_init(struct meter_ring *ring, int rate, int channels);
/* Returns the oldest span, or NULL if there is none. It is valid until it is released. */
const struct meter_span *meter_ring_peek(struct meter_ring *ring);
void meter_ring_release(struct meter_ring *ring);

/* Audio thread. Returns where to put the levels that go with the frames that are written from now on. */
struct meter_levels *meter_ring_levels(struct meter_ring *ring);
/* Adds frames, of which the first is the mix's `first_frame` and comes at `first_s`. NULL `samples` are
 * silence. What does not fit is lost. Returns whether a span has been finished. */
bool meter_ring_write(struct meter_ring *ring, int64_t first_frame, double first_s, const float *samples,
                      int frames);
/* Returns whether so many more frames would fit. */
bool meter_ring_has_room(struct meter_ring *ring, int frames);
