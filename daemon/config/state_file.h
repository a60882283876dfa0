/* The saved settings on disk. No file that this version cannot read is ever destroyed. Any thread; these
 * functions wait for the disk. */
#pragma once

#include "daemon/config/state.h"

/* As state_read. A file that is missing is empty. */
bool state_file_read(struct state *state, const char *path, struct mistakes *mistakes, struct fault *fault);

/* Fills a zeroed state with what can be used, and logs a warning for the rest. The file stays as it is, for
 * the operator to mend or for a later foleyd to find again. */
void state_file_load(struct state *state, const char *path);

/* Atomic and durable. A file with a mistake is first renamed to PATH.damaged-N, and one of a later version to
 * PATH.newer-N. */
bool state_file_replace(const char *path, const char *text, struct fault *fault);
