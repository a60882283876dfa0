#include "daemon/process/degraded_mode.h"

#include "daemon/config/check.h"
#include "daemon/config/option_parser.h"
#include "daemon/process/systemd.h"
#include "daemon/transport/connection.h"
#include "daemon/transport/endpoint.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static bool await_client(int listener, int timeout_ms)
{
    return poll(&(struct pollfd){listener, POLLIN, 0}, 1, timeout_ms) > 0;
}

static void announce(const struct fault *refusal)
{
    char status[FAULT_MESSAGE_BYTES + 32];
    snprintf(status, sizeof status, "READY=1\nSTATUS=%s", refusal->message);
    systemd_notify(status);
    log_line("%s", refusal->message);
}

static void refuse_client(int listener, gid_t group, const struct fault *refusal)
{
    int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0)
        return;
    struct credentials peer;
    struct fault denial;
    connection_refuse(fd, endpoint_admit(fd, group, &peer, &denial) ? refusal : &denial);
}

bool degraded_mode_run(struct options *options, int argc, char **argv)
{
    int listener = systemd_socket();
    if (listener < 0 || !await_client(listener, 0))
        return false;
    int watchdog_ms = (int)systemd_watchdog_interval_ms();
    struct fault announced = {0}, refusal;
    for (;; systemd_notify("WATCHDOG=1")) {
        if (!await_client(listener, watchdog_ms ? watchdog_ms : -1))
            continue;
        struct config_errors errors = {0};
        options_init(options);
        options_parse(options, argc, argv, &errors);
        check_output(options, &errors);
        if (!errors.count)
            break;
        fault_set(&refusal, FAULT_STATE, "foleyd cannot start until this is mended: %s",
                  errors.first.message);
        if (strcmp(refusal.message, announced.message) != 0)
            announce(&refusal);
        announced = refusal;
        refuse_client(listener, options->group, &refusal);
    }
    systemd_notify("STATUS=");
    return true;
}
