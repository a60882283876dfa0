/* The output to a WAV file. The audio thread puts blocks in a ring, and a thread of this output writes them
 * to the disk. Each function has the same contract and thread as its counterpart in output.h. */
#pragma once

#include "daemon/output/types.h"

struct file_output *file_output_open(const struct output_config *config, struct fault *fault);
void file_output_close(struct file_output *file);
void file_output_status(struct file_output *file, struct output_status *status);

void file_output_write(struct file_output *file, const float *samples, int frames);
void file_output_skip(struct file_output *file, int64_t frames);
void file_output_wait_for_room(struct file_output *file);
void file_output_wait_until_written(struct file_output *file);
