/* The system's own OpenAL, which serves capture and loopback devices. It is loaded when a game first asks
 * for one of those. Any thread may call, without the library's lock. */
#pragma once

#include "client-lib/openal/base/functions.h"

/* A function that the system's OpenAL lacks is NULL. */
struct system_openal {
#define POINTER(type, name, count, ...) type (*name)(__VA_ARGS__);
    ALL_FUNCTIONS(POINTER, POINTER)
#undef POINTER
};

/* Loads it the first time. Returns NULL if there is none. */
const struct system_openal *system_openal_load(void);

/* Returns NULL unless it has been loaded. Until then, no device or context can be one of its own. */
const struct system_openal *system_openal(void);
