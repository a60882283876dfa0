#include "daemon/scene/space.h"

#include "daemon/scene/hearing/nearest_listener.h"
#include "daemon/scene/records/channel_effects.h"
#include "daemon/scene/records/extent.h"
#include "daemon/scene/sends.h"

#include <float.h>

/* The ranking divides by the gain of a voice that has `min_gain`, so it counts that gain as at least this. */
#define LEAST_OWN_GAIN 1e-12f
/* These limit the doppler effect, unless the listener has a `speed_of_sound`. */
#define MIN_DOPPLER 0.25f
#define MAX_DOPPLER 4.0f

/* A fade in that is shorter than this may be steeper than the mixer's smoothing allows. */
#define SHORT_FADE_S 0.05
#define LEAST_PROGRESS 0.001f

/* Full occlusion or obstruction lowers a voice by 18 dB, and its high frequencies by 24 dB more. */
enum { MUFFLE_HALVINGS = 3, MUFFLE_HF_HALVINGS = 4 };

/* Where a voice is, as it is heard. */
struct view {
    int listener; /* This one's settings apply. */
    float distance;
    float outside_cone;
    struct vec3 direction; /* This is on the listener's axes. */
};

/* OpenAL lets a relative voice travel with the listener through still air. A listener that outruns the sound
 * hears it stand still, and a voice that keeps up with its own sound is infinitely high. */
static float exact_doppler(const struct voice_args *args, float listener_mach, float voice_mach)
{
    float heard = 1 + listener_mach, sent = 1 + voice_mach + (args->relative ? listener_mach : 0);
    return heard <= 0 ? 0 : sent <= 0 ? FLT_MAX : heard / sent;
}

static float limited_doppler(const struct voice_args *args, float listener_mach, float voice_mach)
{
    float heard = 1 + (args->relative ? 0 : listener_mach), sent = 1 + voice_mach;
    return sent <= 0 ? MAX_DOPPLER : lesser(greater(heard / sent, MIN_DOPPLER), MAX_DOPPLER);
}

/* Turns a vector of the world's to the listener's axes. */
static struct vec3 on_listeners_axes(const struct listener_frame *listener, struct vec3 vector)
{
    return (struct vec3){vec3_dot(vector, listener->right), vec3_dot(vector, listener->up),
                         vec3_dot(vector, listener->back)};
}

/* Each `mach` is a speed from the listener toward the voice, as a fraction of the speed of sound. */
static float doppler_at(const struct listener_frame *frame, const struct voice_args *args)
{
    const struct listener_args *listener = &frame->args;
    struct vec3 toward = vec3_unit(listener_path_to(frame, args));
    struct vec3 velocity = args->relative ? on_listeners_axes(frame, listener->velocity) : listener->velocity;
    bool exact = listener->speed_of_sound > 0;
    float speed = exact ? greater(listener->speed_of_sound, 1e-12f) : SPEED_OF_SOUND;
    float scale = listener->doppler * args->doppler * listener->metres_per_unit / speed;
    if (args->radius > 0)
        scale *= extent_directness(args, vec3_length(listener_path_to(frame, args)));
    float listener_mach = scale * vec3_dot(velocity, toward),
          voice_mach = scale * vec3_dot(args->velocity, toward);
    return exact ? exact_doppler(args, listener_mach, voice_mach)
                 : limited_doppler(args, listener_mach, voice_mach);
}

float space_doppler(const struct world *world, const struct voice *voice)
{
    const struct listeners *listeners = &world->listeners;
    if (!listeners->is_split)
        return doppler_at(&listeners->all[0], &voice->args);
    struct hearing hearing = nearest_listener_hearing(listeners, voice);
    float doppler = 0;
    for (int index = 0; index < LIMIT_LISTENERS; index++)
        if (hearing.shares[index] > 0)
            doppler += hearing.shares[index] * doppler_at(&listeners->all[index], &voice->args);
    return doppler;
}

/* Returns 0 for a listener inside the inner cone, and 1 for one outside the outer cone. A voice in the
 * listener's own spot faces the listener. With virtual speakers it is side-on instead, as in OpenAL. */
