/* Adds fed streams and their samples to a batch. The samples go through a shared ring where that is possible,
 * and otherwise in `feed` messages. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/batch.h"

/* Adds the message that starts the stream, whose properties are `args`. */
void send_fed_stream(struct batch *batch, struct record *record, const struct voice_args *args);

/* Tells the daemon of the samples that it would not otherwise find, and of the streams that are complete. */
void send_feeds(struct batch *batch);
