/* A context's thread. It gives libfoley the changes that the game has made, keeps the streams topped up and
 * takes the daemon's news. It sleeps while there is none of that to do. */
#pragma once

#include "client-lib/openal/records/context.h"

/* Opens the context's connection and starts its thread. Without the library's lock. */
bool sender_start(struct context *context);
/* Ends the thread and closes the connection. Without the library's lock. */
void sender_stop(struct context *context);
/* For a child of fork, which has no such thread: closes the descriptors that it has inherited. */
void sender_abandon(struct context *context);

/* Starts or ends a time in which changes are held back, so that they are heard together. Under the library's
 * lock. */
void sender_set_deferring(struct context *context, bool is_deferring);

/* Does one round of the thread's work. Unless `sends_changes` is true, it leaves the game's changes for a
 * later round, because the game may be in the middle of a frame. Under the library's lock. */
void sender_take_turn(struct context *context, bool sends_changes);
