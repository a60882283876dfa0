#include "daemon/server/process_limits.h"

#include "daemon/server/log.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

enum { SMALL_STACK_BYTES = 1 << 20 };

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

void process_limits_prepare(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        log_line(
            "the address space is limited to %.0f MiB; if memory or threads run out, raise \"ulimit -v\" or "
            "LimitAS=",
            (double)limit.rlim_cur / (1 << 20));
        save_address_space();
    }
}
