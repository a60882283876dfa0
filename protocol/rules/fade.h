/* A fade is a value that moves in a straight line from one level to another over a span of the mix clock. The
 * library keeps fades in the same form as the daemon, so that it can send a half-finished fade to a new
 * daemon. Any thread may call these functions. */
#pragma once

#include <stdbool.h>

struct fade {
    float from, to;
    double start_s, length_s;
};

/* Returns a fade that ended long ago, so that it has this value at all times. */
static inline struct fade fade_steady(float value)
{
    return (struct fade){value, value, -1e12, 0};
}

static inline double fade_end_s(const struct fade *fade)
{
    return fade->start_s + fade->length_s;
}

static inline bool fade_is_over(const struct fade *fade, double time_s)
{
    return time_s >= fade_end_s(fade);
}

static inline float fade_value(const struct fade *fade, double time_s)
{
    if (fade_is_over(fade, time_s))
        return fade->to;
    if (time_s <= fade->start_s)
        return fade->from;
    return fade->from + (fade->to - fade->from) * (float)((time_s - fade->start_s) / fade->length_s);
}

/* Returns what part of its target a fade that is rising has reached. For any other fade it returns 1. */
static inline float fade_progress(const struct fade *fade, double time_s)
{
    return fade->to > fade->from && time_s > fade->start_s ? fade_value(fade, time_s) / fade->to : 1;
}

/* Replaces the fade by one that goes to a new target, from the value that the old one has at `start_s`. */
static inline void fade_retarget(struct fade *fade, float to, double start_s, double length_s)
{
    *fade = (struct fade){fade_value(fade, start_s), to, start_s, length_s};
}
