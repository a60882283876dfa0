/* A mask is a set of up to 64 numbered things, such as fields or channels, kept as the bits of one integer.
 * Any thread may call these functions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BIT(number) ((uint64_t)1 << (number))

static inline size_t mask_count(uint64_t mask)
{
    return (size_t)__builtin_popcountll(mask);
}

static inline uint64_t mask_with(uint64_t mask, int number, bool is_member)
{
    return is_member ? mask | BIT(number) : mask & ~BIT(number);
}

/* Removes the lowest member from a mask that is not empty, and returns its number. */
static inline int mask_take(uint64_t *mask)
{
    int lowest = __builtin_ctzll(*mask);
    *mask &= *mask - 1;
    return lowest;
}
