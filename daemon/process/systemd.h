/* What foleyd says to systemd and takes from it. Without systemd, or built without libsystemd, each of these
 * does nothing. Loop thread. */
#pragma once

#include <stdint.h>

/* The listening socket that was passed to this process, or -1. It stays open across an exec of this program,
 * and is found again afterwards. */
int systemd_socket(void);

/* Sends a line such as "READY=1", "WATCHDOG=1" or "STOPPING=1". */
void systemd_notify(const char *state);

/* How often the watchdog should be fed, or 0 when there is none. */
uint64_t systemd_watchdog_interval_ms(void);
