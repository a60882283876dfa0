#include "client-lib/openal/base/names.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool grow(struct names *names)
{
    ALuint capacity = names->capacity ? 2 * names->capacity : 64;
    void **objects = reallocarray(names->objects, capacity, sizeof *objects);
    if (!objects)
        return false;
    memset(objects + names->capacity, 0, (capacity - names->capacity) * sizeof *objects);
    names->objects = objects;
    names->capacity = capacity;
    return true;
}

ALuint names_add(struct names *names, void *object)
{
    if (names->count == names->capacity && !grow(names))
        return 0;
    while (names->objects[names->first_free])
        names->first_free++;
    names->objects[names->first_free] = object;
    names->count++;
    return ++names->first_free;
}

void names_remove(struct names *names, ALuint name)
{
    names->objects[name - 1] = NULL;
    names->count--;
    if (name - 1 < names->first_free)
        names->first_free = name - 1;
}

void names_finish(struct names *names)
{
    free(names->objects);
    *names = (struct names){0};
}
