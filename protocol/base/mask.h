/* A mask is a set of up to 64 numbered things, such as fields or channels, kept as the bits of one integer.
 * Any thread may call these functions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BIT(number) ((uint64_t)1 << (number))

/* The built-in would be a call into libgcc, unless the build may assume a newer processor. */
static inline size_t mask_count(uint64_t mask)
{
    uint64_t pairs = mask - (mask >> 1 & 0x5555555555555555);
    uint64_t nibbles = (pairs & 0x3333333333333333) + (pairs >> 2 & 0x3333333333333333);
    return (size_t)(((nibbles + (nibbles >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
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
