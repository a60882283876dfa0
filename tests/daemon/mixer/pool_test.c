/* The source pool, and who gets a source. */
#include "daemon/base/openal.h"
#include "tests/support/rig.h"

enum { DRIVER_SOURCES = 256 };

static void limit_driver(int sources)
{
    const char *settings = formatted("[general]\nsources=%d\n", sources);
    file_write(sandbox_path("openal.conf"), settings, strlen(settings));
}

/* An engine that makes a source for each sound, and deletes finished ones once a frame. */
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

TEST(burst_that_mutes_create_per_sound_is_served_by_reuse)
{
    enum { SOUNDS_A_FRAME = 48, FRAMES = 700, FRAMES_A_SOUND = 6 };
    limit_driver(DRIVER_SOURCES);
    assert_true(failures_of_create_per_sound(SOUNDS_A_FRAME, FRAMES, FRAMES_A_SOUND) > 1000);
    foley *game = rig_start("--voices 240");
    foley_clip clip = steady(game, 0.004, FRAMES_A_SOUND * 3 * BLOCK_S);
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < SOUNDS_A_FRAME; i++)
            foley_play(game, PLAIN(clip));
        foley_wait_advance(game, 3 * BLOCK, TIMEOUT_S);
    }
    struct samples output = rig_output(0);
    assert_between(samples_rms(samples_part(output, 10, 11), LEFT) / (0.004 * CENTRED), 180, 256);
    assert_int_equal(rig_status("pool.failures") + rig_status("voices.failed") + rig_status("voices.refused"),
                     0);
    assert_true(rig_status("pool.reuses") > 20000);
    assert_between(rig_status("pool.created"), 240, DRIVER_SOURCES);
    assert_int_equal(rig_status("voices.audible_high_water") >= SOUNDS_A_FRAME * FRAMES_A_SOUND, true);
}

TEST(pool_works_with_what_a_mean_driver_gives)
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

TEST(near_shot_is_heard_among_a_thousand_far_and_silent_loops)
{
    foley *game = rig_start("--voices 32");
    foley_clip hum = tone(game, 100, 1, 0.01);
    for (int i = 0; i < 1000; i++)
        foley_loop(game, WITH(sound_at(hum, 50, 0, (float)i), s.gain = (float)(i % 2)));
    rig_render(48 * BLOCK_S);
    assert_int_equal(rig_status("voices.real"), 32);
    assert_int_equal(rig_status("voices.virtual"), 968);
    foley_play(game, AT(tone(game, 2000, 0.1, 0.5), 0, 0, -1));
    assert_between(samples_onset(rig_render(0.1), 0.05), 0, 4);
}

TEST(music_and_ambience_come_through_five_hundred_shots_in_a_second)
{
    foley *game = rig_start("--voices 32");
    foley_voice music = foley_stream_pcm(game, WITH(sound_of((foley_clip){0}), s.gain = 0.2f), RATE, 1, 2);
    float *samples = keep(calloc(2 * RATE, sizeof(float)));
    for (int i = 0; i < 2 * RATE; i++)
        samples[i] = 0.2f * sinf((float)(2 * M_PI * 300 * i / RATE));
    foley_stream_push(game, music, samples, 2 * RATE, FOLEY_F32);
    foley_loop(game, WITH(sound_of(tone(game, 700, 1, 0.2)), s.gain = 0.2f, s.priority = 1));
    foley_clip shot = tone(game, 5000, 0.5, 0.01);
    for (int frame = 0; frame < 50; frame++) {
        for (int i = 0; i < 10; i++)
            foley_play(game, WITH(sound_of(shot), s.gain = 1 + (float)frame / 25));
        struct samples output = rig_render(0.02);
        assert_near(samples_level(output, LEFT, 300), 0.04 * CENTRED, 0.002);
        assert_near(samples_level(output, LEFT, 700), 0.04 * CENTRED, 0.002);
    }
}

static void walk_to(foley *game, float x)
{
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.position.x = x;
    foley_set_listener(game, &listener);
}

TEST(rising_tone_left_at_two_seconds_is_at_seven_on_return)
{
    foley *game = rig_start("");
    float *sweep = keep(calloc(10 * RATE, sizeof(float)));
    for (int i = 0; i < 10 * RATE; i++)
        sweep[i] = (float)(0.5 * sin(2 * M_PI * 500 * pow((double)i / RATE, 2)));
    foley_play(game, WITH(sound_at(foley_load_pcm(game, sweep, 10 * RATE, FOLEY_F32, RATE, 1), 0, 0, -1),
                          s.cull = 50));
    rig_render(2);
    walk_to(game, 100);
    assert_near(samples_peak(samples_part(rig_render(5), 0.05, 5)), 0, 0);
    assert_int_equal(rig_status("pool.in_use"), 0);
    walk_to(game, 0);
    assert_near(samples_pitch(samples_part(rig_render(0.2), 0.05, 0.15), LEFT) / 1000, 7.1, BLOCK_S);
}

