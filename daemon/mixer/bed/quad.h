/* Four floats that are worked on at once. Every processor that Foley runs on has vectors of this size, so the
 * samples are the same on all of them. Any thread. */
#pragma once

#include <string.h>

typedef float quad __attribute__((vector_size(16)));

/* The floats need not be aligned. */
static inline quad quad_load(const float *floats)
{
    quad loaded;
    memcpy(&loaded, floats, sizeof loaded);
    return loaded;
}

static inline void quad_store(float *floats, quad value)
{
    memcpy(floats, &value, sizeof value);
}

/* These two interleave the first halves of two quads, and their second halves. */
static inline quad quad_zip_low(quad a, quad b)
{
    return (quad){a[0], b[0], a[1], b[1]};
}

static inline quad quad_zip_high(quad a, quad b)
{
    return (quad){a[2], b[2], a[3], b[3]};
}

/* Returns the total of each of the four. */
static inline quad quad_totals(quad a, quad b, quad c, quad d)
{
    quad ac = quad_zip_low(a, c) + quad_zip_high(a, c), bd = quad_zip_low(b, d) + quad_zip_high(b, d);
    return quad_zip_low(ac, bd) + quad_zip_high(ac, bd);
}

/* Swaps the rows and the columns of a square of sixteen floats. */
static inline void quad_transpose(quad rows[4])
{
    quad even_low = quad_zip_low(rows[0], rows[2]), even_high = quad_zip_high(rows[0], rows[2]);
    quad odd_low = quad_zip_low(rows[1], rows[3]), odd_high = quad_zip_high(rows[1], rows[3]);
    rows[0] = quad_zip_low(even_low, odd_low);
    rows[1] = quad_zip_high(even_low, odd_low);
    rows[2] = quad_zip_low(even_high, odd_high);
    rows[3] = quad_zip_high(even_high, odd_high);
}
