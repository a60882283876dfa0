/* What foleyd takes from systemd and reports to it. If systemd did not start the daemon, or it was built
 * without libsystemd, these functions do nothing. Loop thread only. */
#pragma once

#include <stdint.h>

/* Returns the listening socket that systemd passed to this process, or -1. The socket stays open when the
 * daemon executes itself, and the new program finds it again. */
int systemd_socket(void);

/* Sends a line such as "READY=1", "WATCHDOG=1" or "STOPPING=1". */
void systemd_notify(const char *state);

/* Returns how often to send "WATCHDOG=1", or 0 if there is no watchdog. */
uint64_t systemd_watchdog_interval_ms(void);
