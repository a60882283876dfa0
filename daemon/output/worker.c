#include "daemon/output/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <time.h>

int worker_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        pthread_setname_np(*thread, name);
    return error;
}

bool worker_make_realtime(enum worker_priority level)
{
    struct sched_param priority = {.sched_priority = (int)level};
    return pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority) == 0;
}

void worker_wait(sem_t *bell, double deadline_s)
{
    double whole_s = floor(fmin(deadline_s, INT32_MAX));
    struct timespec deadline = {(time_t)whole_s, (long)(fmin(deadline_s - whole_s, 0.999999999) * 1e9)};
    while (sem_clockwait(bell, CLOCK_MONOTONIC, &deadline) != 0 && errno == EINTR)
        continue;
    while (sem_trywait(bell) == 0)
        continue;
}
