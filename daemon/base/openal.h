/* Declares OpenAL Soft and its extensions, for the mixer and the output only. Any thread that has an OpenAL
 * context. Every supported version exports the extensions' functions, so they are called directly. */
#pragma once

#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>
#include <AL/efx.h>

#include <stdbool.h>

static inline ALenum openal_float_format(int channels)
{
    return channels == 1   ? AL_FORMAT_MONO_FLOAT32
           : channels == 2 ? AL_FORMAT_STEREO_FLOAT32
           : channels == 4 ? AL_FORMAT_QUAD32
           : channels == 6 ? AL_FORMAT_51CHN32
           : channels == 7 ? AL_FORMAT_61CHN32
                           : AL_FORMAT_71CHN32;
}

static inline bool openal_succeeded(void)
{
    return alGetError() == AL_NO_ERROR;
}
