/* Decides on which loopback device a client's voices play. A client has a device of its own while it needs
 * one. Once OWN_LOOPBACKS are taken, the quietest clients play on the devices of the shared submix. Audio
 * thread. */
#pragma once

#include "daemon/mixer/loopback_stock.h"
#include "daemon/mixer/submix.h"

/* Returns the device that the submix's voices belong on, or NULL while none in this mode is ready. */
struct loopback *placement_home(struct submixes *submixes, struct loopback_stock *stock,
                                struct submix *submix, int mode);
/* Returns a device on which a new voice can start while its home is being opened, so that it is not late.
 * That device has another mode or, as a last resort, belongs to another client. */
struct loopback *placement_stand_in(struct submixes *submixes, struct loopback_stock *stock,
                                    struct submix *submix, int mode);

/* Lets the loudest client that shares have a device of its own, if one is free. Otherwise a much quieter
 * client has to give up its own. It reads every voice, so call it only a few times a second. */
void placement_rebalance(struct submixes *submixes, int64_t now);
