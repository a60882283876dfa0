/* Capture and loopback devices, which the drop-in passes to the system's OpenAL. */
#include "tests/openal/drop_in.h"

#include <dlfcn.h>

static struct openal *open_with_system_openal(void)
{
    Dl_info real;
    assert_true(dladdr(openal_load(REAL)->alGetError, &real));
    setenv("FOLEY_SYSTEM_OPENAL", real.dli_fname, 1);
    return open_drop_in();
}

static ALCcontext *open_loopback(struct openal *al, ALCdevice **device)
{
    const ALCint format[] = {ALC_FORMAT_CHANNELS_SOFT,
                             ALC_STEREO_SOFT,
                             ALC_FORMAT_TYPE_SOFT,
                             ALC_FLOAT_SOFT,
                             ALC_FREQUENCY,
                             RATE,
                             0};
    *device = al->alcLoopbackOpenDeviceSOFT(NULL);
    assert_true(al->alcIsRenderFormatSupportedSOFT(*device, RATE, ALC_STEREO_SOFT, ALC_FLOAT_SOFT));
    return al->alcCreateContext(*device, format);
}

TEST(a_loopback_context_renders_in_the_game_while_the_playback_context_plays_through_foley)
{
    struct openal *al = open_with_system_openal();
    ALuint source = play_loop(al, openal_tone(al, 500, 0.1, 0.3));
    ALCdevice *device;
    ALCcontext *loopback = open_loopback(al, &device);
    assert_true(al->alcMakeContextCurrent(loopback));
    assert_ptr_equal(al->alcGetContextsDevice(al->alcGetCurrentContext()), device);
    play_loop(al, openal_tone(al, 2000, 0.1, 0.3));
    al->alSourcef(source, AL_GAIN, -1);
    assert_int_equal(al->alGetError(), AL_INVALID_VALUE);

    float *values = keep(calloc(RATE / 10, 2 * sizeof(float)));
    al->alcRenderSamplesSOFT(device, values, RATE / 10);
    struct samples rendered = {values, RATE / 10, 2, RATE}, heard = settled(al);
    assert_true(samples_level(rendered, LEFT, 2000) > 0.1 && samples_level(rendered, LEFT, 500) < 0.01);
    assert_true(samples_level(heard, LEFT, 500) > 0.1 && samples_level(heard, LEFT, 2000) < 0.01);

    assert_true(al->alcMakeContextCurrent(al->context));
    assert_string_equal(al->alGetString(AL_RENDERER), "Foley");
    al->alcDestroyContext(loopback);
    assert_true(al->alcCloseDevice(device));
}

TEST(a_threads_own_context_wins_whichever_library_it_belongs_to)
{
    struct openal *al = open_with_system_openal();
    ALCdevice *device;
    ALCcontext *loopback = open_loopback(al, &device);
    ALCcontext *contexts[] = {loopback, al->context};
    const char *renderers[] = {"OpenAL Soft", "Foley"};
    for (int own = 0; own < 2; own++) {
        al->alcMakeContextCurrent(contexts[!own]);
        al->alcSetThreadContext(contexts[own]);
        assert_ptr_equal(al->alcGetThreadContext(), contexts[own]);
        assert_string_equal(al->alGetString(AL_RENDERER), renderers[own]);
        al->alcSetThreadContext(NULL);
        assert_ptr_equal(al->alcGetCurrentContext(), contexts[!own]);
        assert_string_equal(al->alGetString(AL_RENDERER), renderers[!own]);
    }
    al->alcMakeContextCurrent(NULL);
    assert_null(al->alcGetCurrentContext());
    al->alcDestroyContext(loopback);
    al->alcCloseDevice(device);
}

/* The microphone is ALSA's null device, which gives silence. OpenAL reads its settings once, so this test
 * comes first. */
TEST(a_capture_device_gives_samples)
{
    const char *alsa = "pcm.default { type null }\n";
    file_write(sandbox_path("alsa.conf"), alsa, strlen(alsa));
    setenv("ALSA_CONFIG_PATH", sandbox_path("alsa.conf"), 1);
    struct openal *al = open_with_system_openal();
    setenv("ALSOFT_DRIVERS", "alsa,null", 1);
    if (!*al->alcGetString(NULL, ALC_CAPTURE_DEVICE_SPECIFIER))
        skip(); /* conda-forge's OpenAL has no ALSA back end. */
    ALCdevice *microphone = al->alcCaptureOpenDevice(NULL, 8000, AL_FORMAT_MONO16, 8000);
    assert_non_null(microphone);
    al->alcCaptureStart(microphone);
    ALCint ready = 0;
    AWAIT((al->alcGetIntegerv(microphone, ALC_CAPTURE_SAMPLES, 1, &ready), ready >= 80));
    int16_t samples[80];
    al->alcCaptureSamples(microphone, samples, 80);
    al->alcCaptureStop(microphone);
    assert_int_equal(al->alcGetError(microphone), ALC_NO_ERROR);
    assert_true(al->alcCaptureCloseDevice(microphone));
    al->alcCaptureStart(al->device);
    assert_int_equal(al->alcGetError(al->device), ALC_INVALID_DEVICE);
}

/* Each case needs a process of its own, because the system's OpenAL is looked for once. Python cannot load a
 * sanitized library. */
TEST(loopback_fails_cleanly_if_the_systems_openal_is_missing_or_is_the_drop_in)
{
    if (SANITIZED)
        skip();
    const char *run =
        "FOLEY_SYSTEM_OPENAL=%s python3 -c 'import ctypes; al = ctypes.CDLL(\"" DROP_IN_PATH
        "\", ctypes.RTLD_GLOBAL); print(al.alcLoopbackOpenDeviceSOFT(None) != 0, al.alcGetError(None))'";
    const char *refusal = formatted("False %d\n", ALC_INVALID_VALUE);
    assert_contains(process_run(run, "").text, "True 0\n");
    assert_string_equal(process_run(run, sandbox_path("missing")).text, refusal);
    assert_string_equal(process_run(run, DROP_IN_PATH).text, refusal);
}

RUN_TESTS(WITH_OPENAL(a_capture_device_gives_samples),
          WITH_OPENAL(a_loopback_context_renders_in_the_game_while_the_playback_context_plays_through_foley),
          WITH_OPENAL(a_threads_own_context_wins_whichever_library_it_belongs_to),
          SANDBOXED(loopback_fails_cleanly_if_the_systems_openal_is_missing_or_is_the_drop_in))
