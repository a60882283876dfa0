#include "daemon/scene/space.h"

#define MAX_GAIN 16.0f /* OpenAL Soft 1.19 mixes no louder than this. */
#define CURVE_NEARLY_SILENT 0.01f

/* Full occlusion or obstruction lowers a voice by 18 dB, and its high frequencies by 24 dB more. */
enum { MUFFLE_HALVINGS = 3, MUFFLE_HF_HALVINGS = 4 };

/* Returns the vector from the listener to the voice, on the axes in which the voice's own vectors are
 * given. */
static struct vec3 path_to(const struct world *world, const struct voice_args *args)
{
    if (!args->position.set)
        return (struct vec3){0, 0, 0};
    return args->relative ? args->position.at : vec3_minus(args->position.at, world->listener.args.position);
}

float space_distance(const struct world *world, const struct voice *voice)
{
    return vec3_length(path_to(world, &voice->args));
}

float space_doppler(const struct world *world, const struct voice *voice)
{
    const struct listener_args *listener = &world->listener.args;
    struct vec3 toward = vec3_unit(path_to(world, &voice->args));
    float scale = listener->doppler * listener->metres_per_unit / SPEED_OF_SOUND;
    float heard = 1 + (voice->args.relative ? 0 : scale * vec3_dot(listener->velocity, toward));
    float sent = 1 + scale * vec3_dot(voice->args.velocity, toward);
    return sent <= 0 ? MAX_DOPPLER : lesser(greater(heard / sent, MIN_DOPPLER), MAX_DOPPLER);
}

static float cone_gain(const struct voice_args *args, struct vec3 toward)
{
    if (!attenuation_has_cone(args) || vec3_dot(toward, toward) == 0)
        return 1;
    float cosine = lesser(greater(-vec3_dot(vec3_unit(args->direction), toward), -1), 1);
    /* This is the width of the cone that has the listener on its edge. */
    float degrees = acosf(cosine) * (float)(360 / M_PI);
    if (degrees <= args->cone_inner)
        return 1;
    if (degrees >= args->cone_outer)
        return args->cone_gain;
    return 1 + (args->cone_gain - 1) * (degrees - args->cone_inner) / (args->cone_outer - args->cone_inner);
}

static float curve_or_one(const struct voice *voice, float distance)
{
    return voice->falloff ? curve_gain(voice->falloff->points, voice->falloff->count, distance) : 1;
}

/* Returns the distance beyond which only `cull` still changes the voice's sound. */
static float farthest(const struct voice *voice)
{
    return voice->falloff ? voice->falloff->points[voice->falloff->count - 1].distance : voice->args.max;
}

static float metres_beyond_reference(const struct world *world, const struct voice *voice, float distance)
{
    return greater(lesser(distance, farthest(voice)) - voice->args.reference, 0) *
           world->listener.args.metres_per_unit;
}

/* A curve has no `reference` or `rolloff`. So for a voice with a curve, this gives the distance at which the
 * inverse distance law would have the same gain as the curve has. */
static struct travel travel_of(const struct world *world, const struct voice *voice)
{
    const struct voice_args *args = &voice->args;
    float distance = space_distance(world, voice), air = world->listener.args.air;
    if (!voice->falloff)
        return (struct travel){metres_beyond_reference(world, voice, distance) * args->rolloff,
                               attenuation_falloff(args->reference, args->max, args->rolloff, distance), air};
    float gain = lesser(greater(curve_or_one(voice, distance), AUDIBLE_FLOOR), 1);
    float units = lesser(args->reference, distance) * (1 / gain - 1);
    return (struct travel){units * world->listener.args.metres_per_unit, gain, air};
}

float space_shape(const struct world *world, const struct voice *voice)
{
    struct vec3 path = path_to(world, &voice->args);
    /* A voice that faces away is still heard in the reverb. */
    float by_reverb = world_has_reverb(world) ? 0.25f * voice->args.send : 0;
    return curve_or_one(voice, vec3_length(path)) *
           greater(cone_gain(&voice->args, vec3_unit(path)), by_reverb);
}

static float muffle(float amount, float halvings)
{
    return amount > 0 ? exp2f(-amount * halvings) : 1;
}