static float outside_cone(const struct voice_args *args, struct vec3 toward)
{
    if (!args->position.set || !attenuation_has_cone(args) ||
        (vec3_dot(toward, toward) == 0 && !args->virtual_speakers))
        return 0;
    float cosine = lesser(greater(-vec3_dot(vec3_unit(args->direction), toward), -1), 1);
    /* This is the width of the cone that has the listener on its edge. */
    float degrees = acosf(cosine) * (float)(360 / M_PI);
    if (degrees <= args->cone_inner)
        return 0;
    if (degrees >= args->cone_outer)
        return 1;
    return (degrees - args->cone_inner) / (args->cone_outer - args->cone_inner);
}

static inline struct view view_from(const struct listeners *listeners, int index,
                                    const struct voice_args *args)
{
    const struct listener_frame *listener = &listeners->all[index];
    struct vec3 path = listener_path_to(listener, args), toward = vec3_unit(path);
    return (struct view){index, vec3_length(path), outside_cone(args, toward),
                         args->position.set && !args->relative ? on_listeners_axes(listener, toward)
                                                               : toward};
}

/* The margin by which a listener keeps a voice does not count as distance, so the voice is always as loud as
 * it is at the nearest. Distances are blended by their inverses, as gains would be. Where the directions
 * cancel out, the voice takes a detour instead of jumping: by the front from side to side, and overhead from
 * front to back. */
static struct view split_view(const struct listeners *listeners, const struct voice *voice)
{
    const struct voice_args *args = &voice->args;
    struct hearing hearing = nearest_listener_hearing(listeners, voice);
    struct view blend = {.listener = hearing.listener};
    struct vec3 detour = {0, 0, 0};
    float nearest = view_from(listeners, nearest_listener(listeners, args), args).distance;
    float reference = lesser(args->reference, 1000), closeness = 0, lengths = 0;
    for (int index = 0; index < LIMIT_LISTENERS; index++) {
        float share = hearing.shares[index];
        if (share == 0)
            continue;
        struct view view = view_from(listeners, index, args);
        view.distance = lesser(view.distance, greater(nearest, HANDOVER_MARGIN * view.distance));
        if (share == 1)
            return view;
        closeness += share / (view.distance + reference);
        lengths += share * vec3_length(view.direction);
        detour.y += share * fabsf(view.direction.z);
        detour.z -= share * (fabsf(view.direction.x) + fabsf(view.direction.y));
        blend.outside_cone += share * view.outside_cone;
        blend.direction = vec3_plus(blend.direction, vec3_scaled(view.direction, share));
    }
    blend.distance = greater(1 / closeness - reference, 0);
    detour = vec3_scaled(vec3_unit(detour), lengths - vec3_length(blend.direction));
    blend.direction = vec3_unit(vec3_plus(blend.direction, detour));
    return blend;
}

static inline struct view view_of(const struct world *world, const struct voice *voice)
{
    return world->listeners.is_split ? split_view(&world->listeners, voice)
                                     : view_from(&world->listeners, 0, &voice->args);
}

float space_distance(const struct world *world, const struct voice *voice)
{
    return view_of(world, voice).distance;
}

int space_listener(const struct world *world, const struct voice *voice)
{
    return view_of(world, voice).listener;
}

static float cone_gain(float outer_gain, float outside)
{
    return 1 - outside + outer_gain * outside;
}

/* A curve takes the place of the voice's own law. But air and reverb still follow the default law, as far as
 * the curve's last point. */
static struct distance_law law_of(const struct voice *voice)
{
    const struct voice_args *args = &voice->args;
    if (voice->falloff)
        return (struct distance_law){MODEL_INVERSE_CLAMPED, args->reference,
                                     voice->falloff->points[voice->falloff->count - 1].distance,
                                     args->rolloff};
    return (struct distance_law){(enum distance_model)args->model, args->reference, args->max, args->rolloff};
}

static float falloff_gain(const struct voice *voice, float distance)
{
    if (!voice->args.position.set)
        return 1;
    return voice->falloff ? curve_gain(voice->falloff->points, voice->falloff->count, distance)
                          : distance_model_gain(law_of(voice), distance);
}

static float metres_beyond_reference(const struct listener_args *listener, const struct voice *voice,
                                     float distance)
{
    return greater(distance_model_clamp(law_of(voice), distance) - voice->args.reference, 0) *
           listener->metres_per_unit;
}

