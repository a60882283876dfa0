/* Keeps time for the voices while there is no daemon, so that the game sees them move on and end as if they
 * were being played. Times are on the game's clock. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"

/* Ends the voices whose time has come, and drains the fed streams. The outage began at `outage_start_s`. */
void outage_pass_time(struct voices *voices, double outage_start_s);
/* Brings one fed stream up to the present, before the game reads its position or adds to it. It does nothing
 * for any other voice, or while there is a daemon. */
void outage_drain_feed(const struct voices *voices, struct voice *voice, double outage_start_s);
