/* How a filter's cut-off fades. A frequency is heard by its ratios, so it moves through each octave in the
 * same time. A cut-off of 0 means none, and a fade takes that for the end of the audible range at which the
 * filter passes everything. Any thread may call these functions. */
#pragma once

#include "protocol/rules/fade.h"

#define LOWPASS_OPEN_HZ 20000.0f
#define HIGHPASS_OPEN_HZ 20.0f

/* The library does not link libm, so it has no pow. Instead, this halves the span of octaves until the part
 * around the present is short enough to be a straight line. */
static inline float cutoff_fade_value(const struct fade *fade, float open_hz, double time_s)
{
    if (fade_is_over(fade, time_s) || time_s <= fade->start_s || fade->from == fade->to)
        return fade_value(fade, time_s);
    float from = fade->from > 0 ? fade->from : open_hz, to = fade->to > 0 ? fade->to : open_hz;
    float along = (float)((time_s - fade->start_s) / fade->length_s);
    for (int halving = 0; halving < 8; halving++) {
        float middle = __builtin_sqrtf(from) * __builtin_sqrtf(to);
        bool is_past = along >= 0.5f;
        from = is_past ? middle : from;
        to = is_past ? to : middle;
        along = 2 * along - (is_past ? 1 : 0);
    }
    return from + (to - from) * along;
}