/* OpenAL scales the path through the air by `rolloff`, so a voice with virtual speakers does too. */
static float air_gain_hf(const struct listener_args *listener, const struct voice *voice, float distance)
{
    const struct voice_args *args = &voice->args;
    float metres =
        metres_beyond_reference(listener, voice, distance) * (args->virtual_speakers ? args->rolloff : 1);
    float air = metres * listener->air * args->air;
    return air > 0 ? expf(AIR_LOG_GAIN_HF * air) : 1;
}

/* Returns the most that the voice's `gain` will be from now on. */
static float own_rank_gain(const struct voice *voice, double time_s)
{
    const struct fade *gain = &voice->fades[voice_fade_index(VOICE_gain)];
    return greater(fade_value(gain, time_s), gain->to) * voice->args.gain_scale;
}

float space_shape(const struct world *world, const struct voice *voice, double time_s)
{
    const struct voice_args *args = &voice->args;
    const struct listeners *listeners = &world->listeners;
    int nearest = listeners->is_split ? nearest_listener(listeners, args) : 0;
    struct vec3 path = listener_path_to(&listeners->all[nearest], args);
    /* A voice that faces away is still heard in the reverb. */
    float by_reverb = world->effects[0].is_on || world_has_near_zones(world) ? 0.25f * args->send : 0;
    float cone = greater(cone_gain(args->cone_gain, outside_cone(args, vec3_unit(path))), by_reverb);
    float own = greater(own_rank_gain(voice, time_s), LEAST_OWN_GAIN);
    float distance = vec3_length(path), gain = falloff_gain(voice, distance) * cone;
    if (args->sends.count && !voice->falloff)
        gain = greater(gain, sends_rank_falloff(world, args, law_of(voice), distance));
    return attenuation_limit(args, own * gain) / own;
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
    float muffling = fade_value(&voice->fades[voice_fade_index(VOICE_occlusion)], time_s) +
                     fade_value(&voice->fades[voice_fade_index(VOICE_obstruction)], time_s);
    return greater(own_rank_gain(voice, time_s), voice->args.min_gain > 0 ? LEAST_OWN_GAIN : 0) *
           shaped(voice, fade_value(&voice->fade_out, time_s)) * muffle(muffling, MUFFLE_HALVINGS);
}

/* A short fade in is not smoothed at all, because it marks a downbeat. */
static float growth_of(const struct voice *voice, const struct channel *channel, double time_s)
{
    const struct fade *fade_in = &voice->fade_in;
    float progress = channel->progress;
    if (time_s < voice->fading_until_s + SHORT_FADE_S) {
        bool is_short = fade_in->length_s > 0 && fade_in->length_s < SHORT_FADE_S &&
                        time_s < fade_end_s(fade_in) + SHORT_FADE_S;
        progress *= fade_progress(&voice->fades[voice_fade_index(VOICE_gain)], time_s) *
                    (is_short ? 0 : shaped(voice, fade_value(fade_in, time_s)));
    }
    return progress < 1 ? 1 / greater(progress, LEAST_PROGRESS) - 1 : 0;
}

/* A mono 2D sound has only one virtual speaker, so panning moves that speaker. */
static struct vec3 direction_of(const struct voice *voice, struct vec3 toward, float pan)
{
    const struct voice_args *args = &voice->args;
    if (args->position.set)
        return toward;
    bool moves =
        args->virtual_speakers && pan != 0 && voice->media.format && voice->media.format->channels == 1;
    return moves ? (struct vec3){sinf(pan * (float)M_PI_2), 0, -cosf(pan * (float)M_PI_2)} : toward;
}

/* No factor can raise a product of 0, so `clamp` is then the clamped gain itself. */
static float clamp_factor(float unclamped, float clamped)
{
    return clamped == unclamped ? 1 : unclamped > LEAST_OWN_GAIN ? clamped / unclamped : clamped;
}

