#include "tests/bench/openal_game.h"

float *hum_samples(double level)
{
    float *samples = keep(calloc(RATE, sizeof(float)));
    for (int i = 0; i < RATE; i++)
        samples[i] = (float)(level * sin(2 * M_PI * 220 * i / RATE));
    return samples;
}

ALuint openal_game_buffer(const float *samples, int frames)
{
    ALuint buffer;
    alGenBuffers(1, &buffer);
    alBufferData(buffer, AL_FORMAT_MONO_FLOAT32, samples, frames * (int)sizeof(float), RATE);
    return buffer;
}

void openal_game_open(struct openal_game *game, const ALCint *attributes)
{
    const ALCint playback[] = {ALC_MONO_SOURCES, LOOPS + SHOT_SOURCES, ALC_FREQUENCY, RATE, 0};
    *game =
        (struct openal_game){.device = attributes ? alcLoopbackOpenDeviceSOFT(NULL) : alcOpenDevice(NULL)};
    assert_true(alcMakeContextCurrent(alcCreateContext(game->device, attributes ? attributes : playback)));
    alGenSources(LOOPS, game->loops);
    alGenSources(SHOT_SOURCES, game->shots);
    assert_true(openal_succeeded());
}

void openal_game_set_up_loop(ALuint source, ALuint buffer, ALuint slot)
{
    alSourcei(source, AL_BUFFER, (ALint)buffer);
    alSourcei(source, AL_LOOPING, AL_TRUE);
    alSourcef(source, AL_GAIN, 0.5f);
    alSourcef(source, AL_REFERENCE_DISTANCE, 2);
    alSourcef(source, AL_MAX_DISTANCE, 60);
    alSourcef(source, AL_AIR_ABSORPTION_FACTOR, 1);
    alSource3i(source, AL_AUXILIARY_SEND_FILTER, (ALint)slot, 0, AL_FILTER_NULL);
}

void openal_game_start_loops(struct openal_game *game, int count, ALuint buffer, ALuint slot)
{
    for (int i = 0; i < count; i++)
        openal_game_set_up_loop(game->loops[i], buffer, slot);
    alSourcePlayv(count, game->loops);
}

void openal_game_frame(struct openal_game *game, const foley_listener *listener,
                       const foley_emitter *emitters, int shots)
{
    const float orientation[] = {listener->forward.x, listener->forward.y, listener->forward.z, 0, 1, 0};
    alDeferUpdatesSOFT();
    alListenerfv(AL_POSITION, &listener->position.x);
    alListenerfv(AL_VELOCITY, &listener->velocity.x);
    alListenerfv(AL_ORIENTATION, orientation);
    for (int i = 0; i < LOOPS; i++) {
        alSourcefv(game->loops[i], AL_POSITION, &emitters[i].position.x);
        alSourcefv(game->loops[i], AL_VELOCITY, &emitters[i].velocity.x);
    }
    for (int i = 0; i < shots; i++) {
        ALuint source = game->shots[game->next_shot++ % SHOT_SOURCES];
        ALint state;
        alGetSourcei(source, AL_SOURCE_STATE, &state);
        if (state == AL_PLAYING)
            alSourceStop(source);
        alSourcei(source, AL_BUFFER, (ALint)game->shot);
        alSourcefv(source, AL_POSITION, &emitters[i].position.x);
        alSourcePlay(source);
    }
    alProcessUpdatesSOFT();
}
