/* Reads CLOCK_MONOTONIC in seconds. The library and the daemon both relate the mix clock to it. Any thread
 * may call this. */
#pragma once

#include <time.h>

static inline double monotonic_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
