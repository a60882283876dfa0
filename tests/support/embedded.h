/* Runs the daemon inside the test's own thread, on the manual clock, so that a seed decides everything. */
#pragma once

#include "daemon/control/server.h"
#include "tests/support/embedded_view.h"

/* These run the server with no socket. The test opens clients itself, and gives them their bytes. */
void embedded_open_server(int voices);
struct client *embedded_open_client(void);
/* Runs the tasks and the audio thread's work, and collects the results. */
void embedded_work(void);
void embedded_close_server(void);

/* Returns NULL while the daemon is down. */
struct server *embedded_server(void);
const struct options *embedded_options(void);
