/* Keeps a mistake in the configuration from making systemd loop. While a connection waits on its socket,
 * systemd starts the daemon again as soon as it exits. So the daemon stays instead, and turns each client
 * away with the mistake. Main thread. */
#pragma once

#include "daemon/config/options.h"

/* Returns false at once unless a client waits on systemd's socket. Otherwise it reads the options again for
 * each client that comes, and returns when they are good, with that client still waiting. */
bool standby_until_mended(struct options *options, int argc, char **argv);
