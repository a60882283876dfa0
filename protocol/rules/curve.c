#include "protocol/rules/curve.h"

#include "protocol/base/limits.h"

bool curve_check_count(size_t count, struct fault *fault)
{
    return (count >= 1 && count <= LIMIT_CURVE_POINTS) ||
           fault_set(fault, FAULT_INVALID, "points: a curve has 1 to %d, not %zu", LIMIT_CURVE_POINTS, count);
}

bool curve_check(const struct curve_point *points, size_t count, struct fault *fault)
{
    if (!curve_check_count(count, fault))
        return false;
    for (size_t i = 0; i < count; i++) {
        float least = i ? points[i - 1].distance : 0;
        if (!(points[i].distance >= least && points[i].distance <= 1e9f))
            return fault_set(fault, FAULT_INVALID,
                             "points: distance %g of point %zu is not between %g and 1e9",
                             (double)points[i].distance, i, (double)least);
        if (!(points[i].gain >= 0 && points[i].gain <= 100))
            return fault_set(fault, FAULT_INVALID, "points: gain %g of point %zu is not between 0 and 100",
                             (double)points[i].gain, i);
    }
    return true;
}

float curve_gain(const struct curve_point *points, size_t count, float distance)
{
    size_t low = 0, high = count - 1;
    if (distance <= points[low].distance)
        return points[low].gain;
    if (distance >= points[high].distance)
        return points[high].gain;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(points[middle].distance <= distance ? &low : &high) = middle;
    }
    float along = (distance - points[low].distance) / (points[high].distance - points[low].distance);
    return points[low].gain + (points[high].gain - points[low].gain) * along;
}
