/* The one way to a restart. The program is checked first, so that a mistake in its configuration leaves the
 * sound playing. Loop thread. */
#pragma once

#include "daemon/control/server.h"

/* For the daemon's own reasons; the caller logs which. A bad line in the saved settings does not hold this
 * up, since the daemon can start in spite of one and nobody is there to be told. */
void restart_unasked(struct hub *hub);
