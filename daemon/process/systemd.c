#include "daemon/process/systemd.h"

#ifdef HAVE_SYSTEMD

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

int systemd_socket(void)
{
    int count = sd_listen_fds(0);
    for (int fd = SD_LISTEN_FDS_START; fd < SD_LISTEN_FDS_START + count; fd++)
        if (sd_is_socket_unix(fd, SOCK_STREAM, 1, NULL, 0) > 0)
            return fd;
    return -1;
}

void systemd_notify(const char *state)
{
    sd_notify(0, state);
}

void systemd_notify_main_pid(pid_t pid)
{
    sd_notifyf(0, "MAINPID=%d", (int)pid);
}

/* A container may be given systemd's socket too, but it ends with its first process. */
bool systemd_follows(void)
{
    const char *started = getenv("SYSTEMD_EXEC_PID");
    return getenv("NOTIFY_SOCKET") && started && strtol(started, NULL, 10) == getpid() && getpid() != 1;
}

void systemd_expect_to_be_followed(void)
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", (int)getpid());
    setenv("SYSTEMD_EXEC_PID", pid, true);
}

uint64_t systemd_watchdog_interval_ms(void)
{
    uint64_t timeout_us;
    if (sd_watchdog_enabled(0, &timeout_us) <= 0)
        return 0;
    uint64_t half_ms = timeout_us / 2000;
    return half_ms ? half_ms : 1;
}

#else

int systemd_socket(void)
{
    return -1;
}

void systemd_notify(const char *state)
{
    (void)state;
}

void systemd_notify_main_pid(pid_t pid)
{
    (void)pid;
}

bool systemd_follows(void)
{
    return false;
}

void systemd_expect_to_be_followed(void)
{
}

uint64_t systemd_watchdog_interval_ms(void)
{
    return 0;
}

#endif
