/* The clock for normal use. It renders a block whenever the device wants one, or by CLOCK_MONOTONIC when
 * there is no device. Its time runs on while the output is suspended, and through stalls. Audio thread. */
#pragma once

#include "daemon/engine/pipeline.h"

/* Returns once the engine has been asked to stop and the mix has faded out. */
void real_clock_run(struct pipeline *pipeline);
