#include "tests/bench/stalls.h"

#include "tests/bench/bench.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <unistd.h>

#define SLEEP_S 0.001
#define JUST_NOW_S 0.2 /* the longest that a gap takes to reach the sink's monitor */

static struct watcher {
    pthread_t thread;
    struct stalls seen;
} watchers[CPU_SETSIZE];
static atomic_int watcher_count;
static _Atomic double last_stall_s;

static void *watch(void *argument)
{
    struct stalls *seen = argument;
    while (watcher_count) {
        double due_s = monotonic_s() + SLEEP_S;
        sleep_until(due_s);
        double late_s = monotonic_s() - due_s;
        if (late_s > BLOCK_S) {
            last_stall_s = due_s + late_s;
            *seen = (struct stalls){seen->count + 1, MAX(seen->longest_s, late_s)};
        }
    }
    return NULL;
}

void stalls_watch(void)
{
    watcher_count = (int)sysconf(_SC_NPROCESSORS_ONLN);
    for (int core = 0; core < watcher_count; core++) {
        struct watcher *watcher = &watchers[core];
        cpu_set_t cores;
        CPU_ZERO(&cores);
        CPU_SET(core, &cores);
        watcher->seen = (struct stalls){0};
        assert_int_equal(pthread_create(&watcher->thread, NULL, watch, &watcher->seen), 0);
        pthread_setaffinity_np(watcher->thread, sizeof cores, &cores);
        pthread_setschedparam(watcher->thread, SCHED_FIFO, &(struct sched_param){.sched_priority = 99});
    }
}

bool stalls_just_now(void)
{
    return monotonic_s() - last_stall_s < JUST_NOW_S;
}

struct stalls stalls_finish(void)
{
    struct stalls all = {0};
    for (int core = atomic_exchange(&watcher_count, 0); core-- > 0;) {
        pthread_join(watchers[core].thread, NULL);
        all.count += watchers[core].seen.count;
        all.longest_s = MAX(all.longest_s, watchers[core].seen.longest_s);
    }
    return all;
}
