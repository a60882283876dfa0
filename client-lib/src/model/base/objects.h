/* The table of objects, which are the things that have a handle: voices, clips, curves and zones. A handle is
 * also the object's id on the wire. Under the library's lock.
 *
 * An id is a serial number above the number of a slot in the table. So finding an object takes one index, and
 * a stale id finds nothing even after its slot has been used again. */
#pragma once

#include "client-lib/src/model/base/observer.h"

enum { OBJECT_SLOT_BITS = 17, OBJECT_SLOTS = 1 << OBJECT_SLOT_BITS };

enum object_type { OBJECT_VOICE, OBJECT_CLIP, OBJECT_CURVE, OBJECT_ZONE };

/* The first member of each voice, clip, curve and zone. */
struct object {
    uint64_t id;
    enum object_type type;
};

/* All zero is an empty table. */
struct objects {
    struct object **slots;
    uint32_t *free_slots; /* a stack */
    uint32_t capacity, free_count;
    struct observer *observers;
};

void objects_finish(struct objects *objects);

void objects_add_observer(struct objects *objects, struct observer *observer);
void objects_remove_observer(struct objects *objects, const struct observer *observer);

/* Gives the object its id. Fails when memory has run out. */
bool objects_add(struct objects *objects, struct object *object, enum object_type type);
void objects_remove(struct objects *objects, const struct object *object);

static inline uint32_t object_slot(uint64_t id)
{
    return id % OBJECT_SLOTS;
}

/* Returns NULL for an id that is stale or of another type. */
static inline void *objects_find(const struct objects *objects, uint64_t id, enum object_type type)
{
    struct object *object = object_slot(id) < objects->capacity ? objects->slots[object_slot(id)] : NULL;
    return object && object->id == id && object->type == type ? object : NULL;
}

static inline void objects_note_change(const struct objects *objects, const struct object *object,
                                       uint64_t changes)
{
    for (struct observer *observer = objects->observers; observer; observer = observer->next)
        observer->changed(observer, object, changes);
}

static inline void objects_note_moves(const struct objects *objects, uint32_t group, uint64_t slots)
{
    for (struct observer *observer = objects->observers; observer; observer = observer->next)
        observer->moved(observer, group, slots);
}
