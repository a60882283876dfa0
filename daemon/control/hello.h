/* Handles `hello`, the first message on a connection. It opens the client's session, and replies with the
 * daemon's format, clock and limits. Loop thread only. */
#pragma once

#include "daemon/config/settings.h"
#include "daemon/control/mix_clock.h"

bool hello_handle(const struct session_services *services, const struct settings *settings,
                  const struct mix_clock *clock, struct client *client, struct request *request);
