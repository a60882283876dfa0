/* The saved settings on disk. No file that this version cannot read is ever destroyed. Any thread; both
 * functions wait for the disk. */
#pragma once

#include "daemon/server/state.h"

/* Fills a zeroed state, or leaves it empty and says why in `warning`. A damaged file is renamed to
 * PATH.damaged-N. One of a later version stays, so that the later foleyd finds it again. */
void state_file_load(struct state *state, const char *path, struct fault *warning);

/* Atomic and durable. A file of a later version is first renamed to PATH.newer-N. */
bool state_file_replace(const char *path, const char *text, struct fault *fault);
