/* The fixed directions from which the bed is heard, which are called its points. They lie on rings around the
 * listener, and are 15 degrees apart on the level. These are pure functions, for any thread. */
#pragma once

#include "protocol/base/vec3.h"

enum { GRID_POINTS = 114, MAX_SHARES = 4 };

/* How a sound is divided among some buses. A point's number is also the number of its bus. */
struct shares {
    int count;
    struct share {
        int bus;
        float gain;
    } items[MAX_SHARES];
};

struct vec3 grid_direction(int point);

/* Divides a sound among the points around its direction. On speakers, that comes out as OpenAL would pan it.
 */
struct shares grid_between(struct vec3 direction);

/* Under HRTF each point has its own delay to each ear, so a sound that two of them shared would lose treble.
 * It plays from the nearest point instead. */
int grid_nearest(struct vec3 direction);
