#include "daemon/base/process_limits.h"

#include "daemon/base/log.h"

#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

enum { SMALL_STACK_BYTES = 1 << 20, KEPT_HEAP_BYTES = 1 << 20 };

/* By default each thread reserves 8 MiB for its stack and 64 MiB for a heap of its own. */
static void save_address_space(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    mallopt(M_ARENA_MAX, 1);
}

/* Returns 0 when there is no limit. */
static double address_space_mib(void)
{
    struct rlimit limit;
    bool is_limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return is_limited ? (double)limit.rlim_cur / (1 << 20) : 0;
}

void process_limits_prepare(void)
{
    /* Once a large block has been freed, the C library would otherwise keep tens of megabytes of free memory
     * for each thread, and a daemon that has closed its mixing devices would stay large. */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    if (address_space_mib() > 0) {
        log_line(
            "the address space is limited to %.0f MiB; if memory or threads run out, raise \"ulimit -v\" or "
            "LimitAS=",
            address_space_mib());
        save_address_space();
    }
}

/* libpulse maps 64 MiB for each connection, and OpenAL reports its failure as it would a missing server. */
void process_limits_explain(char *problem, size_t size)
{
    size_t used = strlen(problem);
    if (used && address_space_mib() > 0)
        snprintf(
            problem + used, size - used,
            " (foleyd's address space is limited to %.0f MiB, and PulseAudio's library alone maps 64 MiB for "
            "each connection; raise \"ulimit -v\")",
            address_space_mib());
}
