#include "client-lib/openal/playback/sound_mapping.h"

#include "client-lib/openal/efx/efx.h"

#include <sys/param.h>

#define FARTHEST 1e9f

static float clamp(float value, float least, float most)
{
    return MIN(MAX(value, least), most);
}

static foley_vec3 vector_of(const float *values)
{
    return (foley_vec3){clamp(values[0], -FARTHEST, FARTHEST), clamp(values[1], -FARTHEST, FARTHEST),
                        clamp(values[2], -FARTHEST, FARTHEST)};
}

static bool is_positioned(const struct source *source)
{
    if (source->settings.spatialize != AL_AUTO_SOFT)
        return source->settings.spatialize;
    return queue_first(&source->queue)->format->channels == 1;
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
    ALenum model = context->sources_have_own_model ? settings->distance_model : context->distance_model;
    foley_sound sound = FOLEY_SOUND_INIT;
    sound.gain = MIN(clamp(settings->gain, settings->min_gain, settings->max_gain), 100);
    sound.pitch = sound_mapping_pitch(source);
    sound.paused = source->state == AL_PAUSED;
    sound.positioned = is_positioned(source);
    sound.relative = settings->is_relative;
    sound.position = vector_of(settings->position);
    sound.velocity = vector_of(settings->velocity);
    sound.direction = vector_of(settings->direction);
    sound.reference = clamp(settings->reference_distance, 1e-6f, FARTHEST);
    sound.max = settings->max_distance;
    sound.rolloff = model == AL_NONE ? 0 : MIN(settings->rolloff, 1000);
    sound.cone_inner = settings->cone_inner;
    sound.cone_outer = settings->cone_outer;
    sound.cone_gain = settings->cone_gain;
    efx_map_source(context, source, &sound);
    return sound;
}

void sound_mapping_move(const struct context *context, const struct source *source)
{
    if (is_positioned(source))
        foley_set_position(context->audio, source->voice, vector_of(source->settings.position),
                           vector_of(source->settings.velocity));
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
    listener.air = 0;
    listener.doppler = MIN(context->doppler_factor, 10);
    /* Foley refuses an orientation that is zero or parallel, and OpenAL does not. */
    if (foley_set_listener(context->audio, &listener) != FOLEY_OK) {
        listener.forward = upright.forward;
        listener.up = upright.up;
        foley_set_listener(context->audio, &listener);
    }
    foley_set_channel_gain(context->audio, 0, MIN(given->gain, 100), 0);
}
