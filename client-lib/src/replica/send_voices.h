/* Adds voices to a batch: the whole of one that the daemon does not have yet, and otherwise what has changed.
 * What does not fit, or must wait for its sound, stays in the backlog. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/batch.h"

void send_voices(struct batch *batch);
/* Sends the crossfades that wait for their new voice, once the daemon is up to date with both voices. */
void send_crossfades(struct batch *batch);
