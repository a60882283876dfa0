/* Adds to a batch the things that voices refer to: clips, their limits and curves. It also adds the removal
 * of whatever the model has freed. What does not fit stays in the backlog. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/batch.h"

void send_removals(struct batch *batch);
void send_curves(struct batch *batch);
void send_zones(struct batch *batch);
void send_clip_limits(struct batch *batch);
/* Starts as many loads as may be started. */
void send_clips(struct batch *batch);

/* Sends a clip ahead of its turn, because a voice waits for it. Returns whether the daemon now has it. */
bool send_wanted_clip(struct batch *batch, const struct clip *clip);
