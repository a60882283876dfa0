/* Keeps the game's menu of devices in step with one daemon. Under the library's lock. */
#pragma once

#include "client-lib/src/model/model.h"
#include "protocol/wire/reader.h"

/* What the daemon has been told. All zero is right for a new daemon. */
struct devices_told {
    unsigned listings;
    bool has_choice; /* it has been sent the choice that the game made with an earlier daemon, if there is one
                      */
};

/* Adds the notifications that are due to an outbox. */
void send_devices(struct devices_told *told, struct model *model, struct buffer *out);
/* Takes a `devices` event. */
void take_devices(struct model *model, const msgpack_object *map);
