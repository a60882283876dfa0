/* A copy of what the ranking reads of a world's voices, with a row for each voice and an array (a column) for
 * each quantity. A pass over ten thousand rows then vectorises, and touches no voice's record. Audio thread,
 * except where noted. */
#pragma once

#include "daemon/scene/records/voice.h"

/* Each entry is X(type, name). The widest types come first, which keeps every column aligned.
 *
 * `due` is the frame of the voice's next update. `in_world_space` is 1 for a position in the world, and 0 for
 * one that moves with the listener. `rank` sorts by priority, and then puts streams before clips. A `shaped`
 * voice has a curve, a cone, another distance model or a limit on its gain. The ranking looks at such voices
 * one by one, so their `rolloff` here is 0. */
/* clang-format off */
#define COLUMNS(X) \
    X(struct voice *, voice) X(int64_t, due) \
    X(float, x) X(float, y) X(float, z) X(float, in_world_space) \
    X(float, reference) X(float, max) X(float, rolloff) X(float, cull_inverse) \
    X(float, gain) X(float, loudness) X(uint32_t, rank) \
    X(uint8_t, channel) X(bool, shaped) X(bool, real)
/* clang-format on */

struct columns {
#define X(type, name) type *name;
    COLUMNS(X)
#undef X
    int count, shaped_count;
};

/* Any thread. Returns the memory for that many rows, which must be a multiple of 8. */
size_t columns_bytes(int capacity);

/* Moves the rows to larger memory, which the loop thread has allocated. */
void columns_grow(struct columns *columns, void *memory, int capacity);

void columns_add(struct columns *columns, struct voice *voice);
void columns_remove(struct columns *columns, struct voice *voice);

/* Copies a voice's properties to its row. `gain` is the part of its gain that depends on neither its channel
 * nor the listener. */
void columns_write(struct columns *columns, const struct voice *voice, float gain);
void columns_write_position(struct columns *columns, const struct voice *voice);
