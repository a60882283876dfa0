/* Writes the messages for queues of clips. A daemon takes a clip into a queue only once it has loaded that
 * clip. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/batch.h"

/* Sends the clip that the queue is to start with. Returns whether the daemon has loaded it. */
bool send_queue_prepare(struct batch *batch, struct voice *voice);
/* Starts the queue at the frame that it has reached. */
void send_queue_start(struct batch *batch, struct record *record, const struct voice_args *start);
/* Adds the clips that the daemon is owed to each queue that it has. It ends the queues that cannot go on. */
void send_queues(struct batch *batch);
