/* Shares out connections and descriptors, so that no client can take them all from the others. Loop thread.
 *
 * Some descriptors are kept for the daemon itself and for foleyctl. Of the rest, connections and file streams
 * hold theirs for as long as they like, so they may not take the last few. Those are left for clips, which
 * give theirs back once they have loaded. So a load that waits for a descriptor will get one. */
#pragma once

#include "daemon/session/client.h"

/* Whether there is room for one more ordinary client. */
bool room_for_client(const struct hub *hub, struct fault *fault);

/* A client may have only as many file streams as it leaves descriptors for others. */
bool room_for_stream(const struct client *client, struct fault *fault);

/* How many descriptors it may bring with its next read. */
int room_for_descriptors(const struct client *client);

/* For when a client waits for descriptors. Expels those that sit on some without sending the messages for
 * them. Returns whether any load is under way, and so may free more. */
bool room_reclaim(const struct client *waiting);
