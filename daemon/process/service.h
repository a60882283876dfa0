/* The running daemon: its event loop, listening socket, signals and watchdog, and the order in which it
 * starts and ends. Main thread only, which this turns into the loop thread. */
#pragma once

#include "daemon/config/options.h"
#include "daemon/process/program.h"

enum service_end { SERVICE_DONE, SERVICE_FAILED, SERVICE_RESTART };

/* Serves clients until a signal comes, it has been idle for long enough, a restart is approved or the engine
 * fails. It logs any failure. */
enum service_end service_run(const struct options *options, const struct program *program);
