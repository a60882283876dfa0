/* The recorded responses, against OpenAL's own rendering from the same points. */
#include "daemon/base/openal.h"
#include "daemon/mixer/bed/grid.h"
#include "daemon/mixer/bed/head.h"
#include "tests/support/process.h"

enum { BLOCK = 100, FRAMES = BLOCK + HEAD_FRAMES + HEAD_SLACK_FRAMES };

static void compare_at(struct head *head, ALCdevice *device, ALuint source, const float *noise, int point)
{
    float theirs[FRAMES][2];
    struct vec3 direction = grid_direction(point);
    alSource3f(source, AL_POSITION, direction.x, direction.y, direction.z);
    alSourcePlay(source);
    alcRenderSamplesSOFT(device, theirs, FRAMES);
    alSourceRewind(source);
    for (int ear = 0; ear < 2; ear++) {
        float ours[FRAMES] = {0}, peak = 0;
        int frames = head_add(head, point, ear, noise, ours);
        for (int i = 0; i < FRAMES; i++) {
            assert_near(i < frames ? ours[i] : 0, theirs[i][ear], 1e-5);
            peak = fmaxf(peak, fabsf(ours[i]));
        }
        assert_true(peak > 0.01);
    }
}

static void compare_at_rate(int rate)
{
    ALCdevice *device = alcLoopbackOpenDeviceSOFT(NULL);
    ALCcontext *context =
        alcCreateContext(device, (ALCint[]){ALC_FREQUENCY, rate, ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT,
                                            ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT, ALC_HRTF_SOFT, ALC_TRUE,
                                            ALC_OUTPUT_LIMITER_SOFT, ALC_FALSE, 0});
    assert_true(alcSetThreadContext(context));
    struct head *head = head_record(&(struct mixer_config){.rate = rate, .block_frames = BLOCK});
    assert_non_null(head);
    float noise[2 * FRAMES] = {0};
    for (int i = 0; i < BLOCK; i++)
        noise[i] = (float)drand48() - 0.5f;
    ALuint buffer, source;
    alGenBuffers(1, &buffer);
    alBufferData(buffer, AL_FORMAT_MONO_FLOAT32, noise, sizeof noise, rate);
    alGenSources(1, &source);
    alSourcei(source, AL_BUFFER, (ALint)buffer);
    for (int point = 0; point < GRID_POINTS; point++)
        compare_at(head, device, source, noise, point);
    head_free(head);
    alcSetThreadContext(NULL);
    alcDestroyContext(context);
    alcCloseDevice(device);
}

TEST(every_point_sounds_as_it_does_in_openal)
{
    compare_at_rate(48000);
    compare_at_rate(44100);
}

RUN_TESTS(SANDBOXED(every_point_sounds_as_it_does_in_openal))
