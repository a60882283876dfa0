/* Connections that the daemon takes for those of another process, so that they have an account of their own.
 * Test thread. */
#pragma once

#include "client-lib/foleyctl/session.h"

/* Acts as session_open does, but a child process makes the connection. */
bool session_open_from_another_process(struct session *session, const char *name);
