/* The pool of OpenAL sources: they are reused, and a reused source sounds like a new one. */
#include "daemon/base/openal.h"
#include "tests/support/rig.h"

enum { DRIVER_SOURCES = 256 };

static void limit_driver(int sources)
{
    const char *settings = formatted("[general]\nsources=%d\n", sources);
    file_write(sandbox_path("openal.conf"), settings, strlen(settings));
}

/* Acts as a game engine without a pool: it makes a source for each sound, and deletes the finished ones once
 * a frame. Returns the number of OpenAL calls that failed. */
static int failures_of_create_per_sound(int sounds_a_frame, int frames, int frames_a_sound)
{
    ALCdevice *device = alcLoopbackOpenDeviceSOFT(NULL);
    const ALCint attributes[] = {
        ALC_FREQUENCY,  RATE, ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT, ALC_FORMAT_TYPE_SOFT,
        ALC_FLOAT_SOFT, 0};
    ALCcontext *context = alcCreateContext(device, attributes);
    alcMakeContextCurrent(context);
    ALuint *sources =
        keep(calloc((size_t)sounds_a_frame * (size_t)(frames + frames_a_sound), sizeof(ALuint)));
    int failures = 0;
    for (int i = 0; i < sounds_a_frame * (frames + frames_a_sound); i++) {
        int finished = i - sounds_a_frame * frames_a_sound;
        if (finished >= 0 && sources[finished])
            alDeleteSources(1, &sources[finished]);
        if (i < sounds_a_frame * frames)
            alGenSources(1, &sources[i]);
        failures += !openal_succeeded();
    }
    alcMakeContextCurrent(NULL);
    alcDestroyContext(context);
    alcCloseDevice(device);
    return failures;
}

TEST(reuse_plays_a_burst_that_fails_with_a_new_source_for_each_sound)
{
    enum { SOUNDS_A_FRAME = 48, FRAMES = FEWER_UNDER_TSAN(700, 140), FRAMES_A_SOUND = 6 };
    limit_driver(DRIVER_SOURCES);
    assert_true(failures_of_create_per_sound(SOUNDS_A_FRAME, FRAMES, FRAMES_A_SOUND) > 1.5 * FRAMES);
    foley *game = rig_start("--voices 240");
    foley_clip clip = steady(game, 0.004, FRAMES_A_SOUND * 3 * BLOCK_S);
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < SOUNDS_A_FRAME; i++)
            foley_play(game, PLAIN(clip));
        foley_wait_advance(game, 3 * BLOCK, TIMEOUT_S);
    }
    struct samples output = rig_output(0);
    double end_s = FRAMES * 3 * BLOCK_S;
    assert_between(samples_rms(samples_part(output, end_s - 1.2, end_s - 0.2), LEFT) / (0.004 * CENTRED), 180,
                   256);
    assert_int_equal(rig_status("pool.failures") + rig_status("voices.failed") + rig_status("voices.refused"),
                     0);
    assert_true(rig_status("pool.reuses") > 0.6 * SOUNDS_A_FRAME * FRAMES);
    assert_between(rig_status("pool.created"), 240, DRIVER_SOURCES);
    assert_int_equal(rig_status("voices.audible_high_water") >= SOUNDS_A_FRAME * FRAMES_A_SOUND, true);
}

TEST(pool_works_when_openal_gives_few_sources)
{
    limit_driver(24);
    foley *game = rig_start("");
    foley_clip quiet = steady(game, 0.001, 1);
    for (int i = 0; i < 100; i++)
        foley_loop(game, PLAIN(quiet));
    rig_render(0.2);
    foley_play(game, PLAIN(tone(game, 1000, 0.3, 0.5)));
    foley_play(game, WITH(sound_of(tone(game, 2000, 0.3, 0.2)), s.priority = 1));
    assert_near(samples_level(samples_part(rig_render(0.3), 0.1, 0.3), LEFT, 2000), 0.2 * CENTRED, 0.005);
    assert_int_equal(rig_status("pool.created"), rig_status("pool.limit"));
    assert_between(rig_status("pool.created"), 20, 32);
    AWAIT(strstr(rig_log(), "OpenAL gives only"));
}

static struct samples plain_sounds(foley *game)
{
    foley_clip clip = tone(game, 3000, 0.1, 0.5);
    int64_t first = rig.frames_read;
    foley_play(game, WITH(sound_of(clip), s.pitch = 0.9f));
    rig_render(48 * BLOCK_S);
    foley_play(game, AT(clip, -1, 0, -1));
    rig_render(48 * BLOCK_S);
    return rig_output(first);
}

static void check_recycling(const char *flags)
{
    foley *game = rig_start(flags);
    struct samples fresh = plain_sounds(game);
    foley_set_reverb_preset(game, "padded_cell", 0);
    foley_set_channel_lowpass(game, 1, 0.1f, 0);
    foley_voice voice =
        foley_loop(game, WITH(sound_at(tone(game, 200, 0.05, 0.9), 5, 2, 1), s.gain = 7, s.pitch = 1.7f,
                              s.channel = 1, s.occlusion = 0.5f, s.obstruction = 0.3f, s.velocity.x = 30,
                              s.direction.y = 1, s.cone_inner = 10, s.cone_gain = 0.5f, s.fade = 0.01,
                              s.offset = 0.013, s.at = foley_clock(game) + 0.0201));
    rig_render(48 * BLOCK_S);
    foley_stop(game, voice, 0);
    foley_set_reverb(game, NULL, 0);
    rig_render(480 * BLOCK_S);
    assert_near(samples_difference(plain_sounds(game), fresh), 0, 1e-7);
    assert_int_equal(rig_status("pool.created"), 1);
}

TEST(recycled_source_gives_the_same_samples_as_a_fresh_one)
{
    check_recycling("");
}

TEST(recycled_source_gives_the_same_samples_under_hrtf)
{
    check_recycling("--hrtf on");
}

TEST(high_water_marks_are_logged_once_a_band)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.001, 0.5);
    for (int i = 0; i < 120; i++) {
        foley_play(game, PLAIN(clip));
        rig_render(i == 59 ? 1 : BLOCK_S);
    }
    assert_int_equal(rig_status("pool.high_water"), 60);
    assert_int_equal(strtol(process_run("grep -c 'sources in use' %s", sandbox_path("log")).text, NULL, 10),
                     2);
    assert_int_equal(
        strtol(process_run("grep -c 'audible voices wanted' %s", sandbox_path("log")).text, NULL, 10), 2);
}

RUN_TESTS(RIGGED(reuse_plays_a_burst_that_fails_with_a_new_source_for_each_sound),
          RIGGED(pool_works_when_openal_gives_few_sources),
          RIGGED(recycled_source_gives_the_same_samples_as_a_fresh_one),
          RIGGED(recycled_source_gives_the_same_samples_under_hrtf),
          RIGGED(high_water_marks_are_logged_once_a_band))
