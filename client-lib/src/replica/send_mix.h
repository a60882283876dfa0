/* Adds to a batch the changes to the channels, the mix state, the ducking rules, the listener and the
 * effects. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/batch.h"

void send_mix(struct batch *batch);
