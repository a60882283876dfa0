/* OpenAL's distance models, which are the laws by which a voice's gain can fall with distance. Where a
 * formula would divide by zero, the gain is 1, as it is in OpenAL Soft. These are pure functions, for any
 * thread. */
#pragma once

#include "daemon/scene/records/attenuation.h"

/* The laws that are not clamped grow without end near the listener. */
#define MAX_FALLOFF_GAIN 1e9f

/* One of the laws, with the numbers that it needs. `reference` and `max` may be infinite. */
struct distance_law {
    enum distance_model model;
    float reference, max, rolloff;
};

static inline float distance_model_inverse(struct distance_law law, float distance)
{
    float scaled = law.reference + law.rolloff * (distance - law.reference);
    return scaled > 0 ? law.reference / scaled : 1;
}

static inline float distance_model_linear(struct distance_law law, float distance)
{
    float span = law.max - law.reference;
    return span != 0 ? greater(1 - law.rolloff * (distance - law.reference) / span, 0) : 1;
}

static inline float distance_model_exponent(struct distance_law law, float distance)
{
    return distance > 0 ? powf(distance / law.reference, -law.rolloff) : 1;
}

static const struct {
    float (*gain)(struct distance_law law, float distance);
    bool clamped;
} distance_models[] = {
    [MODEL_INVERSE] = {distance_model_inverse, false},
    [MODEL_INVERSE_CLAMPED] = {distance_model_inverse, true},
    [MODEL_LINEAR] = {distance_model_linear, false},
    [MODEL_LINEAR_CLAMPED] = {distance_model_linear, true},
    [MODEL_EXPONENT] = {distance_model_exponent, false},
    [MODEL_EXPONENT_CLAMPED] = {distance_model_exponent, true},
    [MODEL_NONE] = {distance_model_inverse, true},
};

/* Returns the distance that the law uses in place of the true one. Under a law that ignores distance, that is
 * `reference`. */
static inline float distance_model_clamp(struct distance_law law, float distance)
{
    float reference = lesser(law.reference, MAX_SEPARATION);
    if (law.model == MODEL_NONE)
        return reference;
    return distance_models[law.model].clamped ? greater(lesser(distance, law.max), reference) : distance;
}

/* Returns the gain at a distance. It is always finite. */
static inline float distance_model_gain(struct distance_law law, float distance)
{
    law.reference = lesser(law.reference, MAX_SEPARATION);
    law.max = lesser(law.max, MAX_SEPARATION);
    return lesser(distance_models[law.model].gain(law, distance_model_clamp(law, distance)),
                  MAX_FALLOFF_GAIN);
}
