/* The formats of buffers, and arguments on which OpenAL Soft itself would crash or misbehave. */
#include "tests/openal/drop_in.h"

#include <float.h>
#include <limits.h>

enum { FRAMES = 4160 }; /* a whole number of blocks of both kinds of ADPCM */

static const struct {
    const char *name;
    int bytes;
} formats[] = {{"STEREO8", 2 * FRAMES},
               {"STEREO16", 4 * FRAMES},
               {"STEREO_FLOAT32", 8 * FRAMES},
               {"STEREO_DOUBLE_EXT", 16 * FRAMES},
               {"STEREO_MULAW", 2 * FRAMES},
               {"STEREO_ALAW_EXT", 2 * FRAMES},
               {"STEREO_IMA4", FRAMES / 65 * 72},
               {"STEREO_MSADPCM_SOFT", FRAMES / 64 * 76},
               {"MONO_IMA4", FRAMES / 65 * 36},
               {"MONO_MSADPCM_SOFT", FRAMES / 64 * 38},
               {"REAR8", 2 * FRAMES},
               {"REAR32", 8 * FRAMES},
               {"QUAD16", 8 * FRAMES},
               {"71CHN16", 16 * FRAMES}};

/* Random bytes are a valid sound in every format, but for floats, and for MS ADPCM, in which a run of large
 * codes makes the step overflow. */
static void *make_noise(const char *name, int bytes)
{
    unsigned seed = 1;
    uint8_t *data = keep(malloc((size_t)bytes));
    for (int i = 0; i < bytes; i++)
        data[i] = (uint8_t)rand_r(&seed);
    for (int i = 0; strstr(name, "MSADPCM") && i < bytes; i++)
        data[i] = (data[i] & 0x33) ^ (data[i] & 0x40 ? 0xff : 0);
    for (int i = 0; strstr(name, "32") && i < bytes / 4; i++)
        ((float *)data)[i] = (float)sin(i * i);
    for (int i = 0; strstr(name, "DOUBLE") && i < bytes / 8; i++)
        ((double *)data)[i] = sin(i * i);
    return data;
}

static struct samples render_format(struct openal *al, const char *name, int bytes)
{
    ALuint buffer;
    al->alGenBuffers(1, &buffer);
    ALenum format = al->alGetEnumValue(formatted("AL_FORMAT_%s", name));
    al->alBufferData(buffer, format, make_noise(name, bytes), bytes, RATE);
    ALuint source = openal_source(al, buffer);
    al->alSourcei(source, AL_DIRECT_CHANNELS_SOFT, AL_TRUE);
    al->alSourcef(source, AL_GAIN, 0.25f);
    al->alSourcePlay(source);
    return samples_part(openal_render(al, 24 * BLOCK_S), 0.01, 0.08);
}

/* 1 means that the two have the same shape, whatever their levels. */
static double correlation(struct samples a, struct samples b)
{
    double ab = 0, aa = 0, bb = 0;
    for (int64_t i = 0; i < a.frames * a.channels; i++) {
        ab += (double)a.values[i] * b.values[i];
        aa += (double)a.values[i] * a.values[i];
        bb += (double)b.values[i] * b.values[i];
    }
    return ab / sqrt(aa * bb);
}

/* Where a mono sound is placed is no matter of its format, so only one speaker is compared for those. */
static struct samples only_left(struct samples all)
{
    float *values = keep(calloc((size_t)all.frames, sizeof(float)));
    for (int64_t frame = 0; frame < all.frames; frame++)
        values[frame] = samples_at(all, frame, LEFT);
    return (struct samples){values, all.frames, 1, RATE};
}

TEST(each_format_decodes_to_the_same_samples_as_in_openal_soft)
{
    struct openal *real = openal_open(REAL, (struct openal_setup){.channels = 8});
    struct openal *ours = openal_open(DROP_IN, (struct openal_setup){.channels = 8});
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        /* OpenAL Soft 1.19 decodes these bytes differently from 1.25, with which the drop-in agrees. */
        if (strstr(formats[i].name, "IMA4") && openal_is_old())
            continue;
        struct samples wanted = render_format(real, formats[i].name, formats[i].bytes);
        struct samples heard = render_format(ours, formats[i].name, formats[i].bytes);
        bool is_mono = strstr(formats[i].name, "MONO");
        double likeness =
            is_mono ? correlation(only_left(wanted), only_left(heard)) : correlation(wanted, heard);
        if (!(likeness > 0.9999) || (!is_mono && samples_difference(wanted, heard) > 0.001))
            fail_msg("%s: the correlation is %f, and samples differ by up to %f", formats[i].name, likeness,
                     samples_difference(wanted, heard));
    }
}

