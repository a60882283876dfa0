/* A stand-in for systemd, which cannot run in a test. Like the shipped units, it holds the listening socket,
 * passes it to the daemon, and follows MAINPID. When the main process dies, it kills the service's other
 * processes, waits 20 ms, and starts the daemon again. It makes no cgroup and no sandbox. Test thread. */
#pragma once

#include "tests/support/rig.h"

/* Starts the daemon with `rig.prefix` and these flags. The daemon's log is the rig's. */
void supervisor_start(const char *flags);
/* Ends the service, and waits until all its processes have gone. It is harmless if there is none. */
void supervisor_stop(void);

/* While it is paused, the supervisor notices nothing. */
void supervisor_pause(bool is_paused);

pid_t supervisor_main_pid(void);
/* How often the supervisor has had to start the daemon, including the first time. */
int supervisor_starts(void);
/* Returns the main process's spare, or 0 if it has none. */
pid_t supervisor_spare_pid(void);
