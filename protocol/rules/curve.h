/* A falloff curve: points joined by straight lines, level beyond the ends. Any thread. */
#pragma once

#include "protocol/base/fault.h"

#include <stddef.h>

struct curve_point {
    float distance, gain;
};

bool curve_check_count(size_t count, struct fault *fault);
bool curve_check(const struct curve_point *points, size_t count, struct fault *fault);
float curve_gain(const struct curve_point *points, size_t count, float distance);
