/* The side of a spare (spare.h) that waits for the daemon to die. It sleeps on the daemon's lifeline, which
 * the kernel breaks before it frees the daemon's memory, and so before systemd hears of the death. That
 * leaves the spare time to tell systemd that it is the service's main process now. If it is late, systemd
 * stops it and starts a daemon afresh. Main thread only. */
#pragma once

#include "daemon/config/options.h"
#include "daemon/process/inheritance.h"

/* Its value is the descriptors of the lifeline's page and of the listening socket. */
#define VIGIL_VARIABLE "FOLEY_SPARE"

/* If this process is a spare, this adds the listening socket to its inheritance. Call it before the
 * environment is saved. Until the daemon dies, a spare logs nothing. */
void vigil_begin(struct inheritance *inheritance);
/* Whether this process can have a spare, or be one. */
bool vigil_suits(const struct options *options, const struct inheritance *inheritance);
/* In a spare, this starts a thread that calls `notify` when the daemon has died. */
bool vigil_watch(void (*notify)(void *owner), void *owner, struct fault *fault);
/* Whether this process is a spare whose daemon is not yet known to have died. */
bool vigil_goes_on(void);
/* Ends that thread, if there is one, and gives the process its own name again. */
void vigil_end(void);
