/* Reads and replaces the state file on disk. A file that this version cannot fully read is never destroyed.
 * Any thread may call these functions, but they wait for the disk. */
#pragma once

#include "daemon/config/state.h"

/* Works like state_read. A missing file counts as one with no settings. */
bool state_file_read(struct state *state, const char *path, struct config_errors *errors,
                     struct fault *fault);

/* Fills a zeroed state with whatever can be used, and logs a warning for the rest. The file is left as it is,
 * for the operator to mend or for a later foleyd to find again. */
void state_file_load(struct state *state, const char *path);

/* Replaces the file atomically and durably, and makes its folder if need be. An old file that has errors is
 * first renamed to PATH.damaged-N, and one of a later version to PATH.newer-N. */
bool state_file_replace(const char *path, const char *text, struct fault *fault);
