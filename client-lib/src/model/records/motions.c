#include "client-lib/src/model/records/motions.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

void motions_finish(struct motions *motions)
{
    free(motions->rows);
    *motions = (struct motions){0};
}

bool motions_reserve(struct motions *motions, uint64_t voice)
{
    if (object_slot(voice) < motions->capacity)
        return true;
    uint32_t capacity = FIRST_CAPACITY;
    while (capacity <= object_slot(voice))
        capacity *= 2;
    struct motion *rows = realloc(motions->rows, capacity * sizeof *rows);
    if (!rows)
        return fault_no_memory(last_fault());
    memset(rows + motions->capacity, 0, (capacity - motions->capacity) * sizeof *rows);
    *motions = (struct motions){rows, capacity};
    return true;
}

void motions_read(const struct motions *motions, struct voice_args *args)
{
    if (!args->position.set)
        return;
    const struct motion *row = &motions->rows[object_slot(args->voice)];
    args->position.at = row->position;
    if (!vec3_equal(args->velocity, row->velocity))
        PUT(args, VOICE, velocity, row->velocity);
}

void motions_write(struct motions *motions, const struct voice_args *args)
{
    motions->rows[object_slot(args->voice)] =
        (struct motion){args->position.set ? args->voice : 0, args->position.at, args->velocity};
}
