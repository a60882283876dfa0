/* The new daemon of a handover, as a child process of the old one. The two share a socket for *reports*. On
 * it the new daemon says why it cannot start, or that it needs the old one's sound device. The old daemon
 * closes it when it needs its device or file no longer. Loop thread only. */
#pragma once

#include "daemon/process/inheritance.h"
#include "daemon/process/program.h"

/* A zeroed one means that there is no successor. */
struct successor {
    pid_t pid;
    int report_fd;
    bool awaits_device;
    struct fault failure;
};

/* Fills in the inheritance's descriptor for reports. */
bool successor_start(struct successor *successor, const struct program *program,
                     struct inheritance inheritance, struct fault *fault);
/* Kills the process, and adds what is known of its end to `why`. */
void successor_kill(struct successor *successor, struct fault *why);
/* The process is not reaped, so that systemd or the waiter learns how it ended. */
bool successor_has_ended(const struct successor *successor);
bool successor_awaits_device(struct successor *successor);
/* Tells the successor that the output is all its own. */
void successor_release(struct successor *successor);

/* These two are for the new daemon. */
void successor_report_failure(int report_fd, const struct fault *fault);
void successor_report_busy_device(int report_fd);
