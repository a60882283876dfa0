#include "daemon/output/worker.h"

#include <errno.h>
#include <signal.h>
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

int64_t worker_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool worker_wait(sem_t *bell, int64_t deadline_ms)
{
    struct timespec deadline = {(time_t)(deadline_ms / 1000), (long)(deadline_ms % 1000) * 1000000};
    int result;
    do
        result =
            deadline_ms == WORKER_NEVER ? sem_wait(bell) : sem_clockwait(bell, CLOCK_MONOTONIC, &deadline);
    while (result != 0 && errno == EINTR);
    while (sem_trywait(bell) == 0)
        result = 0;
    return result == 0;
}
