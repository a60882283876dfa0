/* How much room a positioned voice takes up, as the listener hears it from a distance. These are pure
 * functions, for any thread. */
#pragma once

#include "daemon/scene/records/voice.h"

/* Returns 1 for a listener outside the voice's radius. Within it, this falls to 0 at the centre, where the
 * voice has no direction left. */
static inline float extent_directness(const struct voice_args *args, float distance)
{
    return distance < args->radius ? distance / args->radius : 1;
}

/* Fills in the sound's `spread`, `is_wide` and `width`. Beyond its radius, a voice narrows as any object does
 * that is further away. */
static inline void extent_compute(const struct voice *voice, float distance, double time_s,
                                  struct sound *sound)
{
    const struct voice_args *args = &voice->args;
    float spread = fade_value(&voice->fades[voice_fade_index(VOICE_spread)], time_s);
    sound->spread = 1 - (1 - spread) * extent_directness(args, distance);
    sound->is_wide = args->width > 0 && !args->virtual_speakers && voice->media.format &&
                     voice->media.format->channels > 1;
    if (sound->is_wide)
        sound->width =
            args->width * (args->radius > 0 && distance > args->radius ? args->radius / distance : 1);
}
