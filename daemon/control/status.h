/* The replies to `status` and `voices`. A client that is not the operator sees only itself. Loop thread. */
#pragma once

#include "daemon/session/client.h"

void status_pack(struct buffer *out, const struct client *asker, const struct job *job);
void status_pack_voices(struct buffer *out, const struct client *asker, const struct job *job);
