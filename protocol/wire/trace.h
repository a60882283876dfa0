/* Prints each message as one readable line on standard error, for FOLEY_DEBUG=1. Printing may block, so any
 * thread but the audio thread may call these functions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool trace_wanted(void);

/* Prints each whole message among the bytes. `direction` is "<-" or "->". */
void trace_messages(const char *who, const char *direction, const char *bytes, size_t size);
