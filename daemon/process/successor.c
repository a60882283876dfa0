#include "daemon/process/successor.h"

#include "protocol/base/clock.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A report is one of these bytes, and then any text. */
enum { REPORT_FAILURE = 'F', REPORT_BUSY_DEVICE = 'B' };

/* A killed process has gone within this time, unless it is stuck in the kernel. */
#define DYING_S 0.2

bool successor_start(struct successor *successor, const struct program *program,
                     struct inheritance inheritance, struct fault *fault)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
        return program_refuse_start(errno, fault);
    char setting[INHERITANCE_BYTES];
    inheritance.fds[INHERITED_REPORT] = ends[1];
    inheritance_pack(&inheritance, setting);
    pid_t pid;
    int error = program_spawn(program, setting, inheritance.fds, INHERITED_FD_COUNT, &pid);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return program_refuse_start(error, fault);
    }
    *successor = (struct successor){.pid = pid, .report_fd = ends[0]};
    return true;
}

static void read_reports(struct successor *successor)
{
    char report[1 + FAULT_MESSAGE_BYTES];
    for (ssize_t size; (size = recv(successor->report_fd, report, sizeof report, 0)) > 0;) {
        successor->awaits_device |= *report == REPORT_BUSY_DEVICE;
        if (*report == REPORT_FAILURE)
            fault_set(&successor->failure, FAULT_STATE, "%.*s", (int)size - 1, report + 1);
    }
}

void successor_kill(struct successor *successor, struct fault *why)
{
    if (!successor->pid)
        return;
    int status = 0;
    kill(successor->pid, SIGKILL);
    for (double until_s = monotonic_s() + DYING_S;
         !waitpid(successor->pid, &status, WNOHANG) && monotonic_s() < until_s;)
        usleep(500);
    read_reports(successor);
    struct fault seen = *why;
    if (successor->failure.code)
        fault_set(why, FAULT_STATE, "the new daemon cannot start: %s", successor->failure.message);
    else if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
        fault_set(why, seen.code, "%s (%s)", seen.message, strsignal(WTERMSIG(status)));
    else if (WIFEXITED(status) && WEXITSTATUS(status))
        fault_set(why, seen.code, "%s (exit status %d)", seen.message, WEXITSTATUS(status));
    successor_release(successor);
    *successor = (struct successor){0};
}

bool successor_has_ended(const struct successor *successor)
{
    siginfo_t news = {0};
    return waitid(P_PID, (id_t)successor->pid, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid;
}

bool successor_awaits_device(struct successor *successor)
{
    read_reports(successor);
    return successor->awaits_device;
}

void successor_release(struct successor *successor)
{
    if (successor->pid && successor->report_fd >= 0)
        close(successor->report_fd);
    successor->report_fd = -1;
}

void successor_report_failure(int report_fd, const struct fault *fault)
{
    char report[1 + FAULT_MESSAGE_BYTES] = {REPORT_FAILURE};
    send(report_fd, report, (size_t)(stpcpy(report + 1, fault->message) - report), MSG_NOSIGNAL);
}

void successor_report_busy_device(int report_fd)
{
    send(report_fd, &(char){REPORT_BUSY_DEVICE}, 1, MSG_NOSIGNAL);
}
