/* File streams, and the queues of fed streams. */
#pragma once

#include "client-lib/src/api/instance.h"

/* Lengthens the queues that are too short for the block of a daemon that has just answered. */
void feeds_fit_daemon(foley *audio);

size_t feed_room(const struct feed *feed);
/* Returns the frames that it took. */
size_t feed_push(struct feed *feed, const void *samples, size_t frames, foley_format format);
/* Where a frame is kept. Lowers `frames` to those that follow it before the queue wraps. */
float *feed_span(struct feed *feed, int64_t frame, int64_t *frames);
