/* A falloff curve gives a voice's gain at each distance. Its points are joined by straight lines, and the
 * gain stays constant before the first point and after the last. Any thread may call these functions. */
#pragma once

#include "protocol/base/fault.h"

#include <stddef.h>

struct curve_point {
    float distance, gain;
};

/* These return false and set the fault if the points are not a valid curve. The first checks only their
 * number, so that a caller can do that before it copies them. */
bool curve_check_count(size_t count, struct fault *fault);
bool curve_check(const struct curve_point *points, size_t count, struct fault *fault);
/* Returns the gain at a distance. The points must have passed curve_check. */
float curve_gain(const struct curve_point *points, size_t count, float distance);
