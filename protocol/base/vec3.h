/* Vectors in 3D, where +x is right, +y is up and -z is ahead. Any thread may call these functions. */
#pragma once

#include <math.h>
#include <stdbool.h>

struct vec3 {
    float x, y, z;
};

static inline bool vec3_equal(struct vec3 a, struct vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline struct vec3 vec3_plus(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline struct vec3 vec3_minus(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline struct vec3 vec3_scaled(struct vec3 a, float factor)
{
    return (struct vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline float vec3_dot(struct vec3 a, struct vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vec3 vec3_cross(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The built-in compiles to one instruction even without optimisation. A call to sqrtf would make libfoley
 * depend on libm. */
static inline float vec3_length(struct vec3 a)
{
    return __builtin_sqrtf(vec3_dot(a, a));
}

/* Returns the vector scaled to length 1, or the zero vector if it is too short to have a direction. */
static inline struct vec3 vec3_unit(struct vec3 a)
{
    float length = vec3_length(a);
    return vec3_scaled(a, length > 1e-12f ? 1 / length : 0);
}
