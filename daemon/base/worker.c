#include "daemon/base/worker.h"

#include "protocol/base/clock.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SMALL_STACK_BYTES = 256 * 1024 };

static pthread_mutex_t callback_lock = PTHREAD_MUTEX_INITIALIZER;
static bool any_abandoned;

static struct timespec timespec_of(double time_s)
{
    double whole_s = floor(fmin(time_s, INT32_MAX));
    return (struct timespec){(time_t)whole_s, (long)(fmin(time_s - whole_s, 0.999999999) * 1e9)};
}

static int create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

int worker_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    int error = create(thread, NULL, run, argument);
    if (!error)
        pthread_setname_np(*thread, name);
    return error;
}

int worker_start_detached(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES);
    int error = create(&thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return error;
}

static void exit_at_once(int status, void *unused)
{
    (void)unused;
    _exit(status);
}

bool worker_join_or_abandon(pthread_t thread, double deadline_s)
{
    /* ThreadSanitizer knows only the join that takes the time of day. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct timespec deadline =
        timespec_of((double)now.tv_sec + (double)now.tv_nsec / 1e9 + fmax(deadline_s - monotonic_s(), 0));
    if (pthread_timedjoin_np(thread, NULL, &deadline) == 0)
        return true;
    pthread_detach(thread);
    pthread_mutex_lock(&callback_lock);
    any_abandoned = true;
    pthread_mutex_unlock(&callback_lock);
    /* OpenAL's destructor would free what the thread is using; on version 1.25 it aborts. */
    on_exit(exit_at_once, NULL);
    return false;
}

void worker_call_back(void (*callback)(void *owner), void *owner)
{
    pthread_mutex_lock(&callback_lock);
    if (!any_abandoned)
        callback(owner);
    pthread_mutex_unlock(&callback_lock);
}

void worker_wait(sem_t *wakeup, double deadline_s)
{
    struct timespec deadline = timespec_of(deadline_s);
    while (sem_clockwait(wakeup, CLOCK_MONOTONIC, &deadline) != 0 && errno == EINTR)
        continue;
    while (sem_trywait(wakeup) == 0)
        continue;
}
