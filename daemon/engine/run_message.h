/* Runs one message from the loop thread: a batch of commands, or a request for the status. Audio thread. */
#pragma once

#include "daemon/engine/pipeline.h"

/* It does nothing for JOB_ADVANCE, which the manual clock runs itself. */
void run_message(struct pipeline *pipeline, struct engine_message *message);
