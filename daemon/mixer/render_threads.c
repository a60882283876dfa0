#include "daemon/mixer/render_threads.h"

#include "daemon/base/realtime.h"
#include "daemon/base/worker.h"
#include "daemon/mixer/loopback_stock.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

enum { MAX_THREADS = 3 };
/* Waking a thread costs about as much as mixing a few voices, so one is woken only for this many. */
enum { VOICES_A_THREAD = 16 };

struct render_threads {
    bool realtime;
    int count;
    pthread_t threads[MAX_THREADS];
    sem_t wakeup;
    sem_t rendered; /* The other threads post this once for each device. */
    atomic_bool stopping;

    /* The devices with the most voices are last, and are claimed first, so that the threads end together. */
    struct loopback *queue[MAX_LOOPBACKS];
    const struct scene *scene;
    atomic_int unclaimed;
};

/* Returns false if every device has been claimed. The audio thread claims devices too, so it never waits for
 * a thread that is slow to wake. */
static bool render_next(struct render_threads *threads)
{
    int left = threads->unclaimed;
    while (left && !atomic_compare_exchange_weak(&threads->unclaimed, &left, left - 1))
        continue;
    if (left)
        loopback_render(threads->queue[left - 1], threads->scene);
    return left;
}

static void *run(void *argument)
{
    struct render_threads *threads = argument;
    if (threads->realtime)
        realtime_ask(REALTIME_MIXING);
    while (!threads->stopping) {
        sem_wait(&threads->wakeup);
        while (render_next(threads))
            sem_post(&threads->rendered);
    }
    return NULL;
}

struct render_threads *render_threads_open(const struct mixer_config *config)
{
    struct render_threads *threads = calloc(1, sizeof *threads);
    if (!threads)
        return NULL;
    threads->realtime = !config->manual_clock;
    sem_init(&threads->wakeup, 0, 0);
    sem_init(&threads->rendered, 0, 0);
    cpu_set_t cores;
    int wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) - 1 : MAX_THREADS;
    while (threads->count < MIN(wanted, MAX_THREADS) &&
           worker_start(&threads->threads[threads->count], "foley-render", run, threads) == 0)
        threads->count++;
    return threads;
}

void render_threads_close(struct render_threads *threads)
{
    if (!threads)
        return;
    threads->stopping = true;
    for (int i = 0; i < threads->count; i++)
        sem_post(&threads->wakeup);
    for (int i = 0; i < threads->count; i++)
        pthread_join(threads->threads[i], NULL);
    sem_destroy(&threads->wakeup);
    sem_destroy(&threads->rendered);
    free(threads);
}

void render_threads_run(struct render_threads *threads, struct loopback *const *loopbacks, int count,
                        const struct scene *scene)
{
    if (!count)
        return;
    int voices = 0;
    for (int i = 0; i < count; i++) {
        int at = i, own = loopback_voices(loopbacks[i]);
        for (; at > 0 && loopback_voices(threads->queue[at - 1]) > own; at--)
            threads->queue[at] = threads->queue[at - 1];
        threads->queue[at] = loopbacks[i];
        voices += own;
    }
    int beside_largest = voices - loopback_voices(threads->queue[count - 1]);
    int helpers = MIN(MIN(threads->count, count - 1), beside_largest / VOICES_A_THREAD);
    threads->scene = scene;
    threads->unclaimed = count;
    for (int i = 0; i < helpers; i++)
        sem_post(&threads->wakeup);
    while (render_next(threads))
        count--;
    while (count)
        count -= sem_wait(&threads->rendered) == 0;
}
