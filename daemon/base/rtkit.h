/* Asks RTKit for real-time priority. RTKit is the service on the system's D-Bus that grants it to the
 * programs of a desktop user. A call waits for its answer, so only the keeper in realtime.c makes one. */
#pragma once

#include "protocol/base/fault.h"

#include <sys/types.h>

/* Gets this priority for a thread of this process, or the highest that RTKit gives if that is lower. As RTKit
 * demands, it first lowers the process's RLIMIT_RTTIME for good, and it puts the soft limit at half of the
 * hard one. So SIGXCPU must have a handler. */
bool rtkit_make_realtime(pid_t thread, int priority, struct fault *fault);
