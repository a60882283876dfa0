/* Prints each message as one readable line on standard error, for FOLEY_DEBUG=1. Printing may block, so any
 * thread but the audio thread may call these functions. */
#pragma once

#include "protocol/wire/moves.h"

bool trace_wanted(void);

/* Prints each whole message among the bytes. `direction` is "<-" or "->". */
void trace_messages(const char *who, const char *direction, const char *bytes, size_t size);

/* These print what passes through shared memory, as the messages that it stands for. */
void trace_event(const char *who, const char *direction, enum event event, const struct table *table,
                 const void *args);
void trace_motions(const char *who, const char *direction, const struct motion *rows, size_t count);
