/* The methods that the audio thread must answer: status, voices and advance. It is asked one at a time, and
 * the client that asked is not read meanwhile. Loop thread. */
#pragma once

#include "daemon/control/server.h"

/* Sends the next, if none is on its way and it need not wait for loads. */
void jobs_start(struct hub *hub);
void jobs_returned(struct hub *hub);
