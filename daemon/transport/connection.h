/* The clients' sockets on the libuv loop. A connection reads its socket into its client while that client
 * wants input, and writes the client's outbox. Loop thread only. */
#pragma once

#include "daemon/control/server.h"

#include <uv.h>

struct connections;

/* Returns NULL if memory has run out. Members of `group` may connect, as well as the operator. */
struct connections *connections_open(uv_loop_t *loop, struct server *server, gid_t group);
/* Writes what it can of each outbox, and closes every connection. The loop must run once more afterwards, to
 * free their handles. */
void connections_close(struct connections *connections);

/* Takes a socket that has just been accepted. A peer that cannot be served is told why. */
void connections_add(struct connections *connections, int fd);

/* Serves every client that has asked for it, until none is left. Call this after anything that may have given
 * a client something to send, such as server_collect. */
void connections_serve(struct connections *connections);

/* Sends the fault to a peer that has no client, and closes its socket. */
void connection_refuse(int fd, const struct fault *fault);
