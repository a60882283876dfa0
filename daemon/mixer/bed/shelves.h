/* The two shelving filters that OpenAL gives each output of a source: one for the treble and one for the
 * bass. Each frame of such a filter must wait for the one before, so this runs several of them side by side.
 * Any thread. */
#pragma once

#include <stdbool.h>

enum { SHELVES_AT_ONCE = 8 };

struct shelf {
    float gain; /* This is the gain at the shelf's corner. Far beyond it, the gain is the square of this. */
    float memory[2];
};

struct tone {
    struct shelf treble, bass;
};

/* Such a shelf changes no frequency by as much as 0.1 dB. */
static inline bool shelf_is_flat(const struct shelf *shelf)
{
    return shelf->gain > 0.995f;
}

/* Where a shelf's corner is, at the mix's rate. */
struct shelf_corner {
    float cosine, sine;
    float side; /* This is 1 for the treble, and -1 for the bass. */
};

struct shelf_corners {
    struct shelf_corner treble, bass;
};

struct shelf_corners shelf_corners_at(int rate);

/* Filters each of the first `count` rows in place, through its own tone. All SHELVES_AT_ONCE rows must be
 * there, and each starts `stride` floats after the last. */
void shelves_run(const struct shelf_corners *corners, struct tone *const *tones, int count, float *rows,
                 int stride, int frames);
