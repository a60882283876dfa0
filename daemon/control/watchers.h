/* Clients that watch the others: `monitor` and `record`. One that reads too slowly misses things, and is told
 * how many. Loop thread. */
#pragma once

#include "daemon/session/voices.h"

/* A voice has started, or with a reason has ended. */
void watchers_tell(const struct held_voice *held, const enum end_reason *reason, const char *cause);

/* Passes on what the audio thread has tapped of the mix. */
void watchers_send_mix(struct hub *hub);
