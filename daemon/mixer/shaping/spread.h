/* Where OpenAL is to play a sound that has a size. These are pure functions, for any thread.
 *
 * A wide sound plays its left and its right on two mono sources. One source would not do: OpenAL Soft 1.19
 * puts both channels of a positioned stereo source in one spot, and decodes B-format lopsidedly. */
#pragma once

#include "protocol/base/vec3.h"

/* The direction is a unit vector on the listener's axes, or zero. The spread is from 0 to 1. */
struct bearing {
    struct vec3 direction;
    float spread;
};

/* A wide sound's sides, and the factor on the gain of each that keeps its level as they move apart. */
struct sides {
    struct bearing bearings[2];
    float gain;
};

/* Returns the AL_SOURCE_RADIUS that gives this spread to a source at a distance of 1. */
float spread_radius(float spread);

/* With a width of 0, both sides have the sound's own bearing and a gain of 1. */
struct sides spread_sides(struct bearing bearing, float width);
