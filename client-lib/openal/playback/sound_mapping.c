#include "client-lib/openal/playback/sound_mapping.h"

#include "client-lib/openal/efx/efx.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

/* These are the ends of Foley's ranges. */
#define FARTHEST 1e9f
#define MOST_GAIN 100.0f
#define MOST_DOPPLER 10.0f

static const ALenum distance_models[] = {
    [FOLEY_MODEL_INVERSE] = AL_INVERSE_DISTANCE,
    [FOLEY_MODEL_INVERSE_CLAMPED] = AL_INVERSE_DISTANCE_CLAMPED,
    [FOLEY_MODEL_LINEAR] = AL_LINEAR_DISTANCE,
    [FOLEY_MODEL_LINEAR_CLAMPED] = AL_LINEAR_DISTANCE_CLAMPED,
    [FOLEY_MODEL_EXPONENT] = AL_EXPONENT_DISTANCE,
    [FOLEY_MODEL_EXPONENT_CLAMPED] = AL_EXPONENT_DISTANCE_CLAMPED,
    [FOLEY_MODEL_NONE] = AL_NONE,
};

static float clamp(float value, float least, float most)
{
    return MIN(MAX(value, least), most);
}

/* A vector that is too long keeps its direction. In OpenAL Soft, one that is very short has none. */
static foley_vec3 vector_of(const float *values)
{
    float longest = MAX(MAX(fabsf(values[0]), fabsf(values[1])), fabsf(values[2]));
    float scale = longest > FARTHEST ? 0.999f * FARTHEST / longest : longest > FLT_EPSILON ? 1 : 0;
    return (foley_vec3){values[0] * scale, values[1] * scale, values[2] * scale};
}

static bool is_mono(const struct source *source)
{
    return queue_first(&source->queue)->format->channels == 1;
}

static bool plays_direct(const struct source *source)
{
    return source->settings.has_direct_channels && !is_mono(source);
}

static bool is_positioned(const struct source *source)
{
    int spatialize = source->settings.spatialize;
    return spatialize == AL_AUTO_SOFT ? is_mono(source) : spatialize && !plays_direct(source);
}

static int32_t model_of(const struct context *context, const struct source *source)
{
    ALenum wanted =
        context->sources_have_own_model ? source->settings.distance_model : context->distance_model;
    int32_t model = 0;
    while (model < FOLEY_MODEL_NONE && distance_models[model] != wanted)
        model++;
    return model;
}

float sound_mapping_pitch(const struct source *source)
{
    const struct buffer *buffer = queue_first(&source->queue);
    return clamp(source->settings.pitch * ((float)buffer->rate / (float)buffer_played_rate(buffer)), 0.001f,
                 100);
}

foley_sound sound_mapping_source(const struct context *context, const struct source *source)
{
    const struct source_settings *settings = &source->settings;
    foley_sound sound = FOLEY_SOUND_INIT;
    sound.gain = MIN(settings->gain, MOST_GAIN);
    sound.min_gain = MIN(settings->min_gain, MOST_GAIN);
    sound.max_gain = settings->max_gain;
    sound.pitch = sound_mapping_pitch(source);
    sound.paused = source->state == AL_PAUSED;
    sound.positioned = is_positioned(source);
    sound.virtual_speakers = !plays_direct(source);
    sound.relative = settings->is_relative;
    sound.position = vector_of(settings->position);
    sound.velocity = vector_of(settings->velocity);
    sound.direction = vector_of(settings->direction);
    sound.model = model_of(context, source);
    sound.reference = settings->reference_distance > 0 ? MAX(settings->reference_distance, 1e-6f) : 0;
    sound.max = settings->max_distance;
    /* A level 1 daemon knows no models, but with this it still leaves the gain alone for AL_NONE. */
    sound.rolloff = sound.model == FOLEY_MODEL_NONE ? 0 : MIN(settings->rolloff, 1000);
    sound.room_rolloff = settings->room_rolloff;
    sound.air = settings->air_absorption;
    sound.doppler = settings->doppler_factor;
    sound.cone_inner = settings->cone_inner;
    sound.cone_outer = settings->cone_outer;
    sound.cone_gain = settings->cone_gain;
    sound.cone_gain_hf = settings->direct_gain_hf_auto ? settings->cone_gain_hf : 1;
    efx_map_source(context, source, &sound);
    return sound;
}

void sound_mapping_move(const struct context *context, const struct source *source)
{
    if (is_positioned(source))
        foley_set_position(context->audio, source->voice, vector_of(source->settings.position),
                           vector_of(source->settings.velocity));
}

/* OpenAL's speed is in the game's units, and Foley's in metres. A doppler factor beyond Foley's range becomes
 * a lower speed, which has the same effect. The result is never 0, since that would limit the effect. */
static float speed_of_sound(const struct context *context, float metres_per_unit)
{
    double speed =
        (double)context->speed_of_sound * (double)context->doppler_velocity * (double)metres_per_unit;
    double excess = (double)MAX(context->doppler_factor / MOST_DOPPLER, 1);
    return (float)MIN(MAX(speed / excess, 1e-12), 1e12);
}

void sound_mapping_send_listener(const struct context *context)
{
    const struct listener *given = &context->listener;
    foley_listener listener = FOLEY_LISTENER_INIT;
    foley_listener upright = listener;
    listener.position = vector_of(given->position);
    listener.velocity = vector_of(given->velocity);
    listener.forward = vector_of(given->orientation);
    listener.up = vector_of(given->orientation + 3);
    listener.metres_per_unit = clamp(given->metres_per_unit, 1e-6f, 1e6f);
    listener.doppler = MIN(context->doppler_factor, MOST_DOPPLER);
    listener.speed_of_sound = speed_of_sound(context, listener.metres_per_unit);
    /* Foley refuses an orientation that is zero or parallel, and OpenAL does not. */
    if (foley_set_listener(context->audio, &listener) != FOLEY_OK) {
        listener.forward = upright.forward;
        listener.up = upright.up;
        foley_set_listener(context->audio, &listener);
    }
    foley_set_channel_gain(context->audio, 0, MIN(given->gain, MOST_GAIN), 0);
}
