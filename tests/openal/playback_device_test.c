/* What a loopback device cannot show, and so the random sequences cannot compare. Each test makes the same
 * assertions of both sides. OpenAL Soft plays on its null device here, in real time. */
#include "tests/openal/harness.h"

#include <pthread.h>

#define EACH_SIDE(al) \
    for (struct openal *al = first_side(); al; al = al->side == REAL ? openal_load(DROP_IN) : NULL)

enum { FAR_TOO_MANY = 100000 };

static struct openal *first_side(void)
{
    rig_start_daemon("--clock real --output null");
    return openal_load(REAL);
}

static void open_device(struct openal *al, const char *name, const ALCint *attributes)
{
    assert_non_null(al->device = al->alcOpenDevice(name));
    assert_non_null(al->context = al->alcCreateContext(al->device, attributes));
    assert_true(al->alcMakeContextCurrent(al->context));
}

static ALCint device_integer(struct openal *al, ALCenum name)
{
    ALCint value = -1;
    al->alcGetIntegerv(al->device, name, 1, &value);
    assert_int_equal(al->alcGetError(al->device), ALC_NO_ERROR);
    return value;
}

/* A list of names ends with an empty one. */
static void open_each_of(struct openal *al, ALCenum list, ALCenum default_name)
{
    char *wanted = formatted("%s", al->alcGetString(NULL, default_name));
    bool has_default = false;
    for (const char *name = al->alcGetString(NULL, list); *name; name += strlen(name) + 1) {
        has_default |= strcmp(name, wanted) == 0;
        open_device(al, name, NULL);
        assert_string_equal(al->alcGetString(al->device, list), name);
        openal_close(al);
    }
    assert_true(has_default);
}

TEST(every_listed_device_opens_and_the_default_is_listed)
{
    EACH_SIDE(al)
    {
        open_each_of(al, ALC_DEVICE_SPECIFIER, ALC_DEFAULT_DEVICE_SPECIFIER);
        open_each_of(al, ALC_ALL_DEVICES_SPECIFIER, ALC_DEFAULT_ALL_DEVICES_SPECIFIER);
    }
}

/* Games that were written for other implementations, or that saved a setting, ask for these. */
TEST(well_known_names_open_the_default_device)
{
    static const char *const names[] = {"", "OpenAL Soft"};
    EACH_SIDE(al)
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        open_device(al, names[i], NULL);
        openal_close(al);
    }
}

TEST(the_list_of_attributes_agrees_with_each_query)
{
    EACH_SIDE(al)
    {
        open_device(al, NULL,
                    (ALCint[]){ALC_MONO_SOURCES, 300, ALC_STEREO_SOURCES, 10, ALC_REFRESH, 60, 0x7777, 1, 0});
        ALCint size = device_integer(al, ALC_ATTRIBUTES_SIZE), list[100];
        assert_between(size, 11, 100);
        memset(list, 0x55, sizeof list);
        al->alcGetIntegerv(al->device, ALC_ALL_ATTRIBUTES, size - 1, list);
        assert_int_equal(al->alcGetError(al->device), ALC_INVALID_VALUE);
        al->alcGetIntegerv(al->device, ALC_ALL_ATTRIBUTES, size, list);
        int at = 0, required = 0;
        for (; list[at]; at += 2) {
            assert_true(at + 2 < size);
            assert_int_equal(list[at + 1], device_integer(al, list[at]));
            required += list[at] == ALC_FREQUENCY || list[at] == ALC_REFRESH || list[at] == ALC_SYNC ||
                        list[at] == ALC_MONO_SOURCES || list[at] == ALC_STEREO_SOURCES;
        }
        assert_int_equal(required, 5);
        assert_true(device_integer(al, ALC_MONO_SOURCES) >= 300 &&
                    device_integer(al, ALC_STEREO_SOURCES) >= 10);
        assert_true(device_integer(al, ALC_FREQUENCY) > 0 && device_integer(al, ALC_REFRESH) > 0);
    }
}

/* Some engines count the sources by making them until that fails. */
TEST(sources_run_out_but_not_before_the_number_that_the_device_gives)
{
    EACH_SIDE(al)
    {
        open_device(al, NULL, NULL);
        int most = device_integer(al, ALC_MONO_SOURCES) + device_integer(al, ALC_STEREO_SOURCES), made = 0;
        for (ALuint source; made <= FAR_TOO_MANY && (al->alGenSources(1, &source), !al->alGetError());)
            made++;
        assert_between(made, most, FAR_TOO_MANY);
    }
}

