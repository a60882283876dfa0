/* Starts to fetch memory that will soon be needed, so that several cache misses overlap. Any thread. */
#pragma once

#include <stddef.h>

static inline void prefetch(const void *start, size_t size)
{
    enum { LINE_BYTES = 64 };
    for (size_t offset = 0; offset < size; offset += LINE_BYTES)
        __builtin_prefetch((const char *)start + offset);
    __builtin_prefetch((const char *)start + size - 1);
}
