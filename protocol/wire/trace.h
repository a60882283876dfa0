/* FOLEY_DEBUG=1: each message, decoded, as a line on standard error. Any thread but the audio thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool trace_wanted(void);

/* Prints each whole message among the bytes. `direction` is "<-" or "->". */
void trace_messages(const char *who, const char *direction, const char *bytes, size_t size);
