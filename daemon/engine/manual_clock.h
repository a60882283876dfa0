/* A clock that moves only when a client sends `advance`, for tests and for rendering to a file. It has no
 * deadline to keep, so it may wait for the disk. Audio thread, or the loop thread while there is none. */
#pragma once

#include "daemon/engine/pipeline.h"

/* Runs the messages that have arrived, and sends back all that there is to report. */
void manual_clock_run_pending(struct pipeline *pipeline);
/* Does that whenever a message arrives, until the engine is asked to stop. */
void manual_clock_run(struct pipeline *pipeline);
