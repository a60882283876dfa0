/* What ranking reads of a world's voices, a column for each quantity, so that one pass over ten thousand
 * vectorises and touches no voice's record. Audio thread, except where noted. */
#pragma once

#include "daemon/scene/voice.h"

/* Below -80 dB a voice counts as silent. */
#define AUDIBLE_FLOOR 1e-4f

/* X(type, name), widest first. `anchored` is 1 for a place in the world and 0 for one that moves with the
 * listener; `rank` is priority and then kind; a `shaped` voice has a curve or a cone. */
#define COLUMNS(X)           \
    X(struct voice *, voice) \
    X(int64_t, due)          \
    X(float, x)              \
    X(float, y)              \
    X(float, z)              \
    X(float, anchored)       \
    X(float, reference)      \
    X(float, max)            \
    X(float, rolloff)        \
    X(float, cull_inverse)   \
    X(float, gain) X(float, loudness) X(uint32_t, rank) X(uint8_t, channel) X(bool, shaped) X(bool, real)

struct columns {
#define X(type, name) type *name;
    COLUMNS(X)
#undef X
};

/* Any thread. Capacities are multiples of 8. */
size_t columns_bytes(int capacity);

/* Moves the world's rows to larger memory. */
void columns_grow(struct world *world, void *memory, int capacity);

void columns_add(struct world *world, struct voice *voice);
void columns_remove(struct world *world, struct voice *voice);

/* Copies a voice's properties to its row. `gain` is all that depends on neither channel nor listener. */
void columns_write(struct world *world, const struct voice *voice, float gain);
void columns_write_position(struct world *world, const struct voice *voice);

/* Fills in the loudness of every row, and returns how many are audible. */
int columns_measure(struct world *world);
