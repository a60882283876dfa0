#include "daemon/mixer/bed/outlet.h"

#include <string.h>

/* Every supported version has AL_SOFTX_map_buffer, but none has it in its headers. These are that extension's
 * bits for writing, and for a mapping that lasts while the buffer plays. */
enum { MAP_ACCESS = 2 | 4 };

bool outlet_set_up(struct outlet_setup *setup, const struct mixer_config *config)
{
    if (!alIsExtensionPresent("AL_SOFTX_map_buffer"))
        return false;
    setup->config = config;
    setup->allocate = __extension__(__typeof__(setup->allocate)) alGetProcAddress("alBufferStorageSOFT");
    setup->map = __extension__(__typeof__(setup->map)) alGetProcAddress("alMapBufferSOFT");
    alGetError();
    alGenFilters(1, &setup->mute);
    alFilteri(setup->mute, AL_FILTER_TYPE, AL_FILTER_LOWPASS);
    alFilterf(setup->mute, AL_LOWPASS_GAIN, 0);
    return openal_succeeded() && setup->allocate && setup->map;
}

static bool generate(struct outlet *outlet, const struct outlet_setup *setup, struct vec3 direction,
                     ALuint slot)
{
    ALuint buffer = 0, source = 0;
    ALsizei bytes = setup->config->block_frames * (ALsizei)sizeof(float);
    alGetError();
    alGenBuffers(1, &buffer);
    setup->allocate(buffer, AL_FORMAT_MONO_FLOAT32, NULL, bytes, setup->config->rate, MAP_ACCESS);
    float *block = setup->map(buffer, 0, bytes, MAP_ACCESS);
    if (block)
        alGenSources(1, &source);
    if (!source) {
        alDeleteBuffers(1, &buffer);
        alGetError();
        return false;
    }
    alSourcei(source, AL_BUFFER, (ALint)buffer);
    alSourcei(source, AL_LOOPING, AL_TRUE);
    alSourcei(source, AL_SOURCE_RELATIVE, AL_TRUE);
    alSourcef(source, AL_ROLLOFF_FACTOR, 0);
    alSource3f(source, AL_POSITION, direction.x, direction.y, direction.z);
    if (slot) {
        alSourcei(source, AL_DIRECT_FILTER, (ALint)setup->mute);
        alSource3i(source, AL_AUXILIARY_SEND_FILTER, (ALint)slot, 0, AL_FILTER_NULL);
    }
    *outlet = (struct outlet){source, block, 0};
    return true;
}

float *outlet_sound(struct outlet *outlet, const struct outlet_setup *setup, struct vec3 direction,
                    ALuint slot)
{
    if (!outlet->source && !generate(outlet, setup, direction, slot))
        return NULL;
    if (!outlet->blocks_left)
        alSourcePlay(outlet->source);
    outlet->blocks_left = setup->config->fade_blocks;
    return outlet->block;
}

void outlet_rest(struct outlet *outlet, const struct outlet_setup *setup)
{
    if (outlet->blocks_left == setup->config->fade_blocks)
        memset(outlet->block, 0, (size_t)setup->config->block_frames * sizeof(float));
    if (outlet->blocks_left && !--outlet->blocks_left)
        alSourceRewind(outlet->source);
}
