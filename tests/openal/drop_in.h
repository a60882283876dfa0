/* What the tests of the drop-in alone share, beyond the harness. Test thread. */
#pragma once

#include "tests/openal/harness.h"

/* Opens the drop-in on a daemon with the manual clock. */
static inline struct openal *open_drop_in(void)
{
    return openal_open(DROP_IN, (struct openal_setup){0});
}

/* Opens the drop-in on whichever daemon is running, or on none. */
static inline struct openal *open_drop_in_as_a_game_does(void)
{
    struct openal *al = openal_load(DROP_IN);
    al->device = al->alcOpenDevice(NULL);
    al->context = al->alcCreateContext(al->device, NULL);
    assert_true(al->alcMakeContextCurrent(al->context));
    return al;
}

/* A new buffer that holds mono floats at RATE. */
static inline ALuint buffer_of(struct openal *al, const float *samples, int frames)
{
    ALuint buffer = 0;
    al->alGenBuffers(1, &buffer);
    al->alBufferData(buffer, AL_FORMAT_MONO_FLOAT32, samples, frames * (ALsizei)sizeof(float), RATE);
    return buffer;
}

/* A new source whose queue holds the samples, cut into `count` buffers of `frames` each. */
static inline ALuint queue_of(struct openal *al, const float *samples, int count, int frames)
{
    ALuint source = openal_source(al, 0);
    for (int i = 0; i < count; i++)
        al->alSourceQueueBuffers(source, 1, &(ALuint){buffer_of(al, samples + i * frames, frames)});
    assert_int_equal(al->alGetError(), AL_NO_ERROR);
    return source;
}

static inline ALuint play_loop(struct openal *al, ALuint buffer)
{
    ALuint source = openal_source(al, buffer);
    al->alSourcei(source, AL_LOOPING, AL_TRUE);
    al->alSourcePlay(source);
    return source;
}

static inline ALint state_of(struct openal *al, ALuint source)
{
    return openal_source_int(al, source, AL_SOURCE_STATE);
}

/* Renders until a change has settled, and returns the next tenth of a second. */
static inline struct samples settled(struct openal *al)
{
    return samples_part(openal_render(al, 0.2), 0.1, 0.2);
}
