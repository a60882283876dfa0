/* "foleyctl run" saves each variable that it changes, so that foleyd can have the user's own environment
 * back. The variable X is saved as FOLEY_SAVED_X, whose value is "X=" and the old value, or is empty if X was
 * not set. Call these functions only while the process has one thread. */
#pragma once

#include <stdbool.h>

#define SAVED_PREFIX "FOLEY_SAVED_"

/* Saves the variable and then sets it. Returns false if memory has run out. */
bool saved_environment_set(const char *name, const char *value);

/* Puts back every variable that was saved, and returns whether there was one. */
bool saved_environment_restore(void);
