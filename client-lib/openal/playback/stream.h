/* Plays a source's queue of buffers as a live stream. The samples are pushed well before they are played, and
 * the source's cursor follows the stream's position. Under the library's lock. */
#pragma once

#include "client-lib/openal/records/source.h"

/* Starts the stream, which is still empty. Returns the handle 0 on failure. */
foley_voice stream_start(struct context *context, struct source *source, foley_sound *sound);

/* The source must have a live voice for the rest. */

/* Pushes as much of the queue as the stream has room for. */
void stream_top_up(struct context *context, struct source *source);

/* Moves the cursor on, now that the stream has played `played` frames. Returns false if it has run dry. */
bool stream_follow(struct source *source, int64_t played);

/* Returns the seconds by which the cursor is ahead of the daemon. */
double stream_lead_s(const struct source *source);

/* Says whether the stream has been given frames from beyond the end of a looping queue. */
bool stream_has_wrapped(const struct source *source);

/* Returns the seconds within which the stream should be followed and topped up again. */
double stream_turn_s(const struct source *source);
