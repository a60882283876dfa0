/* The 3D maths: how a voice sounds from where the listener is. Pure functions. */
#pragma once

#include "daemon/scene/world.h"

#define SPEED_OF_SOUND 343.3f        /* metres a second */
#define AIR_LOG_GAIN_HF (-0.005757f) /* a metre: the logarithm of EFX's 0.99426 */
#define BEYOND_ALL_PLACES 1e10f      /* no two positions are so far apart */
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

/* `reference` and `max` may be infinite. */
static inline float space_falloff(float reference, float max, float rolloff, float distance)
{
    reference = lesser(reference, BEYOND_ALL_PLACES);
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

/* How far a voice's sound has come, as the reverb's law counts it. */
struct travel {
    float metres;  /* from `reference` to the voice or to `max`, times `rolloff` */
    float falloff; /* of the direct sound over that way; at most 1 */
};

/* A voice with a curve counts as being where the inverse law would give the curve's gain. */
struct travel space_travel(const struct world *world, const struct voice *voice);

/* The factor on a voice's pitch. */
float space_doppler(const struct world *world, const struct voice *voice);
/* What a curve and a cone do to its loudness. */
float space_shape(const struct world *world, const struct voice *voice);

/* The most that its own gain, fades and muffling let through from now on: what it is ranked by. */
float space_rank_gain(const struct voice *voice, double time_s);

/* The sound's `wet` and `wet_hf` are as they set out: the mixer applies the reverb's decay on the way. */
void space_hear(const struct world *world, const struct voice *voice, double time_s, struct levels *levels,
                struct sound *sound);
