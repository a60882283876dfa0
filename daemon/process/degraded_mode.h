/* Keeps an error in the configuration from making systemd start the daemon over and over. While a connection
 * waits on its socket, systemd starts the daemon again as soon as it exits. So the daemon keeps running
 * instead, plays nothing, and refuses each client with a message that names the error. Main thread only. */
#pragma once

#include "daemon/config/options.h"

/* Returns false at once unless a client is waiting on systemd's socket. Otherwise it reads the options again
 * for each client that comes. It returns true when they are valid, and leaves that client waiting to be
 * accepted. */
bool degraded_mode_run(struct options *options, int argc, char **argv);
