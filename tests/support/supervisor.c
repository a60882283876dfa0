#include "tests/support/supervisor.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RESTART_US = 20000, FIRST_PASSED_FD = 3 };

static pid_t supervisor;
static struct service {
    _Atomic pid_t main_pid;
    atomic_int starts;
} * service; /* It is shared with the supervisor's process. */

static int bind_at(const char *name, int type)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", sandbox_path(name));
    unlink(address.sun_path);
    int fd = socket(AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(fd, (struct sockaddr *)&address, sizeof address), 0);
    return fd;
}

/* Returns the service's process group. */
static pid_t start_daemon(const char *command, int listener)
{
    pid_t pid = fork();
    if (pid == 0) {
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        setpgid(0, 0);
        dup2(listener, FIRST_PASSED_FD);
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(127);
    }
    setpgid(pid, pid);
    service->main_pid = pid;
    service->starts++;
    return pid;
}

static void read_notices(int notices)
{
    char text[256];
    for (ssize_t size; (size = recv(notices, text, sizeof text - 1, 0)) > 0;) {
        text[size] = '\0';
        if (strncmp(text, "MAINPID=", 8) == 0)
            service->main_pid = (pid_t)strtol(text + 8, NULL, 10);
    }
}

/* Returns true when the main process has died, and false on SIGTERM. As in systemd, notices come first. */
static bool await_death(int notices, int signals)
{
    for (;;) {
        struct signalfd_siginfo signal = {0};
        poll((struct pollfd[]){{notices, POLLIN, 0}, {signals, POLLIN, 0}}, 2, -1);
        read_notices(notices);
        if (read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo == SIGTERM)
            return false;
        for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) > 0;) {
            read_notices(notices);
            if (pid == service->main_pid)
                return true;
        }
    }
}

static _Noreturn void supervise(const char *command, int listener, int notices)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, SIGTERM);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int signals = signalfd(-1, &wanted, SFD_NONBLOCK | SFD_CLOEXEC);
    for (;; usleep(RESTART_US)) {
        pid_t group = start_daemon(command, listener);
        bool has_died = await_death(notices, signals);
        kill(-group, SIGKILL);
        while (wait(NULL) > 0)
            continue;
        read_notices(notices);
        if (!has_died)
            _exit(0);
    }
}

void supervisor_start(const char *flags)
{
    if (!service)
        service = mmap(NULL, sizeof *service, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *service = (struct service){0};
    /* The listener is made second, so that it cannot have the number under which it is passed. */
    int notices = bind_at("notify", SOCK_DGRAM), listener = bind_at("socket", SOCK_STREAM);
    assert_int_equal(listen(listener, SOMAXCONN), 0);
    const char *command = formatted(
        "export LISTEN_FDS=1 LISTEN_PID=$$ SYSTEMD_EXEC_PID=$$ NOTIFY_SOCKET=%s; exec %s " FOLEYD " %s 2>>%s",
        sandbox_path("notify"), rig.prefix ? rig.prefix : "", flags, sandbox_path("log"));
    if ((supervisor = fork()) == 0)
        supervise(command, listener, notices);
    close(listener);
    close(notices);
    AWAIT(service->main_pid);
}

void supervisor_stop(void)
{
    if (!supervisor)
        return;
    supervisor_pause(false);
    process_end(supervisor, SIGTERM);
    supervisor = 0;
}

void supervisor_pause(bool is_paused)
{
    kill(supervisor, is_paused ? SIGSTOP : SIGCONT);
}

pid_t supervisor_main_pid(void)
{
    return service->main_pid;
}

int supervisor_starts(void)
{
    return service->starts;
}

pid_t supervisor_spare_pid(void)
{
    int pid = service->main_pid;
    char *children = file_text(formatted("/proc/%d/task/%d/children", pid, pid));
    for (long child; (child = strtol(children, &children, 10));)
        if (strcmp(file_text(formatted("/proc/%ld/comm", child)), "foley-spare\n") == 0)
            return (pid_t)child;
    return 0;
}
