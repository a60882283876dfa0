/* Finds a voice's beats on its timeline. Beats belong to the sound: they lie at even distances from the
 * first one, and each round of a loop has the same ones. So a voice's place is all that is needed to know its
 * next beat, however it has been paused, pitched or moved. Any thread may call these functions. */
#pragma once

#include "protocol/rules/timeline.h"

struct beat_grid {
    struct timeline timeline;
    double first, period; /* in frames of the sound */
    double seam;          /* a beat that is this many frames before a loop point counts as lying on it */
};

struct beat {
    double place;   /* infinite for a beat that never comes */
    int64_t number; /* it counts from 0 at the sound's first beat, and repeats with the loop */
};

/* `tempo` is in beats a minute. `timeline` is NULL for a sound whose length is unknown. */
struct beat_grid beat_grid_make(double tempo, double first_beat_s, int rate, const struct timeline *timeline);

/* Returns the first beat at or after a place whose number is a multiple of `every`. That is 1 for any beat,
 * and the beats in a bar for the first of a bar. */
struct beat beat_next(const struct beat_grid *grid, double place, int every);

/* Returns the number of the beat within which a place lies, or -1 before the first. */
int64_t beat_number_at(const struct beat_grid *grid, double place);
