/* Takes in the daemon's replies and events. Nothing in them is trusted. */
#pragma once

#include "client-lib/src/api/instance.h"

enum { REQUEST_HELLO = 1, REQUEST_PING, FIRST_WAIT_REQUEST };

/* Returns false, with the link's problem set, when the connection is of no more use. */
bool inbox_handle(foley *audio, const struct rpc *rpc);
