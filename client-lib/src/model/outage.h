/* What becomes of the game's sound state while there is no daemon, and when one comes. */
#pragma once

#include "client-lib/src/api/instance.h"

/* The daemon has gone, or is not there. It was last known to be playing at `since_s`, on the game's clock. */
void outage_begin(foley *audio, double since_s, bool died);

/* Ends the voices whose time has come, and drains fed streams. */
void outage_pass_time(foley *audio);

/* Puts what was audible at the front of what is to be sent. */
void outage_end(foley *audio);
