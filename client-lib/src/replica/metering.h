/* Tells the daemon which meters the game reads, and puts its readings into the model. Under the library's
 * lock. */
#pragma once

#include "client-lib/src/replica/batch.h"
#include "protocol/wire/unpack.h"

/* Adds nothing for a daemon of level 1, which has no meters. */
void metering_send(struct batch *batch);
void metering_take_reading(struct meters *meters, const msgpack_object *map, double clock_shift_s);
