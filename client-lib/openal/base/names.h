/* A table that gives objects their OpenAL names, which are small numbers from 1 up. Like OpenAL Soft, it
 * gives out the lowest name that is free. Under the library's lock. */
#pragma once

#include "client-lib/openal/base/openal.h"

#include <stddef.h>

/* All zero is an empty table. */
struct names {
    void **objects; /* the object of name N is at N - 1 */
    ALuint capacity, count;
    ALuint first_free; /* no index below this one is free */
};

/* Returns the object's new name, or 0 if memory has run out. */
ALuint names_add(struct names *names, void *object);
void names_remove(struct names *names, ALuint name);
/* Frees the table, but not its objects. */
void names_finish(struct names *names);

/* Returns NULL for 0, and for any other name that is not in use. */
static inline void *names_find(const struct names *names, ALuint name)
{
    return name - 1 < names->capacity ? names->objects[name - 1] : NULL;
}
