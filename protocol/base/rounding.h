/* Rounds doubles to integers without libm, which libfoley does not link. The value must fit in an int64_t.
 * Any thread may call these functions. */
#pragma once

#include <stdint.h>

static inline int64_t round_up(double value)
{
    int64_t whole = (int64_t)value;
    return whole + ((double)whole < value);
}

/* A value half-way between two integers is rounded away from zero, as llround does. */
static inline int64_t round_nearest(double value)
{
    return (int64_t)(2 * value) - (int64_t)value;
}
