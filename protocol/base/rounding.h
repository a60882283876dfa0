/* Rounding without libm, which libfoley does not link. The value must fit the result. */
#pragma once

#include <stdint.h>

static inline int64_t round_up(double value)
{
    int64_t whole = (int64_t)value;
    return whole + ((double)whole < value);
}

/* A half goes away from zero. */
static inline int64_t round_nearest(double value)
{
    return (int64_t)(2 * value) - (int64_t)value;
}
