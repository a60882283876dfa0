/* The 3D maths: how a voice sounds from where the listener is. Pure functions. */
#pragma once

#include "daemon/scene/world.h"

#define MIN_DOPPLER 0.25f
#define MAX_DOPPLER 4.0f

/* Unlike fminf and fmaxf, these are single instructions. */
static inline float lesser(float a, float b)
{
    return a < b ? a : b;
}

static inline float greater(float a, float b)
{
    return a > b ? a : b;
}

static inline float space_falloff(float reference, float max, float rolloff, float distance)
{
    return reference / (reference + rolloff * greater(lesser(distance, max) - reference, 0));
}

static inline float space_cull_inverse(float cull)
{
    return cull > 0 ? 1 / greater(cull, 1e-9f) : 0;
}

/* Fades across the last tenth of the cull distance. */
static inline float space_cull(float cull_inverse, float distance)
{
    return lesser(greater((1 - distance * cull_inverse) * 10, 0), 1);
}

static inline bool space_has_cone(const struct voice_args *args)
{
    return args->cone_inner < 360 && !vec3_equal(args->direction, (struct vec3){0, 0, 0});
}

/* Works out the listener's axes from its `args`. */
void space_orient(struct ears *ears);

float space_distance(const struct world *world, const struct voice *voice);
/* The factor on a voice's pitch. */
float space_doppler(const struct world *world, const struct voice *voice);
/* What a curve and a cone do to its loudness. */
float space_shape(const struct world *world, const struct voice *voice);

/* The most that its own gain, fades and muffling let through from now on: what it is ranked by. */
float space_rank_gain(const struct voice *voice, double time_s);

void space_hear(const struct world *world, const struct voice *voice, double time_s, struct levels *levels,
                struct sound *sound);