static float shaped(const struct voice *voice, float fraction)
{
    bool bends = voice->args.fade_shape == SHAPE_POWER && fraction < 1;
    return bends ? sinf(fraction * (float)M_PI_2) : fraction;
}

float space_rank_gain(const struct voice *voice, double time_s)
{
    const struct fade *gain = &voice->fades[voice_fade_index(VOICE_gain)];
    float muffling = fade_value(&voice->fades[voice_fade_index(VOICE_occlusion)], time_s) +
                     fade_value(&voice->fades[voice_fade_index(VOICE_obstruction)], time_s);
    return greater(fade_value(gain, time_s), gain->to) * voice->args.gain_scale *
           shaped(voice, fade_value(&voice->fade_out, time_s)) * muffle(muffling, MUFFLE_HALVINGS);
}

/* The direct sound's falloff does not apply to the reverb, so a distant voice has more reverb in proportion.
 * A curve is an exception at both ends: a gain above 1 raises the reverb too, and as the gain nears silence
 * the reverb fades with it. */
static float wet_falloff(const struct world *world, const struct voice *voice, float falloff, float distance)
{
    float room = attenuation_falloff(voice->args.reference, farthest(voice),
                                     world->reverb.room_rolloff_factor, distance);
    return voice->falloff ? room * greater(falloff, lesser(falloff / CURVE_NEARLY_SILENT, 1)) : room;
}

void space_compute_sound(const struct world *world, const struct voice *voice, double time_s,
                         struct levels *levels, struct sound *sound)
{
    const struct voice_args *args = &voice->args;
    const struct listener_frame *listener = &world->listener;
    const struct channel *channel = &world->channels[args->channel];
    struct vec3 path = path_to(world, args), toward = vec3_unit(path);
    float distance = vec3_length(path);
    float occlusion = fade_value(&voice->fades[voice_fade_index(VOICE_occlusion)], time_s);
    float obstruction = fade_value(&voice->fades[voice_fade_index(VOICE_obstruction)], time_s);
    *levels = (struct levels){
        .voice = fade_value(&voice->fades[voice_fade_index(VOICE_gain)], time_s) * args->gain_scale,
        .fade = shaped(voice, fade_value(&voice->fade_in, time_s) * fade_value(&voice->fade_out, time_s)),
        .channel = channel->gain,
        .duck = channel->duck * world->duck,
        .client = world->volume,
        .distance = voice->falloff && args->position.set
                        ? curve_or_one(voice, distance)
                        : attenuation_falloff(args->reference, args->max, args->rolloff, distance),
        .cull = attenuation_cull(attenuation_cull_inverse(args->cull), distance),
        .cone = cone_gain(args, toward),
        .occlusion = muffle(occlusion, MUFFLE_HALVINGS),
        .obstruction = muffle(obstruction, MUFFLE_HALVINGS),
    };
    float both =
        levels->voice * levels->fade * levels->channel * levels->duck * levels->cull * levels->occlusion;
    float air = metres_beyond_reference(world, voice, distance) * listener->args.air;
    *sound = (struct sound){
        .positioned = args->position.set,
        .fades_in = args->fade > 0,
        .direction = args->relative
                         ? toward
                         : (struct vec3){vec3_dot(toward, listener->right), vec3_dot(toward, listener->up),
                                         vec3_dot(toward, listener->back)},
        .dry =
            lesser(both * levels->client * levels->distance * levels->cone * levels->obstruction, MAX_GAIN),
        .wet_hf = channel->lowpass * muffle(occlusion, MUFFLE_HF_HALVINGS),
        .pan = fade_value(&voice->fades[voice_fade_index(VOICE_pan)], time_s),
    };
    sound->dry_hf =
        sound->wet_hf * muffle(obstruction, MUFFLE_HF_HALVINGS) * (air > 0 ? expf(AIR_LOG_GAIN_HF * air) : 1);
    /* The mixer applies a client's volume below 1 to the reverb's output, so that muting also silences the
     * tail. */
    if (args->position.set && world->reverb.decay_time > 0)
        sound->wet = lesser(both * greater(levels->client, 1) * args->send *
                                wet_falloff(world, voice, levels->distance, distance),
                            MAX_GAIN);
    if (sound->wet > 0)
        sound->travel = travel_of(world, voice);
}
