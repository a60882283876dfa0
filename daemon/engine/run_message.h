/* Acts on one message from the loop thread, in the ways that both clocks share. Audio thread. */
#pragma once

#include "daemon/engine/pipeline.h"

/* Hands a batch to the scene. */
void run_message_queue_batch(struct pipeline *pipeline, struct engine_message *message);

/* Returns whether the client that asked for a job has commands from before it that have not been run. */
bool run_message_job_must_wait(struct pipeline *pipeline, const struct job *job);
/* Fills in a job's answer, and has it sent back. The manual clock must have done a JOB_ADVANCE already. */
void run_message_answer_job(struct pipeline *pipeline, struct engine_message *message);
