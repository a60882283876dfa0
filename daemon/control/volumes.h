/* The methods that set, step, list and forget the operator's volumes. Loop thread. */
#pragma once

#include "daemon/control/server.h"

/* A client's volume, or with NULL the master's; 0 while it is muted. */
float operator_gain(const struct hub *hub, const char *client);
