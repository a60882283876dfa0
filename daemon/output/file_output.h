/* The file output: a ring, and a thread that empties it into a WAV file. Each function has the contract and
 * the thread of its namesake in output.h. */
#pragma once

#include "daemon/output/output.h"

struct recorder *recorder_open(const struct output_config *config, struct fault *fault);
void recorder_close(struct recorder *recorder);
void recorder_status(struct recorder *recorder, struct output_status *status);

void recorder_write(struct recorder *recorder, const float *samples, int frames);
void recorder_skip(struct recorder *recorder, int64_t frames);
void recorder_wait_for_room(struct recorder *recorder);
void recorder_wait_until_written(struct recorder *recorder);
