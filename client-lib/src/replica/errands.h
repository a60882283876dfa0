/* Errands are the requests that the library makes of a daemon on its own account, beside the batches. At most
 * one of each kind is unanswered. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/backlog.h"
#include "client-lib/src/replica/send_devices.h"

/* The ids of requests. The library's waits count up from the last. */
enum { REQUEST_HELLO = 1, REQUEST_PING, REQUEST_SAMPLES, REQUEST_CANCELLED, FIRST_ASKED_REQUEST };

/* All zero is right for a new daemon. */
struct errands {
    struct excerpt_args samples; /* nothing is present unless they have been asked for */
    size_t cancelled_loads;      /* a `sync` will say when the daemon has finished with so many */
    struct devices_told devices;
};

/* Adds the requests that are due to an outbox. Call it only when the backlog's last batch has been written.
 */
void errands_send(struct errands *errands, const struct backlog *backlog, struct buffer *out);
/* Does nothing for a reply that is not to an errand. */
void errands_take_reply(struct errands *errands, struct backlog *backlog, const struct rpc *reply);