TEST(virtual_voice_runs_waits_or_ends_as_it_asked)
{
    foley *game = rig_start("--voices 1");
    foley_clip clip = ruler(game, 5), loud = steady(game, 0.5, 96 * BLOCK_S);
    for (int policy = FOLEY_VIRTUAL_RUN; policy <= FOLEY_VIRTUAL_END; policy++) {
        foley_voice voice = foley_play(game, WITH(sound_of(clip), s.when_virtual = policy));
        rig_render(48 * BLOCK_S);
        foley_play(game, WITH(sound_of(loud), s.priority = 1));
        rig_render(48 * BLOCK_S);
        const int states[] = {FOLEY_VOICE_VIRTUAL, FOLEY_VOICE_WAITING, FOLEY_VOICE_ENDED};
        assert_int_equal(foley_get_voice(game, voice, NULL), states[policy]);
        struct samples output = rig_render(96 * BLOCK_S);
        if (policy == FOLEY_VIRTUAL_END)
            assert_int_equal(end_of(game, voice), FOLEY_END_STOLEN);
        else
            assert_near(heard_position(output, -1), (policy == FOLEY_VIRTUAL_RUN ? 192 : 96) * BLOCK_S, 1e-3);
        foley_stop_all(game, 0);
        rig_render(48 * BLOCK_S);
    }
    assert_int_equal(rig_status("voices.stolen"), 1);
}

TEST(voice_that_falls_silent_gives_up_its_source_though_others_are_free)
{
    foley *game = rig_start("");
    foley_voice silenced = foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    foley_loop(game, PLAIN(steady(game, 0.25, 1)));
    rig_render(48 * BLOCK_S);
    assert_int_equal(rig_status("voices.real"), 2);
    foley_set_gain(game, silenced, 0, 0);
    rig_render(48 * BLOCK_S);
    assert_int_equal(rig_status("voices.real"), 1);
    assert_near(samples_peak(rig_render(BLOCK_S)), 0.25 * CENTRED, 1e-3);
    foley_set_gain(game, silenced, 1, 0);
    rig_render(48 * BLOCK_S);
    assert_near(samples_peak(rig_render(BLOCK_S)), 0.75 * CENTRED, 1e-3);
}

TEST(set_and_stop_reach_a_virtual_voice)
{
    foley *game = rig_start("--voices 1 --resampler linear");
    foley_voice loud = foley_loop(game, WITH(sound_of(steady(game, 0.5, 1)), s.priority = 1));
    foley_voice changed = foley_play(game, PLAIN(ruler(game, 5)));
    foley_voice stopped = foley_loop(game, WITH(sound_of(steady(game, 0.9, 1)), s.gain = 2));
    rig_render(96 * BLOCK_S);
    foley_set_pitch(game, changed, 2, 0);
    foley_stop(game, stopped, 5);
    rig_render(96 * BLOCK_S);
    foley_stop(game, loud, 0);
    assert_near(heard_position(rig_render(48 * BLOCK_S), -1), (96 + 2 * 144) * BLOCK_S, 2e-3);
    assert_int_equal(end_of(game, stopped), FOLEY_END_STOPPED);
}

TEST(equals_do_not_evict_each_other_and_a_steal_does_not_click)
{
    foley *game = rig_start("--voices 1");
    foley_clip clip = tone(game, 100, 1, 0.4);
    foley_loop(game, PLAIN(clip));
    rig_render(0.1);
    foley_voice rival = foley_loop(game, PLAIN(clip));
    for (int i = 0; i < 20; i++) {
        foley_set_gain(game, rival, i % 2 ? 0.8f : 1.25f, 0);
        rig_render(0.02);
    }
    assert_int_equal(rig_status("pool.created") + rig_status("pool.reuses"), 1);
    double own = samples_largest_step(rig_output(0));
    foley_set_gain(game, rival, 1.5f, 0);
    assert_between(samples_largest_step(rig_render(0.2)), 1.4 * own, 2 * own);
    assert_int_equal(foley_get_voice(game, rival, NULL), FOLEY_VOICE_REAL);
}

TEST(ended_handle_never_touches_a_later_sound)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.5, 0.05);
    foley_voice old = foley_play(game, PLAIN(clip));
    rig_render(0.1);
    foley_loop(game, PLAIN(clip));
    assert_int_equal(foley_set_gain(game, old, 0, 0), FOLEY_OK);
    assert_int_equal(foley_stop(game, old, 0), FOLEY_OK);
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.5 * CENTRED, 1e-6);
}

