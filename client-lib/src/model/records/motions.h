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

/* A position and a velocity as the bits of their six floats, which are tested and copied two at a time. */
struct motion_bits {
    uint64_t pairs[3];
};

/* The velocity must follow the position, as it does in foley_emitter, foley_motion and struct motion. */
static inline struct motion_bits motion_bits_at(const void *record, size_t position_offset)
{
    struct motion_bits bits;
    for (size_t i = 0; i < 3; i++)
        memcpy(&bits.pairs[i], (const char *)record + position_offset + 8 * i, 8);
    return bits;
}

/* A quick test that each float is below 2^29, which fails for NaN. The table has the last word on those that
 * fail it. Without its sign, a float's bits grow with its size, so the addition carries into the sign's place
 * just when it is too large. */
static inline bool motion_is_in_range(struct motion_bits bits)
{
    const uint64_t signs = 0x8000000080000000, limits = 0x4e0000004e000000, gaps = signs - limits;
    return !((((bits.pairs[0] & ~signs) + gaps) | ((bits.pairs[1] & ~signs) + gaps) |
              ((bits.pairs[2] & ~signs) + gaps)) &
             signs);
}

/* Moves a run of voices, and announces neighbouring slots together. Start with only the first two members
 * set, and end with mover_announce. No voice may be made meanwhile, since that can move the rows. */
struct mover {
    struct motion *rows;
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
static inline void mover_move(struct mover *mover, uint32_t slot, struct motion_bits to)
{
    struct motion *row = &mover->rows[slot];
    struct motion_bits from = motion_bits_at(row, offsetof(struct motion, position));
    if (from.pairs[0] == to.pairs[0] && from.pairs[1] == to.pairs[1] && from.pairs[2] == to.pairs[2])
        return;
    for (size_t i = 0; i < 3; i++)
        memcpy((char *)row + offsetof(struct motion, position) + 8 * i, &to.pairs[i], 8);
    if (slot / 64 != mover->group) {
        mover_announce(mover);
        mover->group = slot / 64;
    }
    mover->moved |= BIT(slot % 64);
}
