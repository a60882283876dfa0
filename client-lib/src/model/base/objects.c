#include "client-lib/src/model/base/objects.h"

#include "client-lib/src/model/base/arguments.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

/* Every connection of the process draws from this one count, so a handle that is given to the wrong
 * connection is stale there. It starts where ids pass 32 bits, so that every id takes the same number of
 * bytes on the wire. */
static _Atomic uint64_t last_serial = UINT32_MAX >> OBJECT_SLOT_BITS;

void objects_finish(struct objects *objects)
{
    free(objects->slots);
    free(objects->free_slots);
}

void objects_add_observer(struct objects *objects, struct observer *observer)
{
    observer->next = objects->observers;
    objects->observers = observer;
}

void objects_remove_observer(struct objects *objects, const struct observer *observer)
{
    struct observer **place = &objects->observers;
    while (*place != observer)
        place = &(*place)->next;
    *place = observer->next;
}

static bool grow(struct objects *objects)
{
    uint32_t capacity = objects->capacity ? 2 * objects->capacity : FIRST_CAPACITY;
    struct object **slots =
        capacity <= OBJECT_SLOTS ? realloc(objects->slots, capacity * sizeof(struct object *)) : NULL;
    if (!slots)
        return false;
    objects->slots = slots;
    uint32_t *stack = realloc(objects->free_slots, capacity * sizeof *stack);
    if (!stack)
        return false;
    objects->free_slots = stack;
    for (uint32_t slot = capacity; slot-- > objects->capacity;) {
        slots[slot] = NULL;
        stack[objects->free_count++] = slot;
    }
    objects->capacity = capacity;
    return true;
}

/* Tells the observers that come before `end`. */
static void remove_object(struct objects *objects, const struct object *object, const struct observer *end)
{
    for (struct observer *observer = objects->observers; observer != end; observer = observer->next)
        observer->removed(observer, object);
    objects->slots[object_slot(object->id)] = NULL;
    objects->free_slots[objects->free_count++] = object_slot(object->id);
}

bool objects_add(struct objects *objects, struct object *object, enum object_type type)
{
    if (!objects->free_count && !grow(objects))
        return fault_no_memory(last_fault());
    uint32_t slot = objects->free_slots[--objects->free_count];
    *object = (struct object){++last_serial << OBJECT_SLOT_BITS | slot, type};
    objects->slots[slot] = object;
    for (struct observer *observer = objects->observers; observer; observer = observer->next)
        if (!observer->added(observer, object)) {
            remove_object(objects, object, observer);
            return fault_no_memory(last_fault());
        }
    return true;
}

void objects_remove(struct objects *objects, const struct object *object)
{
    remove_object(objects, object, NULL);
}