TEST(flood_at_top_priority_cannot_silence_another_client)
{
    foley *flooder = rig_start("--voices 16"), *other = rig_game("other");
    foley_clip noise = tone(flooder, 5000, 0.2, 0.002);
    for (int i = 0; i < 100; i++)
        foley_loop(flooder, WITH(sound_of(noise), s.priority = 1000000));
    rig_render(0.1);
    assert_int_equal(rig_status("voices.real"), 16);
    foley_loop(other, WITH(sound_of(tone(other, 300, 1, 0.5)), s.gain = 0.1f, s.priority = -5));
    rig_render(0.04);
    for (int frame = 0; frame < 25; frame++) {
        for (int i = 0; i < 50; i++)
            foley_play(flooder,
                       WITH(sound_of(noise), s.priority = 1000000, s.gain = powf(1.5f, (float)(frame % 8))));
        assert_near(samples_level(rig_render(0.02), LEFT, 300), 0.05 * CENTRED, 0.002);
    }
    assert_int_equal(rig_status("clients.2.voices.real"), 1);
}

TEST(clip_limit_refuses_or_steals_the_oldest_or_the_quietest)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.1, 1);
    const float gains[] = {2, 1, 4};
    const double heard[] = {3, 5, 6};
    const int losers[] = {2, 0, 1};
    for (int steal = FOLEY_STEAL_NONE; steal <= FOLEY_STEAL_QUIETEST; steal++) {
        foley_voice voices[3];
        foley_limit_clip(game, clip, 2, (foley_steal)steal, 0);
        for (int i = 0; i < 3; i++)
            voices[i] = foley_loop(game, WITH(sound_of(clip), s.gain = gains[i]));
        assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.1 * heard[steal] * CENTRED, 1e-5);
        assert_int_equal(end_of(game, voices[losers[steal]]), steal ? FOLEY_END_STOLEN : FOLEY_END_REFUSED);
        foley_stop_all(game, 0);
    }
    assert_int_equal(rig_status("voices.refused"), 1);
    assert_int_equal(rig_status("voices.stolen"), 2);
}

TEST(channel_limit_covers_nested_channels_and_spaces_retriggers)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.1, 1);
    foley_set_channel_parent(game, 2, 1);
    foley_limit_channel(game, 1, 2, FOLEY_STEAL_OLDEST, 0.09);
    const double heard[] = {1, 1, 1 + 3, 1 + 3, 3 + 5};
    for (int i = 0; i < 5; i++) {
        foley_loop(game, WITH(sound_of(clip), s.gain = (float)i + 1, s.channel = 1 + i / 2 % 2));
        assert_near(samples_at(rig_render(0.05), 2300, LEFT), 0.1 * heard[i] * CENTRED, 1e-5);
    }
}

TEST(client_may_hold_its_limit_of_voices_and_no_more)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.001, 1);
    for (int i = 0; i < LIMIT_VOICES; i++)
        assert_int_not_equal(foley_loop(game, PLAIN(clip)).id, 0);
    assert_int_equal(foley_loop(game, PLAIN(clip)).id, 0);
    assert_int_equal(foley_last_result(), FOLEY_ERROR_QUOTA);
    assert_near(samples_at(rig_render(0.05), 2000, LEFT), 0.128 * CENTRED, 1e-4);
    foley_stop_all(game, 0);
    for (int i = 0; i < LIMIT_VOICES; i++)
        foley_loop(game, PLAIN(clip));
    rig_render(0.1);
    assert_int_equal(rig_status("voices.virtual"), LIMIT_VOICES - 128);
}

RUN_TESTS(RIGGED(burst_that_mutes_create_per_sound_is_served_by_reuse),
          RIGGED(pool_works_with_what_a_mean_driver_gives),
          RIGGED(recycled_source_gives_the_same_samples_as_a_fresh_one),
          RIGGED(recycled_source_gives_the_same_samples_under_hrtf),
          RIGGED(high_water_marks_are_logged_once_a_band),
          RIGGED(near_shot_is_heard_among_a_thousand_far_and_silent_loops),
          RIGGED(music_and_ambience_come_through_five_hundred_shots_in_a_second),
          RIGGED(rising_tone_left_at_two_seconds_is_at_seven_on_return),
          RIGGED(virtual_voice_runs_waits_or_ends_as_it_asked),
          RIGGED(voice_that_falls_silent_gives_up_its_source_though_others_are_free),
          RIGGED(set_and_stop_reach_a_virtual_voice),
          RIGGED(equals_do_not_evict_each_other_and_a_steal_does_not_click),
          RIGGED(ended_handle_never_touches_a_later_sound),
          RIGGED(flood_at_top_priority_cannot_silence_another_client),
          RIGGED(clip_limit_refuses_or_steals_the_oldest_or_the_quietest),
          RIGGED(channel_limit_covers_nested_channels_and_spaces_retriggers),
          RIGGED(client_may_hold_its_limit_of_voices_and_no_more))
