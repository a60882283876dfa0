/* The random choices of a variation set: which clip plays next, and at what gain and pitch. One such choice
 * is a draw. The library makes its own draws, so that a voice keeps its variation through a restart. The
 * daemon makes them for clients that do not use the library. The same seed gives both the same sequence. Only
 * one thread at a time may use a variation. */
#pragma once

#include <stdint.h>

struct variation {
    uint64_t random; /* the generator's state, which starts as the seed */
    int count;       /* the number of clips in the set */
    int last;        /* the clip of the last draw; starts as -1 */
    float gain_min, gain_max, pitch_min, pitch_max;
};

struct draw {
    int clip; /* an index that differs from the last draw's, unless the set has only one clip */
    float gain, pitch;
};

struct draw variation_draw(struct variation *variation);
