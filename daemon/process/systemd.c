#include "daemon/process/systemd.h"

#ifdef HAVE_SYSTEMD

#include <fcntl.h>
#include <stddef.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>

/* No call here unsets systemd's environment variables. A restart keeps the process id, so they are still true
 * for the new program. */

int systemd_socket(void)
{
    /* sd_listen_fds marks each descriptor close-on-exec. That is undone here, because after a restart it
     * would fail if one of them had gone. */
    int count = sd_listen_fds(0);
    for (int fd = SD_LISTEN_FDS_START; fd < SD_LISTEN_FDS_START + count; fd++)
        fcntl(fd, F_SETFD, 0);
    for (int fd = SD_LISTEN_FDS_START; fd < SD_LISTEN_FDS_START + count; fd++)
        if (sd_is_socket_unix(fd, SOCK_STREAM, 1, NULL, 0) > 0)
            return fd;
    return -1;
}

void systemd_notify(const char *state)
{
    sd_notify(0, state);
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

uint64_t systemd_watchdog_interval_ms(void)
{
    return 0;
}

#endif