TEST(a_format_that_cannot_be_played_has_no_value)
{
    struct openal *al = open_drop_in();
    assert_int_equal(al->alGetEnumValue("AL_FORMAT_61CHN16"), AL_FORMAT_61CHN16);
    assert_int_equal(al->alGetEnumValue("AL_FORMAT_BFORMAT3D_16"), 0);
}

TEST(a_rate_beyond_foleys_range_plays_at_the_right_pitch)
{
    struct openal *al = open_drop_in();
    float samples[4000];
    const int rates[] = {800, 400000}, cycles[] = {500, 10};
    for (int i = 0; i < 2; i++) {
        for (int frame = 0; frame < 4000; frame++)
            samples[frame] = (float)sin(2 * M_PI * cycles[i] * frame / 4000) / 2;
        ALuint buffer = buffer_of(al, samples, 1);
        al->alBufferData(buffer, AL_FORMAT_MONO_FLOAT32, samples, sizeof samples, rates[i]);
        ALuint source = play_loop(al, buffer);
        assert_near(samples_pitch(settled(al), LEFT), rates[i] * cycles[i] / 4000.0, 0.5);
        al->alSourceStop(source);
    }
}

TEST(a_buffer_that_is_filled_again_plays_its_new_sound)
{
    struct openal *al = open_drop_in();
    ALuint buffer = openal_tone(al, 500, 0.1, 0.3), source = play_loop(al, buffer);
    assert_true(samples_peak(settled(al)) > 0.1);
    al->alSourceStop(source);
    al->alSourcei(source, AL_BUFFER, 0);
    al->alBufferData(buffer, AL_FORMAT_MONO8, NULL, RATE, RATE);
    al->alSourcei(source, AL_BUFFER, (ALint)buffer);
    al->alSourcePlay(source);
    assert_true(samples_peak(settled(al)) < 1e-4);
    assert_int_equal(state_of(al, source), AL_PLAYING);
    assert_int_equal(rig_status("clients.1.clips"), 1);
}

#define assert_fails(error, call) assert_int_equal((al->call, al->alGetError()), error)

TEST(null_pointers_and_huge_counts_are_errors)
{
    struct openal *al = open_drop_in();
    ALuint buffer = openal_tone(al, 500, 0.1, 0.3), source = openal_source(al, 0);
    float x;
    assert_fails(AL_INVALID_VALUE, alGenSources(1, NULL));
    assert_fails(AL_INVALID_VALUE, alGenBuffers(1, NULL));
    assert_fails(AL_INVALID_VALUE, alDeleteSources(1, NULL));
    assert_fails(AL_INVALID_VALUE, alDeleteBuffers(1, NULL));
    assert_fails(AL_INVALID_VALUE, alSourcePlayv(2, NULL));
    assert_fails(AL_INVALID_VALUE, alSourceQueueBuffers(source, 1, NULL));
    assert_fails(AL_INVALID_VALUE, alSourceUnqueueBuffers(source, 1, NULL));
    assert_fails(AL_INVALID_VALUE, alSourcefv(source, AL_POSITION, NULL));
    assert_fails(AL_INVALID_VALUE, alGetSource3f(source, AL_POSITION, &x, NULL, &x));
    assert_fails(AL_INVALID_VALUE, alListeneriv(AL_ORIENTATION, NULL));
    assert_fails(AL_INVALID_VALUE, alBufferiv(buffer, AL_LOOP_POINTS_SOFT, NULL));
    assert_fails(AL_INVALID_VALUE, alGetFloatv(AL_DOPPLER_FACTOR, NULL));
    assert_fails(AL_INVALID_VALUE, alIsExtensionPresent(NULL));
    assert_fails(AL_OUT_OF_MEMORY, alGenSources(INT_MAX, &source));
    assert_fails(AL_OUT_OF_MEMORY, alGenBuffers(INT_MAX, &buffer));
    assert_fails(AL_NO_ERROR, alBufferi(buffer, AL_UNPACK_BLOCK_ALIGNMENT_SOFT, INT_MAX));
    assert_fails(AL_INVALID_VALUE, alBufferData(buffer, AL_FORMAT_71CHN32, &x, 32, RATE));
    assert_fails(AL_NO_ERROR, alDeleteSources(2, (ALuint[]){source, source}));
    assert_fails(AL_NO_ERROR, alDeleteBuffers(2, (ALuint[]){buffer, buffer}));
    assert_null(al->alGetProcAddress(NULL));
}

