#include "daemon/process/vigil.h"

#include "daemon/base/log.h"
#include "daemon/base/realtime.h"
#include "daemon/base/worker.h"
#include "daemon/process/systemd.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A process is a spare or not as a whole, so there is one of these. */
static struct {
    _Atomic uint32_t *life; /* The daemon's lifeline. It is NULL in a process that never was a spare. */
    pid_t daemon;
    int log_fd;
    char name[16];
    atomic_bool goes_on, is_ending;
    pthread_t thread;
    void (*notify)(void *owner); /* It is NULL while there is no thread. */
    void *owner;
} vigil;

void vigil_begin(struct inheritance *inheritance)
{
    char *text = getenv(VIGIL_VARIABLE);
    if (!text)
        return;
    int memfd = (int)strtol(text, &text, 10), listener = (int)strtol(text, NULL, 10);
    unsetenv(VIGIL_VARIABLE);
    vigil.life = mmap(NULL, sizeof *vigil.life, PROT_READ | PROT_WRITE, MAP_SHARED, memfd, 0);
    vigil.log_fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (vigil.life == MAP_FAILED || fcntl(listener, F_SETFD, FD_CLOEXEC) != 0 ||
        dup2(nowhere, STDERR_FILENO) < 0)
        _exit(1);
    close(nowhere);
    close(memfd);
    vigil.daemon = getppid();
    vigil.goes_on = true;
    /* Under another name, the spare is not hit by "pkill foleyd". */
    prctl(PR_GET_NAME, vigil.name);
    prctl(PR_SET_NAME, "foley-spare");
    systemd_expect_to_be_followed();
    inheritance->fds[INHERITED_LISTENER] = listener;
}

/* The new daemon of a handover is followed by systemd unless there is a waiter. */
bool vigil_suits(const struct options *options, const struct inheritance *inheritance)
{
    const int *fds = inheritance->fds;
    bool is_followed = fds[INHERITED_LINK] >= 0 ? fds[INHERITED_TETHER] < 0 : systemd_follows();
    return options->spare && options->is_activated && is_followed && !options->manual_clock &&
           options->output != OUTPUT_FILE;
}

/* Returns whether the daemon has died. The kernel wakes a waiter only if the word says that there is one. */
static bool await_death(void)
{
    for (;;) {
        uint32_t life = atomic_fetch_or(vigil.life, FUTEX_WAITERS) | FUTEX_WAITERS;
        if (vigil.is_ending || (life & FUTEX_OWNER_DIED))
            return !vigil.is_ending;
        syscall(SYS_futex, vigil.life, FUTEX_WAIT, life, NULL);
    }
}

static void *run(void *unused)
{
    (void)unused;
    realtime_ask(REALTIME_PLAYING);
    if (!await_death())
        return NULL;
    systemd_notify_main_pid(getpid());
    /* The watchdog has gone on counting from the last time that the dead daemon fed it. */
    systemd_notify("WATCHDOG=1");
    dup2(vigil.log_fd, STDERR_FILENO);
    close(vigil.log_fd);
    log_line("process %d has died, and its spare takes over", (int)vigil.daemon);
    vigil.goes_on = false;
    vigil.notify(vigil.owner);
    return NULL;
}

bool vigil_watch(void (*notify)(void *owner), void *owner, struct fault *fault)
{
    if (!vigil.goes_on)
        return true;
    vigil.notify = notify;
    vigil.owner = owner;
    int error = worker_start(&vigil.thread, "foley-vigil", run, NULL);
    if (error)
        vigil.notify = NULL;
    return !error || fault_set(fault, FAULT_SYSTEM, "cannot start a thread: %s", strerror(error));
}

bool vigil_goes_on(void)
{
    return vigil.goes_on;
}

void vigil_end(void)
{
    if (!vigil.notify)
        return;
    vigil.is_ending = true;
    /* A thread that is about to sleep finds the word changed. */
    atomic_fetch_and(vigil.life, ~FUTEX_WAITERS);
    syscall(SYS_futex, vigil.life, FUTEX_WAKE, 1);
    pthread_join(vigil.thread, NULL);
    vigil.notify = NULL;
    prctl(PR_SET_NAME, vigil.name);
}
