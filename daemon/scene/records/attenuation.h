/* The formulas of attenuation that the ranking applies to every voice. They are inline so that its loop
 * vectorises. They are pure functions, for any thread. */
#pragma once

#include "protocol/wire/properties.h"

/* A gain below -80 dB counts as silence. */
#define AUDIBLE_FLOOR 1e-4f
#define MAX_GAIN 16.0f /* OpenAL Soft 1.19 mixes no louder than this. */
/* This is in metres a second. */
#define SPEED_OF_SOUND 343.3f
/* The logarithm of 0.99426, which is EFX's gain for high frequencies through one metre of air. */
#define AIR_LOG_GAIN_HF (-0.005757f)
/* No two positions can be this far apart. */
#define MAX_SEPARATION 1e10f

/* Unlike fminf and fmaxf, these two compile to single instructions. */
static inline float lesser(float a, float b)
{
    return a < b ? a : b;
}

static inline float greater(float a, float b)
{
    return a > b ? a : b;
}

/* The default distance model. `reference` and `max` may be infinite. */
static inline float attenuation_falloff(float reference, float max, float rolloff, float distance)
{
    reference = lesser(reference, MAX_SEPARATION);
    return reference / (reference + rolloff * greater(lesser(distance, max) - reference, 0));
}

static inline float attenuation_cull_inverse(float cull)
{
    return cull > 0 ? 1 / greater(cull, 1e-9f) : 0;
}

/* Returns a gain that falls from 1 to 0 across the last tenth of the cull distance. */
static inline float attenuation_cull(float cull_inverse, float distance)
{
    return lesser(greater((1 - distance * cull_inverse) * 10, 0), 1);
}

static inline float attenuation_limit(const struct voice_args *args, float gain)
{
    return lesser(greater(gain, args->min_gain), args->max_gain);
}

static inline bool attenuation_has_cone(const struct voice_args *args)
{
    return args->cone_inner < 360 && !vec3_equal(args->direction, (struct vec3){0, 0, 0});
}
