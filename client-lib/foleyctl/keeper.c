#include "client-lib/foleyctl/keeper.h"

#include "protocol/base/clock.h"
#include "protocol/wire/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEPER_NAME "foley-keeper"
#define HOLDER_NAME "foley-holder"

/* A background process starts with standard input, output and error, and with one more descriptor to keep. */
enum { KEPT_FD = 3, FD_COUNT };

/* After this many daemons in a row have each died within BRIEF_S, the keeper waits that long between them. */
enum { BRIEF_LIVES_ALLOWED = 10, BRIEF_S = 1 };

/* Gives the descriptors the numbers from 0 up, and closes all others. -1 stands for /dev/null. */
static void keep_only(int fds[FD_COUNT])
{
    for (int i = 0; i < FD_COUNT; i++)
        fds[i] = fcntl(fds[i] < 0 ? open("/dev/null", O_RDWR) : fds[i], F_DUPFD, FD_COUNT);
    for (int i = 0; i < FD_COUNT; i++)
        dup2(fds[i], i);
    closefrom(FD_COUNT);
}

static void reset_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* The process in between exits at once, so that the command does not find a child that it never started. */
static bool start_in_background(char **argv, int fds[FD_COUNT])
{
    pid_t between = fork();
    if (between == 0) {
        if (setsid() >= 0 && chdir("/") == 0 && fork() == 0) {
            keep_only(fds);
            reset_signals();
            execv("/proc/self/exe", argv);
        }
        _exit(0);
    }
    while (between > 0 && waitpid(between, NULL, 0) < 0 && errno == EINTR)
        continue;
    return between > 0;
}

bool keeper_start_daemon(char *foleyd, char *socket, int log, int lifeline)
{
    return start_in_background((char *[]){(char[]){KEEPER_NAME}, foleyd, socket, NULL},
                               (int[]){-1, log, log, lifeline});
}

void keeper_start_holder(int hold)
{
    int process = (int)syscall(SYS_pidfd_open, getpid(), 0);
    if (process < 0)
        return;
    start_in_background((char *[]){(char[]){HOLDER_NAME}, NULL}, (int[]){process, -1, -1, hold});
    close(process);
}

static bool is_held(const char *socket)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s" HOLD_FILE_ENDING, socket);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool held = flock(fd, LOCK_EX | LOCK_NB) != 0;
    close(fd);
    return held;
}

/* Runs one daemon to its end. Returns the signal that killed it, or 0 if it exited or did not start. */
static int run_daemon(char *foleyd, char *socket)
{
    char *argv[] = {foleyd, (char[]){"--exit-when-idle=3"}, (char[]){"--socket"}, socket, NULL};
    pid_t pid;
    int status = 0, error = posix_spawn(&pid, foleyd, NULL, NULL, argv, environ);
    if (error)
        fprintf(stderr, KEEPER_NAME ": %s: %s\n", foleyd, strerror(error));
    else
        waitpid(pid, &status, 0);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

/* A daemon that exits was idle, was told to stop, or has named a mistake, so it is not started again. */
static void keep_daemon(char *foleyd, char *socket)
{
    fcntl(KEPT_FD, F_SETFD, FD_CLOEXEC);
    for (int brief_lives = 0;;) {
        double started_s = monotonic_s();
        int killed_by = run_daemon(foleyd, socket);
        if (!killed_by)
            return;
        fprintf(stderr, KEEPER_NAME ": foleyd was ended by signal %d\n", killed_by);
        brief_lives = monotonic_s() - started_s < BRIEF_S ? brief_lives + 1 : 0;
        if (brief_lives > BRIEF_LIVES_ALLOWED) {
            if (!is_held(socket))
                return;
            sleep(BRIEF_S);
        }
    }
}

void keeper_main(int argc, char **argv)
{
    bool is_keeper = argc == 3 && strcmp(argv[0], KEEPER_NAME) == 0;
    if (!is_keeper && !(argc == 1 && strcmp(argv[0], HOLDER_NAME) == 0))
        return;
    prctl(PR_SET_NAME, argv[0]);
    if (is_keeper)
        keep_daemon(argv[1], argv[2]);
    else
        poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1);
    exit(0);
}
