/* The daemon as a process: its loop, its socket, its signals and its watchdog. Main thread. */
#pragma once

#include "daemon/config/options.h"

enum service_end { SERVICE_DONE, SERVICE_FAILED, SERVICE_RESTART };

/* Serves until it is told to stop or to restart. It has logged any failure. */
enum service_end service_run(const struct options *options);
