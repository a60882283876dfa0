/* Where the game's positioned voices are, and how fast they move. A frame's cost is mostly cache misses,
 * because the game has run since the last one. So these few numbers lie in one dense array, at their voices'
 * slots, and moving a voice touches nothing else. Under the library's lock.
 *
 * The position and velocity in a voice's `args` are therefore only a copy. Call motions_read before using
 * them, and motions_write after changing them. */
#pragma once

#include "client-lib/src/model/base/arguments.h"
#include "client-lib/src/model/base/objects.h"
#include "protocol/wire/moves.h"

#include <string.h>

#define MOTION_FIELDS (BIT(VOICE_position) | BIT(VOICE_velocity))

/* All zero is an empty array. */
struct motions {
    struct motion *rows; /* a row's `voice` is 0 unless a positioned voice has its slot */
    uint32_t capacity;
};

void motions_finish(struct motions *motions);
/* Makes sure that the voice has a row. Fails when memory has run out. */
bool motions_reserve(struct motions *motions, uint64_t voice);

void motions_read(const struct motions *motions, struct voice_args *args);
void motions_write(struct motions *motions, const struct voice_args *args);

static inline void motions_remove(struct motions *motions, uint64_t voice)
{
    motions->rows[object_slot(voice)].voice = 0;
}

/* Whether this is the id of a positioned voice. */
static inline bool motions_contain(const struct motions *motions, uint64_t voice)
{
    return voice && object_slot(voice) < motions->capacity &&
           motions->rows[object_slot(voice)].voice == voice;
}

/* A quick test, which passes all but absurd vectors and fails for NaN. The table has the last word on those
 * that fail it. */
static inline bool motion_is_in_range(const foley_vec3 *position, const foley_vec3 *velocity)
{
    return (fabsf(position->x) + fabsf(position->y)) + (fabsf(position->z) + fabsf(velocity->x)) +
               (fabsf(velocity->y) + fabsf(velocity->z)) <
           1e9f;
}

/* Moves a run of voices, and announces neighbouring slots together. Start with only the first two members
 * set, and end with mover_announce. */
struct mover {
    struct motions *motions;
    const struct objects *objects;
    uint32_t group; /* of 64 slots */
    uint64_t moved; /* a bit for each of them */
};

static inline void mover_announce(struct mover *mover)
{
    if (mover->moved)
        objects_note_moves(mover->objects, mover->group, mover->moved);
    mover->moved = 0;
}

/* The slot must be that of a positioned voice. */
static inline void mover_move(struct mover *mover, uint32_t slot, const foley_vec3 *position,
                              const foley_vec3 *velocity)
{
    struct motion *row = &mover->motions->rows[slot];
    if (!memcmp(&row->position, position, sizeof *position) &&
        !memcmp(&row->velocity, velocity, sizeof *velocity))
        return;
    memcpy(&row->position, position, sizeof *position);
    memcpy(&row->velocity, velocity, sizeof *velocity);
    if (slot / 64 != mover->group)
        mover_announce(mover);
    mover->group = slot / 64;
    mover->moved |= BIT(slot % 64);
}
