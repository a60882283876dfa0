#include "client-lib/src/api/update.h"

#include "client-lib/src/api/call.h"
#include "client-lib/src/api/callbacks.h"
#include "client-lib/src/replica/replica.h"
#include "protocol/base/clock.h"
#include "protocol/base/rounding.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/param.h>

/* The thread sends a change this long after it was made, so that calls made together are heard together. For
 * a game that marks its frames, it steps in only when a frame is far overdue. */
#define GATHER_S 0.001
#define OVERDUE_S 0.1
/* A generator that had nothing to give is asked again after this. */
#define PULL_AGAIN_S 0.01

void update_now(foley *audio)
{
    link_receive(audio);
    if (!audio->has_thread)
        callbacks_run(audio);
    link_send(audio, true);
}

void foley_update(foley *audio)
{
    if (!api_enter(audio))
        return;
    audio->framed = true;
    update_now(audio);
    /* The game may have read what the thread was waiting for. */
    if (audio->has_thread && callbacks_have_work(audio))
        link_ring(&audio->link);
    api_leave(audio);
}

static double next_work_s(const foley *audio, double now_s)
{
    double deadline_s = link_deadline_s(audio);
    return callbacks_have_work(audio) ? MIN(deadline_s, now_s + PULL_AGAIN_S) : deadline_s;
}

static void sleep_on(foley *audio, struct pollfd *fds, nfds_t count, double until_s)
{
    int64_t wait_ns = (int64_t)(MIN(MAX(until_s - monotonic_s(), 0), 3600) * 1e9);
    struct timespec timeout = {(time_t)(wait_ns / 1000000000), (long)(wait_ns % 1000000000)};
    pthread_mutex_unlock(&audio->lock);
    ppoll(fds, count, &timeout, NULL);
    pthread_mutex_lock(&audio->lock);
}

void update_sleep(foley *audio, double until_s)
{
    struct pollfd ready = {audio->link.epoll, POLLIN, 0};
    sleep_on(audio, &ready, 1, MIN(until_s, next_work_s(audio, monotonic_s())));
}

int foley_fd(foley *audio)
{
    if (!api_enter(audio))
        return -1;
    int fd = audio->link.epoll;
    api_leave(audio);
    return fd;
}

int foley_timeout_ms(foley *audio)
{
    if (!api_enter(audio))
        return -1;
    double now_s = monotonic_s(), until_s = audio->changed_s > 0 ? now_s : next_work_s(audio, now_s);
    api_leave(audio);
    return isinf(until_s) ? -1 : (int)round_up(MAX(until_s - now_s, 0) * 1000);
}

/* Mono adopts every thread on which a generator has run, and at exit it signals each one and waits for it to
 * end. So the thread ends by itself then. The symbol is weak, and NULL in any other program. */
extern int mono_runtime_is_shutting_down(void) __attribute__((weak, visibility("default")));

static bool runtime_is_exiting(void)
{
    return mono_runtime_is_shutting_down && mono_runtime_is_shutting_down();
}

static void *run(void *argument)
{
    foley *audio = argument;
    pthread_mutex_lock(&audio->lock);
    while (!audio->closing && !runtime_is_exiting()) {
        eventfd_t rings;
        eventfd_read(audio->link.bell, &rings);
        link_receive(audio);
        callbacks_run(audio);
        double now_s = monotonic_s(), patience_s = audio->framed ? OVERDUE_S : GATHER_S;
        link_send(audio, audio->changed_s > 0 && now_s >= audio->changed_s + patience_s);
        double due_s = audio->changed_s > 0 ? audio->changed_s + patience_s
                       : audio->framed      ? now_s + OVERDUE_S
                                            : (double)INFINITY;
        struct pollfd ready[] = {{audio->link.epoll, POLLIN, 0}, {audio->link.bell, POLLIN, 0}};
        if (!audio->closing)
            sleep_on(audio, ready, 2, MIN(due_s, next_work_s(audio, now_s)));
    }
    pthread_mutex_unlock(&audio->lock);
    return NULL;
}

/* The signals that are sent to a process as a whole. They are the game's to take, perhaps by signalfd, so the
 * thread blocks them. It must take all others, because the game's generators run on it: a garbage collector
 * stops each thread with a signal, and a managed runtime turns SIGSEGV into an exception. SIGUSR1 and SIGUSR2
 * serve both purposes, and a runtime that uses them has its handler in place by now. */
static void find_process_signals(sigset_t *signals)
{
    const int always[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGCHLD, SIGALRM, SIGPIPE,
                          SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGIO,   SIGWINCH};
    const int unless_handled[] = {SIGUSR1, SIGUSR2};
    sigemptyset(signals);
    for (size_t i = 0; i < sizeof always / sizeof *always; i++)
        sigaddset(signals, always[i]);
    for (size_t i = 0; i < sizeof unless_handled / sizeof *unless_handled; i++) {
        struct sigaction action;
        if (sigaction(unless_handled[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaddset(signals, unless_handled[i]);
    }
}

bool update_start_thread(foley *audio)
{
    sigset_t blocked, before;
    find_process_signals(&blocked);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    audio->has_thread = true;
    int error = pthread_create(&audio->thread, NULL, run, audio);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        return true;
    audio->has_thread = false;
    return FAIL(SYSTEM, "thread: cannot start it: %s", strerror(error));
}

void update_stop_thread(foley *audio)
{
    if (!audio->has_thread)
        return;
    pthread_mutex_lock(&audio->lock);
    audio->closing = true;
    link_ring(&audio->link);
    pthread_mutex_unlock(&audio->lock);
    pthread_join(audio->thread, NULL);
    audio->has_thread = false;
}
