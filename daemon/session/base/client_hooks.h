/* The calls that the parts of a client (its outbox, loads, voices and so on) make to the client that owns
 * them. They are callbacks so that no part has to include client.h. Loop thread only. */
#pragma once

#include "protocol/base/fault.h"

struct client_hooks {
    void *client;

    /* Asks for a call of client_work soon, because there is something to send or more can be read. */
    void (*request_service)(void *client);

    /* Has the connection closed. The client is sent the fault first, unless that is NULL. */
    void (*expel)(void *client, const struct fault *fault);

    /* Another thread has finished with something of the client's. If the connection has closed, this may free
     * the client with all its parts, so the caller must touch none of them afterwards. */
    void (*work_returned)(void *client);
};
