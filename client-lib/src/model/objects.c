/* A handle is a serial number above a slot, so finding it is one index and a stale one finds nothing. */
#include "client-lib/src/api/call.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { SLOT_BITS = 17, SLOTS = 1 << SLOT_BITS, FIRST_CAPACITY = 256 };

/* Every connection of the process draws from this one count, so a handle that is given to the wrong
 * connection is stale there. It starts where ids pass 32 bits, so that all of them take the same room on the
 * wire. */
static _Atomic uint64_t last_serial = UINT32_MAX >> SLOT_BITS;

static bool grow(struct handles *handles)
{
    uint32_t capacity = handles->capacity ? 2 * handles->capacity : FIRST_CAPACITY;
    struct object **slots =
        capacity <= SLOTS ? realloc(handles->slots, capacity * sizeof(struct object *)) : NULL;
    handles->slots = slots ? slots : handles->slots;
    uint32_t *stack = slots ? realloc(handles->free, capacity * sizeof *stack) : NULL;
    if (!stack)
        return false;
    handles->free = stack;
    for (uint32_t slot = capacity; slot-- > handles->capacity;) {
        slots[slot] = NULL;
        stack[handles->free_count++] = slot;
    }
    handles->capacity = capacity;
    return true;
}

uint64_t handles_add(struct handles *handles, struct object *object, enum object_type type)
{
    if (!handles->free_count && !grow(handles))
        return 0;
    uint32_t slot = handles->free[--handles->free_count];
    *object = (struct object){++last_serial << SLOT_BITS | slot, type};
    handles->slots[slot] = object;
    return object->id;
}

void handles_remove(struct handles *handles, const struct object *object)
{
    uint32_t slot = object->id % SLOTS;
    handles->slots[slot] = NULL;
    handles->free[handles->free_count++] = slot;
}

void *handles_find(const struct handles *handles, uint64_t id, enum object_type type)
{
    struct object *object = id % SLOTS < handles->capacity ? handles->slots[id % SLOTS] : NULL;
    return object && object->id == id && object->type == type ? object : NULL;
}

void handles_finish(struct handles *handles)
{
    free(handles->slots);
    free(handles->free);
}
