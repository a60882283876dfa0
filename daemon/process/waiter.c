#include "daemon/process/waiter.h"

#include "daemon/process/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAITER_VARIABLE "FOLEY_WAITER"

int waiter_prepare(struct waiter *waiter)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
        return -1;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    waiter->fd = ends[0];
    return ends[1];
}

/* The byte is never taken out, so that every later daemon finds it too. */
void waiter_arm(struct waiter *waiter, pid_t daemon)
{
    waiter->daemon = daemon;
    send(waiter->fd, "", 1, MSG_NOSIGNAL);
}

/* If the waiter has left messages unread, the first call only reports that. */
bool waiter_was_armed(int tether)
{
    ssize_t size = -1;
    for (int i = 0; i < 2 && size < 0; i++)
        size = recv(tether, &(char){0}, 1, MSG_PEEK);
    return size > 0;
}

void waiter_announce(int tether)
{
    send(tether, &(pid_t){getpid()}, sizeof(pid_t), MSG_NOSIGNAL);
}

/* Learns which daemon is in charge. Returns false once every daemon has ended. */
static bool read_announcements(struct waiter *waiter)
{
    for (;;) {
        pid_t pid;
        ssize_t size = recv(waiter->fd, &pid, sizeof pid, 0);
        if (size == sizeof pid && pid > 0)
            waiter->daemon = pid;
        else if (size == 0 || errno != ECONNRESET)
            return size != 0;
    }
}

/* A container's first process cannot be killed by its own signal, so it exits as a shell would. */
static _Noreturn void end_as(int status)
{
    if (WIFEXITED(status))
        _exit(WEXITSTATUS(status));
    sigset_t all;
    sigfillset(&all);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    raise(WTERMSIG(status));
    _exit(128 + WTERMSIG(status));
}

static _Noreturn void wait_for_daemons(struct waiter waiter)
{
    sigset_t handled;
    sigemptyset(&handled);
    sigaddset(&handled, SIGTERM);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGCHLD);
    sigprocmask(SIG_SETMASK, &handled, NULL);
    int signals = signalfd(-1, &handled, SFD_NONBLOCK), status = 0;
    for (pid_t ended = 0, signalled = 0;;) {
        for (struct signalfd_siginfo news; read(signals, &news, sizeof news) > 0;)
            if (news.ssi_signo != SIGCHLD)
                waiter.stop_signal = (int)news.ssi_signo;
        /* A container's first process gets every orphan, so this reaps them all. */
        int any_status;
        pid_t pid = waitpid(-1, &any_status, WNOHANG);
        bool any_runs = read_announcements(&waiter);
        if (pid == waiter.daemon) {
            ended = pid;
            status = any_status;
        }
        if (pid > 0)
            continue;
        if (!any_runs && (ended == waiter.daemon || pid < 0))
            end_as(status);
        if (waiter.stop_signal && signalled != waiter.daemon && ended != waiter.daemon)
            kill(signalled = waiter.daemon, waiter.stop_signal);
        poll((struct pollfd[]){{signals, POLLIN, 0}, {waiter.fd, POLLIN, 0}}, any_runs ? 2 : 1, -1);
    }
}

void waiter_become(const struct waiter *waiter, char **argv)
{
    char value[48];
    snprintf(value, sizeof value, "%d %d %d", waiter->fd, (int)waiter->daemon, waiter->stop_signal);
    if (setenv(WAITER_VARIABLE, value, true) == 0 && fcntl(waiter->fd, F_SETFD, 0) == 0)
        execv(RUNNING_EXECUTABLE, argv);
    wait_for_daemons(*waiter);
}

void waiter_main(void)
{
    char *text = getenv(WAITER_VARIABLE);
    if (!text)
        return;
    struct waiter waiter;
    waiter.fd = (int)strtol(text, &text, 10);
    waiter.daemon = (pid_t)strtol(text, &text, 10);
    waiter.stop_signal = (int)strtol(text, &text, 10);
    prctl(PR_SET_NAME, "foley-waiter");
    if (waiter.daemon > 0)
        wait_for_daemons(waiter);
}
