/* Finds functions, constants and extensions by their names. Any thread may call, without the lock. */
#pragma once

#include <stdbool.h>

/* Says whether a list of words with spaces between them has `name`, in any case. */
bool lookup_extension(const char *list, const char *name);
