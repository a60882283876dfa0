/* Writes as much of the backlog as fits into one batch. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/backlog.h"

/* `out` must be empty, and stays so if there is nothing to send. While the backlog is not due, the game is in
 * the middle of a frame, and only loads and the samples of fed streams are sent. Returns whether the batch
 * was full, so that there may be more to send at once. */
bool flush(struct backlog *backlog, struct connection *connection, int level, double clock_shift_s);