TEST(a_paused_device_holds_its_sources_in_the_playing_state)
{
    EACH_SIDE(al)
    {
        open_device(al, NULL, NULL);
        ALuint source = openal_source(al, openal_tone(al, 440, 0.01, 0.1));
        al->alcDevicePauseSOFT(al->device);
        al->alSourcePlay(source);
        for (int i = 0; i < 25; i++, await_pause()) {
            assert_int_equal(openal_source_int(al, source, AL_SOURCE_STATE), AL_PLAYING);
            assert_int_equal(openal_source_int(al, source, AL_SAMPLE_OFFSET), 0);
        }
        al->alcDeviceResumeSOFT(al->device);
        AWAIT(openal_source_int(al, source, AL_SOURCE_STATE) == AL_STOPPED);
    }
}

/* Some games suspend the context for as long as their window is hidden. */
TEST(sources_play_to_their_end_in_a_suspended_context)
{
    EACH_SIDE(al)
    {
        open_device(al, NULL, NULL);
        ALuint source = openal_source(al, openal_tone(al, 440, 0.03, 0.1));
        al->alSourcePlay(source);
        al->alcSuspendContext(al->context);
        AWAIT(openal_source_int(al, source, AL_SOURCE_STATE) == AL_STOPPED);
    }
}

static void end_frame(struct openal *al)
{
    al->alProcessUpdatesSOFT();
    al->alDeferUpdatesSOFT();
}

/* Some engines begin the next frame's deferral as soon as they have ended the last. */
TEST(changes_take_effect_for_a_game_that_is_always_deferring)
{
    EACH_SIDE(al)
    {
        open_device(al, NULL, NULL);
        ALuint source = openal_source(al, openal_tone(al, 440, 0.03, 0.1));
        al->alSourcef(source, AL_PITCH, 0);
        al->alDeferUpdatesSOFT();
        al->alSourcePlay(source);
        for (int frame = 0; frame < 10; frame++, await_pause())
            end_frame(al);
        al->alSourcef(source, AL_PITCH, 1);
        AWAIT((end_frame(al), openal_source_int(al, source, AL_SOURCE_STATE) == AL_STOPPED));
    }
}

/* Games take a smaller offset to mean that a loop has begun again. */
TEST(an_offset_never_steps_back_when_the_pitch_falls)
{
    EACH_SIDE(al)
    {
        open_device(al, NULL, NULL);
        ALuint source = openal_source(al, openal_tone(al, 440, 60, 0.1));
        al->alSourcePlay(source);
        for (int turn = 0, last = 0; turn < 150; turn++, await_pause()) {
            al->alSourcef(source, AL_PITCH, turn / 15 % 2 ? 0.1f : 1.5f);
            int offset = openal_source_int(al, source, AL_SAMPLE_OFFSET);
            assert_true(offset >= last || openal_source_int(al, source, AL_SOURCE_STATE) == AL_STOPPED);
            last = offset;
        }
    }
}

TEST(resetting_the_device_keeps_its_sources_playing)
{
    EACH_SIDE(al)
    {
        open_device(al, NULL, NULL);
        ALuint source = openal_source(al, openal_tone(al, 440, 0.05, 0.1));
        al->alSourcei(source, AL_LOOPING, AL_TRUE);
        al->alSourcePlay(source);
        assert_true(al->alcResetDeviceSOFT(al->device, (ALCint[]){ALC_HRTF_SOFT, ALC_FALSE, 0}));
        assert_int_equal(device_integer(al, ALC_HRTF_STATUS_SOFT), ALC_HRTF_DISABLED_SOFT);
        assert_int_equal(openal_source_int(al, source, AL_SOURCE_STATE), AL_PLAYING);
        al->alSourcei(source, AL_LOOPING, AL_FALSE);
        AWAIT(openal_source_int(al, source, AL_SOURCE_STATE) == AL_STOPPED);
    }
}

