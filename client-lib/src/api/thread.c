#include "client-lib/src/api/thread.h"

#include "client-lib/src/api/call.h"
#include "client-lib/src/api/callbacks.h"
#include "client-lib/src/api/instance.h"
#include "client-lib/src/api/update.h"

#include <signal.h>
#include <sys/eventfd.h>

/* The thread sends a change this long after it was made, so that calls made together are heard together. */
#define GATHER_S 0.001
/* If the game marks its frames with foley_update, the thread sends only when a frame is overdue by this. */
#define OVERDUE_S 0.1

/* Mono adopts every thread on which a generator has run, and at exit it signals each one and waits for it to
 * end. So the thread ends by itself then. The symbol is weak, and NULL in any other program. */
extern int mono_runtime_is_shutting_down(void) __attribute__((weak, visibility("default")));

static bool runtime_is_exiting(void)
{
    return mono_runtime_is_shutting_down && mono_runtime_is_shutting_down();
}

/* When the game's unsent changes are to be sent. A game that marks frames does not wake the thread for each
 * change, so then the thread looks for changes from time to time. */
static double send_time_s(const foley *audio, double now_s)
{
    if (audio->marks_frames)
        return (audio->changed_s > 0 ? audio->changed_s : now_s) + OVERDUE_S;
    return audio->changed_s > 0 ? audio->changed_s + GATHER_S : (double)INFINITY;
}

/* While the game's frames keep coming, they take the daemon's events from the shared memory, and waking the
 * thread for each would only cost system calls. But a generator needs the thread as soon as its stream has
 * room. */
static enum sleeper sleeper_kind(const foley *audio, uint32_t frames_before)
{
    bool has_generators = !list_is_empty(&audio->model.context.generators.queue);
    return audio->frames != frames_before && !has_generators ? THREAD_BEHIND_FRAMES : LIBRARY_THREAD;
}

static void *run(void *argument)
{
    foley *audio = argument;
    uint32_t frames_before = 0;
    pthread_mutex_lock(&audio->lock);
    while (audio->thread_state == THREAD_RUNNING && !runtime_is_exiting()) {
        eventfd_t wakings;
        eventfd_read(audio->wake_fd, &wakings);
        update_receive(audio);
        callbacks_run(audio, &audio->model);
        double now_s = monotonic_s();
        update_send(audio, now_s >= send_time_s(audio, now_s));
        enum sleeper sleeper = sleeper_kind(audio, frames_before);
        frames_before = audio->frames;
        if (audio->thread_state == THREAD_RUNNING)
            update_sleep(audio, send_time_s(audio, now_s), sleeper);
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

bool thread_start(foley *audio)
{
    sigset_t blocked, before;
    find_process_signals(&blocked);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    audio->thread_state = THREAD_RUNNING;
    int error = pthread_create(&audio->thread, NULL, run, audio);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        return true;
    audio->thread_state = THREAD_NONE;
    return FAIL(SYSTEM, "thread: cannot start it: %s", strerror(error));
}

void thread_stop(foley *audio)
{
    if (audio->thread_state == THREAD_NONE)
        return;
    pthread_mutex_lock(&audio->lock);
    audio->thread_state = THREAD_STOPPING;
    call_wake_thread(audio);
    pthread_mutex_unlock(&audio->lock);
    pthread_join(audio->thread, NULL);
    audio->thread_state = THREAD_NONE;
}
