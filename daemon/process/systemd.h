/* What foleyd takes from systemd and reports to it. If systemd did not start the daemon, or it was built
 * without libsystemd, these functions do nothing. Loop thread only. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Returns the listening socket that systemd passed to this process, or -1. */
int systemd_socket(void);

/* Sends a line such as "READY=1", "WATCHDOG=1" or "STOPPING=1". */
void systemd_notify(const char *state);

/* Says that another process is now the service's main one. */
void systemd_notify_main_pid(pid_t pid);
/* Whether systemd started this very process, and so will follow the service when it exits. */
bool systemd_follows(void);
/* Makes that true in a spare, which systemd did not start. */
void systemd_expect_to_be_followed(void);

/* Returns how often to send "WATCHDOG=1", or 0 if there is no watchdog. */
uint64_t systemd_watchdog_interval_ms(void);
