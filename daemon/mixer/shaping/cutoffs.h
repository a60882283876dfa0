/* The low-pass and the high-pass filter that a channel's cut-offs put on each of its voices. Both are
 * Butterworth filters of 12 dB an octave. They run on the sound's own frames, before any resampling, and are
 * tuned for the speed at which those are played. Audio thread, or the thread that renders the voice's device.
 */
#pragma once

#include "daemon/scene/records/voice.h"

/* A value that follows its target through two smoothing stages, so that it has neither steps nor corners. */
struct glide {
    float halfway, value;
};

/* The coefficients of a state-variable filter. A name `a_by_b` is the factor on b in the formula for a.
 * `rise` is how far the input is above the low-pass memory. */
struct cutoff_tuning {
    float band_by_band, cross, low_by_rise, out_by_in, out_by_band, out_by_rise;
};

struct cutoff_memory {
    float band, low;
};

struct cutoff {
    float hz;             /* It was last asked for this. */
    struct glide octaves; /* This is the logarithm of the cut-off, in half radians for each of the frames. */
    struct glide depth;   /* This much of the output is filtered. At 0 the filter is off. */
    struct cutoff_tuning tuning;
    struct cutoff_memory memory[MAX_SPEAKERS];
};

struct cutoffs {
    float mix_rate, glide_s;
    float frames_a_second; /* The voice last played at this speed. */
    float moving_s;        /* A cut-off counts as being on the move for this much longer. */
    struct cutoff lowpass, highpass;
};

static inline bool cutoffs_are_wanted(const struct sound *sound)
{
    return sound->lowpass_hz > 0 || sound->highpass_hz > 0;
}

/* Sets zeroed filters to the voice's cut-offs at once. */
void cutoffs_begin(struct cutoffs *cutoffs, const struct voice *voice, int mix_rate, int block_frames);

/* Filters the voice's next frames in place, and glides toward its cut-offs meanwhile. Returns false if both
 * filters are now off. They then need no further call until cutoffs_are_wanted. */
bool cutoffs_apply(struct cutoffs *cutoffs, const struct voice *voice, float *samples, int frames);

/* Returns whether a cut-off has changed lately, so that frames should not be filtered long before they play.
 */
bool cutoffs_are_moving(const struct cutoffs *cutoffs, const struct sound *sound);
