/* Keeps time for the voices while there is no daemon, so that the game sees them move on and end as if they
 * were being played. Times are on the game's clock. Under the library's lock. */
#pragma once

#include "client-lib/src/model/voice.h"

/* Ends the voices whose time has come, and drains the fed streams. The outage began at `outage_start_s`. */
void outage_pass_time(struct voices *voices, double outage_start_s);
