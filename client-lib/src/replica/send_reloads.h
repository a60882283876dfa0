/* Takes reloads to their end. When a clip's successor has loaded, the daemon is told to give the clip its
 * sound, and the model does the same at once.
 *
 * When a successor has failed, the clip's own file has probably been overwritten, and only the daemon still
 * has the old sound. So its samples are copied out of the daemon, one piece at a time, and only then is the
 * game told of the failure. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/batch.h"
#include "protocol/wire/reader.h"

void send_reloads(struct batch *batch);

/* Returns false if no samples are wanted. Otherwise fills in the arguments of a `samples` request. */
bool reloads_want_samples(const struct backlog *backlog, struct excerpt_args *wanted);
/* Takes the reply to such a request for this clip. */
void reloads_take_samples(struct backlog *backlog, uint64_t id, const struct rpc *reply);
