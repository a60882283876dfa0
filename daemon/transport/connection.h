/* A client's socket on the libuv loop. Loop thread. */
#pragma once

#include "daemon/session/client.h"

#include <uv.h>

/* Takes the descriptor. A peer that cannot be served is told why before it is closed. */
void connection_open(uv_loop_t *loop, struct hub *hub, int fd);
/* Both tell the peer why, and close the descriptor. The second also logs it. */
void connection_close_with(int fd, const struct fault *fault);
void connection_refuse(struct hub *hub, int fd, const struct fault *fault);

/* Serves every client that the hub has stirred. */
void connection_serve_stirred(struct hub *hub);
void connection_close_all(struct hub *hub);