TEST(stale_devices_and_contexts_are_errors)
{
    struct openal *al = open_drop_in();
    ALCdevice *device = al->device;
    ALCcontext *context = al->context;
    openal_close(al);
    assert_false(al->alcMakeContextCurrent(context));
    assert_int_equal(al->alcGetError(NULL), ALC_INVALID_CONTEXT);
    assert_null(al->alcCreateContext(device, NULL));
    assert_int_equal(al->alcGetError(NULL), ALC_INVALID_DEVICE);
    assert_false(al->alcCloseDevice(device) || al->alcResetDeviceSOFT(device, NULL) ||
                 al->alcAdvanceFOLEY(device, 1));
    al->alcDestroyContext(context);
    al->alcSuspendContext(context);
    assert_fails(AL_INVALID_OPERATION, alSourcePlay(1));
}

/* OpenAL accepts these and Foley does not, so each must be brought into range on its way. */
TEST(extreme_values_neither_stop_a_source_nor_keep_it_from_starting)
{
    struct openal *al = open_drop_in();
    const ALenum scalars[] = {AL_GAIN,           AL_PITCH,        AL_MIN_GAIN,          AL_MAX_GAIN,
                              AL_ROLLOFF_FACTOR, AL_MAX_DISTANCE, AL_REFERENCE_DISTANCE};
    const float *ruler = ruler_samples(0.1);
    for (int is_large = 0; is_large < 2; is_large++) {
        float value = is_large ? FLT_MAX : 0;
        ALuint sources[] = {openal_source(al, buffer_of(al, ruler, BLOCK)),
                            queue_of(al, ruler, 2, 8 * BLOCK)};
        for (int i = 0; i < 2; i++) {
            for (size_t k = 0; k < sizeof scalars / sizeof *scalars; k++)
                al->alSourcef(sources[i], scalars[k], value);
            al->alSource3f(sources[i], AL_POSITION, value, -value, value);
            al->alSource3f(sources[i], AL_VELOCITY, value, -value, value);
            al->alSourcei(sources[i], AL_LOOPING, AL_TRUE);
        }
        al->alListenerfv(AL_ORIENTATION, (float[]){value, value, value, value, value, value});
        al->alSourcePlayv(2, sources);
        assert_int_equal(al->alGetError(), AL_NO_ERROR);
        assert_true(isfinite(samples_rms(openal_render(al, 0.05), LEFT)));
        assert_int_equal(state_of(al, sources[0]), AL_PLAYING);
        assert_int_equal(state_of(al, sources[1]), AL_PLAYING);
    }
}

TEST(buffer_that_the_daemon_had_no_room_for_plays_once_there_is_room)
{
    struct openal *al = openal_open(DROP_IN, (struct openal_setup){.daemon_flags = "--client-memory 1MiB"});
    ALuint first = play_loop(al, openal_tone(al, 1000, 4, 0.5));
    openal_render(al, 0.01);
    ALuint second = play_loop(al, openal_tone(al, 400, 4, 0.5));
    openal_render(al, 0.01);
    assert_int_equal(state_of(al, second), AL_STOPPED);
    al->alDeleteSources(1, &first);
    openal_render(al, 1.1);
    al->alSourcePlay(second);
    assert_between(samples_peak(settled(al)), 0.2, 0.5);
}

RUN_TESTS(WITH_OPENAL(buffer_that_the_daemon_had_no_room_for_plays_once_there_is_room),
          WITH_OPENAL(each_format_decodes_to_the_same_samples_as_in_openal_soft),
          WITH_OPENAL(a_format_that_cannot_be_played_has_no_value),
          WITH_OPENAL(a_rate_beyond_foleys_range_plays_at_the_right_pitch),
          WITH_OPENAL(a_buffer_that_is_filled_again_plays_its_new_sound),
          WITH_OPENAL(null_pointers_and_huge_counts_are_errors),
          WITH_OPENAL(stale_devices_and_contexts_are_errors),
          WITH_OPENAL(extreme_values_neither_stop_a_source_nor_keep_it_from_starting))