/* The specification forbids both, but games do them on the way out. OpenAL Soft can crash on the second. */
TEST(a_current_context_can_be_destroyed_and_a_device_closed_with_its_contexts)
{
    EACH_SIDE(al)
    {
        open_device(al, NULL, NULL);
        al->alSourcePlay(openal_source(al, openal_tone(al, 440, 1, 0.1)));
        al->alcDestroyContext(al->context);
        assert_null(al->alcGetCurrentContext());
        al->context = NULL;
        if (al->side == REAL)
            continue;
        ALCcontext *context = al->alcCreateContext(al->device, NULL);
        assert_true(al->alcMakeContextCurrent(context));
        al->alSourcePlay(openal_source(al, openal_tone(al, 440, 1, 0.1)));
        assert_true(al->alcCloseDevice(al->device));
        assert_null(al->alcGetCurrentContext());
        assert_false(al->alcMakeContextCurrent(context));
        assert_false(al->alcCloseDevice(al->device));
        assert_int_equal(al->alcGetError(NULL), ALC_INVALID_DEVICE);
        al->device = NULL;
    }
}

static void *use_second_device(void *argument)
{
    struct openal *al = argument;
    bool inherited = al->alcGetCurrentContext() == al->context && !al->alcGetThreadContext();
    ALCdevice *device = al->alcOpenDevice(NULL);
    ALCcontext *context = al->alcCreateContext(device, NULL);
    al->alcSetThreadContext(context);
    al->alListenerf(AL_GAIN, 0.25f);
    al->alListenerf(AL_GAIN, -1);
    bool is_own = al->alcGetContextsDevice(al->alcGetCurrentContext()) == device && device != al->device;
    al->alcSetThreadContext(NULL);
    al->alcDestroyContext(context);
    return al->alcCloseDevice(device) && inherited && is_own ? al : NULL;
}

TEST(a_threads_own_context_leaves_the_others_state_and_error_alone)
{
    EACH_SIDE(al)
    {
        open_device(al, NULL, NULL);
        pthread_t thread;
        void *succeeded = NULL;
        assert_int_equal(pthread_create(&thread, NULL, use_second_device, al), 0);
        pthread_join(thread, &succeeded);
        assert_non_null(succeeded);
        float gain = 0;
        al->alGetListenerf(AL_GAIN, &gain);
        assert_near(gain, 1, 0);
        assert_int_equal(al->alGetError(), AL_NO_ERROR);
    }
}

TEST(the_offset_with_latency_is_the_offset_and_a_latency)
{
    EACH_SIDE(al)
    {
        open_device(al, NULL, NULL);
        ALuint source = openal_source(al, openal_tone(al, 440, 60, 0.1));
        al->alSourcePlay(source);
        al->alSourcePause(source);
        al->alSourcei(source, AL_SAMPLE_OFFSET, RATE / 2);
        ALdouble seconds[2] = {-1, -1};
        ALint64SOFT fixed[2] = {-1, -1};
        al->alGetSourcedvSOFT(source, AL_SEC_OFFSET_LATENCY_SOFT, seconds);
        al->alGetSourcei64vSOFT(source, AL_SAMPLE_OFFSET_LATENCY_SOFT, fixed);
        assert_near(seconds[0], 0.5, 1e-6);
        assert_near((double)fixed[0] / 0x1p32, RATE / 2.0, 0.01);
        assert_between(seconds[1], 0, 1);
        assert_between((double)fixed[1], 0, 1e9);
        al->alSourcedvSOFT(source, AL_SEC_OFFSET_LATENCY_SOFT, seconds);
        assert_int_equal(al->alGetError(), AL_INVALID_OPERATION);
    }
}

RUN_TESTS(WITH_OPENAL(every_listed_device_opens_and_the_default_is_listed),
          WITH_OPENAL(well_known_names_open_the_default_device),
          WITH_OPENAL(the_list_of_attributes_agrees_with_each_query),
          WITH_OPENAL(sources_run_out_but_not_before_the_number_that_the_device_gives),
          WITH_OPENAL(a_paused_device_holds_its_sources_in_the_playing_state),
          WITH_OPENAL(sources_play_to_their_end_in_a_suspended_context),
          WITH_OPENAL(changes_take_effect_for_a_game_that_is_always_deferring),
          WITH_OPENAL(an_offset_never_steps_back_when_the_pitch_falls),
          WITH_OPENAL(resetting_the_device_keeps_its_sources_playing),
          WITH_OPENAL(a_current_context_can_be_destroyed_and_a_device_closed_with_its_contexts),
          WITH_OPENAL(a_threads_own_context_leaves_the_others_state_and_error_alone),
          WITH_OPENAL(the_offset_with_latency_is_the_offset_and_a_latency))
