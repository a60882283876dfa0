/* CLOCK_MONOTONIC in seconds, which both ends compare the mix clock with. Any thread. */
#pragma once

#include <time.h>

static inline double monotonic_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