static void compute_sound(const struct world *world, const struct voice *voice, double time_s,
                          struct levels *levels, struct sound *sound, bool with_sends)
{
    const struct voice_args *args = &voice->args;
    const struct channel *channel = &world->channels[args->channel];
    struct view view = view_of(world, voice);
    const struct listener_args *listener = &world->listeners.all[view.listener].args;
    float distance = view.distance, outside = view.outside_cone;
    float occlusion = fade_value(&voice->fades[voice_fade_index(VOICE_occlusion)], time_s);
    float obstruction = fade_value(&voice->fades[voice_fade_index(VOICE_obstruction)], time_s);
    float pan = fade_value(&voice->fades[voice_fade_index(VOICE_pan)], time_s);
    *levels = (struct levels){
        .voice = fade_value(&voice->fades[voice_fade_index(VOICE_gain)], time_s) * args->gain_scale,
        .fade = shaped(voice, fade_value(&voice->fade_in, time_s) * fade_value(&voice->fade_out, time_s)),
        .channel = channel->gain,
        .duck = channel->duck * world->duck,
        .trim = channel->trim,
        .client = world->volume,
        .distance = falloff_gain(voice, distance),
        .cull = attenuation_cull(attenuation_cull_inverse(args->cull), distance),
        .cone = cone_gain(args->cone_gain, outside),
        .occlusion = muffle(occlusion, MUFFLE_HALVINGS),
        .obstruction = muffle(obstruction, MUFFLE_HALVINGS),
        .direct = args->direct_gain,
        .dry = channel->treatment.dry,
    };
    float both =
        levels->fade * levels->channel * levels->trim * levels->duck * levels->cull * levels->occlusion;
    float unclamped = levels->voice * levels->distance * levels->cone;
    float direct = attenuation_limit(args, unclamped);
    levels->clamp = clamp_factor(unclamped, direct);
    float both_hf = channel->lowpass * muffle(occlusion, MUFFLE_HF_HALVINGS);
    float cone_hf = cone_gain(args->cone_gain_hf, outside);
    float heard = direct * both * levels->client * levels->obstruction * levels->direct;
    float audible = greater(levels->dry, channel->treatment.wet);
    float own = direct * levels->fade * levels->channel * channel->duck * levels->cull * levels->occlusion *
                levels->obstruction * levels->direct;
    *sound = (struct sound){
        .positioned = args->position.set,
        .virtual_speakers = args->virtual_speakers,
        .fades_in = args->fade > 0,
        .direction = direction_of(voice, view.direction, pan),
        .dry = lesser(heard * levels->dry, MAX_GAIN),
        .dry_hf = both_hf * muffle(obstruction, MUFFLE_HF_HALVINGS) * args->direct_gain_hf *
                  (args->direct_auto_gain_hf ? cone_hf : 1) * air_gain_hf(listener, voice, distance),
        .dry_lf = args->direct_gain_lf,
        .has_filters = args->direct_gain_hf != 1 || args->direct_gain_lf != 1 || args->sends.count,
        .level = lesser(heard * audible, MAX_GAIN),
        .own_level = lesser(own * audible, MAX_GAIN),
        .growth = growth_of(voice, channel, time_s),
        .pan = pan,
        .lowpass_hz = channel->treatment.lowpass_hz,
        .highpass_hz = channel->treatment.highpass_hz,
    };
    if (args->position.set)
        extent_compute(voice, distance, time_s, sound);
    /* The mixer applies a client's volume below 1 to the effects' output. */
    float to_effects = both * greater(levels->client, 1);
    if (channel->treatment.send_count)
        channel_effects_add_sends(world, &channel->treatment,
                                  direct * to_effects * levels->obstruction * levels->direct, sound);
    if (!with_sends || !sends_are_possible(world, args))
        return;
    struct travel travel = {.listener = listener,
                            .law = law_of(voice),
                            .distance = distance,
                            .falloff = levels->distance,
                            .cone = levels->cone,
                            .cone_hf = cone_hf,
                            .own_gain = levels->voice,
                            .gain = to_effects,
                            .gain_hf = both_hf};
    sends_compute(world, voice, &travel, sound);
}

void space_compute_sound(const struct world *world, const struct voice *voice, double time_s,
                         struct levels *levels, struct sound *sound)
{
    compute_sound(world, voice, time_s, levels, sound, true);
}

void space_estimate_sound(const struct world *world, const struct voice *voice, double time_s,
                          struct levels *levels, struct sound *sound)
{
    compute_sound(world, voice, time_s, levels, sound, !world_has_near_zones(world));
}
