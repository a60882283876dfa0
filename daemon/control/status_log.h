/* Logs changes in the state of the audio thread and the output. Those threads may not log for themselves,
 * because a write can block. Loop thread only. */
#pragma once

#include "daemon/engine/engine.h"

struct status_log;

/* Returns NULL if memory has run out. `voice_cap` is the value of --voices. */
struct status_log *status_log_open(int voice_cap);
void status_log_free(struct status_log *log);

/* Each of these logs what has changed since its last call. */
void status_log_gauges(struct status_log *log, const struct gauges *gauges);
void status_log_output(struct status_log *log, const struct output_status *status);
