/* The random draws of a variation set: which clip plays next, and at what gain and pitch. The library draws
 * for itself, so that a voice keeps its variation through a restart. The daemon draws for other clients. One
 * seed gives both the same sequence. One thread at a time. */
#pragma once

#include <stdint.h>

struct variation {
    uint64_t random; /* starts as the seed */
    int count;       /* of clips */
    int last;        /* the clip of the last draw; starts as -1 */
    float gain_min, gain_max, pitch_min, pitch_max;
};

struct draw {
    int clip; /* never the same twice running, unless there is only one */
    float gain, pitch;
};

struct draw variation_draw(struct variation *variation);
