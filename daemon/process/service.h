/* The running daemon: its event loop, listening socket, signals and watchdog, and the order in which it
 * starts and ends. Main thread only, which this turns into the loop thread. */
#pragma once

#include "daemon/config/options.h"
#include "daemon/process/inheritance.h"
#include "daemon/process/program.h"
#include "daemon/process/waiter.h"

/* Serves clients until a signal comes, it has been idle for long enough, it has handed over or the engine
 * fails. It logs any failure, and then returns false. If `waiter` has a daemon afterwards, the caller must
 * become the waiter. */
bool service_run(const struct options *options, const struct program *program,
                 const struct inheritance *inheritance, struct waiter *waiter);
