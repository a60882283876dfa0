/* Finds a daemon for "foleyctl run", and starts one if there is none. Such a daemon exits when it has no
 * client, unless some process has a shared lock on its hold file. The command and its children inherit that
 * lock, so the daemon waits for a game that is slow to start or has closed its device. Main thread only. */
#pragma once

#include "protocol/base/fault.h"

#include <limits.h>

/* `given` is the path that the user named, or "". On success a daemon is listening at `socket`, which is an
 * absolute path, and stays there for as long as this process lives. */
bool on_demand_daemon(const char *given, char *foleyd, char socket[PATH_MAX], struct fault *fault);
