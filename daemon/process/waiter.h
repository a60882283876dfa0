/* Whoever started foleyd must still have a process to wait on and to signal after a handover. So the first
 * daemon does not exit then, but becomes the *waiter*. That passes SIGTERM and SIGINT on to the daemon that
 * is in charge, and ends as the last daemon does. Later daemons do exit, and the waiter adopts their
 * successors, so there is no chain of processes. systemd can follow a new process, and needs no waiter.
 *
 * All the daemons share one end of a socket, the *tether*, and the waiter has the other. So each side sees
 * when the other has gone. Main thread only. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct waiter {
    int fd;          /* The waiter's end of the tether. It is -1 in a process that will not be the waiter. */
    pid_t daemon;    /* The daemon in charge. It is 0 until the first handover is done. */
    int stop_signal; /* The daemon in charge is owed this signal, unless it is 0. */
};

/* Prepares this process to become the waiter. Returns the daemons' end of the tether, or -1 with errno. */
int waiter_prepare(struct waiter *waiter);
/* Says that the first handover is done. From now on, killing this process kills the daemons too. */
void waiter_arm(struct waiter *waiter, pid_t daemon);
/* Executes this program afresh as the waiter, which frees the daemon's memory. SIGTERM and SIGINT must be
 * blocked. */
_Noreturn void waiter_become(const struct waiter *waiter, char **argv);
/* Returns at once, unless this process has just been executed by waiter_become. */
void waiter_main(void);

/* These are for the daemons' end. The first says that the calling daemon is now in charge. The second is for
 * when the other end has closed, and is false if the first daemon died before it had handed over. */
void waiter_announce(int tether);
bool waiter_was_armed(int tether);
