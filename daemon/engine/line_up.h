/* Lines up the two daemons of a handover at a sound device, so that each moment of the mix is heard from both
 * at once. Each daemon has a delay, from a frame's time on the mix clock until that frame is heard. The new
 * daemon is still silent, so it lengthens or shortens its silence until its delay equals the old one's. Audio
 * thread. */
#pragma once

#include "daemon/engine/pipeline.h"

/* This starts zeroed. */
struct line_up {
    double tried_s;  /* The new daemon has been lining up for this long. */
    double steady_s; /* For this long, there has been nothing to correct. */
    double grace_s;  /* If this daemon's device has stopped, it is given up after this much longer. */
};

/* Call this between rendering a block and writing it. `time_s` is when that block begins on the mix clock. */
void line_up_step(struct line_up *line_up, struct pipeline *pipeline, double time_s);
