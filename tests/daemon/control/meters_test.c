/* The meters, as `status` and the library give them. The levels and tolerances are those of the test signals
 * in EBU Tech 3341, where a 1 kHz sine at -23 dBFS in both speakers is -23 LUFS. The signals are shortened.
 */
#include "tests/support/rig.h"

#include <signal.h>

static float gain_of(double level_db)
{
    return (float)pow(10, level_db / 20);
}

/* Plays a sine at 1 kHz in the speakers that have a level other than 0, which is in dBFS. */
static foley_voice play_sine(foley *game, int channels, const double *levels_db)
{
    enum { FRAMES = RATE / 10 };
    float *samples = keep(calloc(FRAMES * (size_t)channels, sizeof(float)));
    for (int i = 0; i < FRAMES * channels; i++) {
        int frame = i / channels;
        if (levels_db[i % channels] != 0)
            samples[i] = gain_of(levels_db[i % channels]) * (float)sin(2 * M_PI * 1000 * frame / RATE);
    }
    return foley_loop(game, PLAIN(foley_load_pcm(game, samples, FRAMES, FOLEY_F32, RATE, channels)));
}

static foley_voice play_stereo(foley *game, double level_db)
{
    return play_sine(game, 2, (double[]){level_db, level_db});
}

static foley_meter meter_of(foley *game)
{
    foley_meter meter = FOLEY_METER_INIT;
    assert_int_equal(foley_get_meter(game, &meter), FOLEY_OK);
    return meter;
}

static float voice_level(foley *game, foley_voice voice)
{
    float level = -1;
    assert_int_equal(foley_get_voice_level(game, voice, &level), FOLEY_OK);
    return level;
}

static float channel_level(foley *game, int channel)
{
    float level = -1;
    assert_int_equal(foley_get_channel_level(game, channel, &level), FOLEY_OK);
    return level;
}

static bool is_null(const char *path)
{
    return json_is_null(json_at(rig_call("status", "{}"), path));
}

TEST(each_client_and_the_mix_have_their_own_loudness)
{
    foley *game = rig_start(""), *other = rig_game("other");
    play_stereo(game, -23);
    play_stereo(other, -33);
    rig_call("measure", "{}");
    rig_render(0.5);
    assert_true(is_null("mixer.loudness.short_term"));
    rig_render(2.6);
    const char *figures[] = {"momentary", "short_term", "integrated"};
    for (int i = 0; i < 3; i++) {
        assert_near(rig_status(formatted("clients.1.loudness.%s", figures[i])), -23, 0.1);
        assert_near(rig_status(formatted("clients.2.loudness.%s", figures[i])), -33, 0.1);
        assert_near(rig_status(formatted("mixer.loudness.%s", figures[i])),
                    decibels(gain_of(-23) + gain_of(-33)), 0.1);
    }
    assert_near(decibels(rig_status("clients.1.loudness.max_peak")), -23, 0.01);
    assert_near(rig_status("mixer.loudness.seconds"), 3.1, 0.001);
    assert_contains(process_run(FOLEYCTL " status").text,
                    "game: peak -23.0 dB, loudness M -23.0, S -23.0, I -23.0 LUFS");
}

TEST(integrated_loudness_leaves_out_quiet_passages_and_can_be_reset)
{
    foley *game = rig_start("");
    foley_voice voice = play_stereo(game, -23);
    const double parts[][2] = {{-72, 1}, {-36, 1}, {-23, 8}, {-23, 8}, {-36, 1}, {-72, 1}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        rig_call("measure", "{}");
        foley_set_gain(game, voice, gain_of(parts[i][0] + 23), 0);
        rig_render(parts[i][1]);
    }
    assert_near(rig_status("mixer.loudness.integrated"), -23, 0.1);
    assert_near(rig_status("mixer.loudness.momentary"), -72, 0.1);
    assert_near(rig_status("mixer.loudness.short_term"), 10 * log10((pow(10, -2.3) + pow(10, -3.6)) / 3),
                0.1);
    foley_set_gain(game, voice, gain_of(-10), 0);
    rig_render(0.1);
    rig_call("measure", "{'reset': true}");
    rig_render(0.5);
    assert_near(rig_status("mixer.loudness.integrated"), -33, 0.1);
    assert_near(rig_status("clients.1.loudness.integrated"), -33, 0.1);
}

TEST(surround_speakers_have_their_weights_and_the_subwoofer_has_none)
{
    /* The side speakers of 7.1 count 1.5 dB more, as the surrounds of 5.1 do, and those at the back do not.
     */
    const double levels_db[2][8] = {{-28, -28, -24, -10, -30, -30}, {0, 0, -24, -10, -28, -28, -30, -30}};
    for (int i = 0; i < 2; i++) {
        foley *game = rig_start(i ? "--speakers 7.1" : "--speakers 5.1");
        play_sine(game, 6 + 2 * i, levels_db[i]);
        rig_call("measure", "{}");
        rig_render(0.5);
        assert_near(rig_status("mixer.loudness.momentary"), -23, 0.1);
        rig_close_game(game);
        rig_kill(SIGTERM);
    }
}

TEST(meters_run_only_while_somebody_reads_them)
{
    foley *game = rig_start("--rate 8000");
    play_stereo(game, -23);
    rig_render(0.1);
    assert_true(is_null("mixer.loudness") && is_null("clients.1.loudness"));
    rig_call("measure", "{}");
    rig_render(9.9);
    assert_false(is_null("mixer.loudness") || is_null("clients.1.loudness"));
    assert_true(is_null("clients.0.loudness")); /* The rig's own client has nothing to play. */
    rig_render(0.2);
    assert_true(is_null("mixer.loudness") && is_null("clients.1.loudness"));
    for (int i = 0; i < 4; i++) {
        assert_near(meter_of(game).seconds, 3 * i, 0.05);
        rig_render(3);
    }
    assert_true(is_null("mixer.loudness") && is_null("clients.0.loudness") && !is_null("clients.1.loudness"));
    for (int i = 0; i < 3; i++)
        rig_render(3.4);
    assert_true(is_null("clients.1.loudness"));
}

TEST(game_reads_its_own_meter_and_it_comes_back_after_a_restart)
{
    foley *game = rig_start(""), *other = rig_game("other");
    foley_voice voice = play_stereo(game, -23);
    play_stereo(other, -6);
    assert_true(isinf(meter_of(game).momentary));
    for (int round = 0; round < 2; round++) {
        rig_render(0.5);
        foley_meter meter = meter_of(game);
        assert_near(meter.momentary, -23, 0.1);
        assert_near(decibels(meter.peak), -23, 0.01);
        assert_near(decibels(meter.rms), -26.01, 0.05);
        assert_true(isinf(meter.short_term));
        rig_outage(0.01);
        assert_near(meter_of(game).peak, 0, 0);
        rig_start("");
    }
    rig_render(1);
    foley_stop(game, voice, 0);
    rig_render(4);
    foley_meter meter = meter_of(game);
    assert_true(meter.peak == 0 && isinf(meter.momentary) && isinf(meter.short_term));
    assert_near(meter.integrated, -23, 1);
}

TEST(voice_level_follows_syllables_frame_by_frame_whatever_else_plays)
{
    enum { SYLLABLE = RATE / 10, SYLLABLES = 4, FRAMES_A_SYLLABLE = 6 };
    static float speech[SYLLABLES * SYLLABLE];
    const float loudness[SYLLABLES] = {0.8f, 0, 0.3f, 0.6f};
    for (int i = 0; i < SYLLABLES * SYLLABLE; i++)
        speech[i] = loudness[i / SYLLABLE] * (float)sin(2 * M_PI * 400 * i / RATE);
    foley *game = rig_start("");
    foley_set_channel_parent(game, 2, 1);
    play_stereo(game, -10);
    foley_clip clip = foley_load_pcm(game, speech, SYLLABLES * SYLLABLE, FOLEY_F32, RATE, 1);
    foley_voice voice = foley_play(game, WITH(sound_at(clip, 0, 0, -8), s.channel = 2));
    assert_near(voice_level(game, voice) + channel_level(game, 1), 0, 0);
    for (int frame = 0; frame < SYLLABLES * FRAMES_A_SYLLABLE; frame++) {
        rig_render(1.0 / 60);
        /* The frames at a syllable's edges may have a block of its neighbour. */
        if (frame % FRAMES_A_SYLLABLE == 0 || frame % FRAMES_A_SYLLABLE == FRAMES_A_SYLLABLE - 1)
            continue;
        assert_near(voice_level(game, voice), loudness[frame / FRAMES_A_SYLLABLE], 0.001);
        assert_near(channel_level(game, 1), loudness[frame / FRAMES_A_SYLLABLE] / 4, 0.001);
    }
    rig_render(0.05);
    assert_near(voice_level(game, voice), 0, 0);
}

TEST(limits_and_mistakes_are_named)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.01, 0.1);
    foley_voice voices[17];
    float level;
    for (int i = 0; i < 17; i++) {
        voices[i] = foley_loop(game, PLAIN(clip));
        assert_int_equal(foley_get_voice_level(game, voices[i], &level),
                         i < 16 ? FOLEY_OK : FOLEY_ERROR_QUOTA);
    }
    assert_contains(foley_last_error(), "at most 16 voices");
    foley_stop(game, voices[0], 0);
    voice_level(game, voices[16]);
    rig_render(0.05);
    assert_near(voice_level(game, voices[16]), 0.01, 1e-4);
    assert_int_equal(foley_get_channel_level(game, 64, &level), FOLEY_ERROR_INVALID);
    assert_int_equal(foley_get_channel_level(game, 0, NULL), FOLEY_ERROR_INVALID);
    assert_int_equal(foley_get_meter(game, NULL), FOLEY_ERROR_INVALID);
    assert_contains(rig_refusal("meter", "{'channels': [64]}"), "from 0 to 63");
    assert_contains(rig_refusal("meter", "{'voices': ['a']}"), "must be an id");
    assert_contains(rig_refusal("meter", "{'voices': [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17]}"),
                    "at most 16");
}

TEST(measuring_does_not_keep_the_output_from_resting)
{
    foley *game = rig_start("--clock real --output null --rest 0.05");
    foley_voice voice = play_stereo(game, -23);
    AWAIT((foley_update(game), meter_of(game).momentary > -23.1f));
    AWAIT(strstr(process_run(FOLEYCTL " status").text, "master: peak -23.0 dB, loudness M -23.0"));
    foley_stop(game, voice, 0);
    AWAIT((foley_update(game), rig_call("measure", "{}"), meter_of(game).peak == 0) &&
          strcmp(text_at(rig_call("status", "{}"), "output.state"), "resting") == 0);
    assert_true(is_null("mixer.loudness.momentary") && !is_null("mixer.loudness.integrated"));
}

TEST(game_reads_the_same_levels_whatever_the_operator_mutes)
{
    foley *game = rig_start("");
    foley_voice voice = foley_loop(game, WITH(sound_of(steady(game, 0.4, 1)), s.channel = 1, s.gain = 0.5f));
    const char *commands[] = {"mute game", "unmute game", "trim game 1 -20dB", "solo game 2", "mute game 1"};
    for (int i = 0; i < 5; i++) {
        assert_int_equal(process_run(FOLEYCTL " %s", commands[i]).status, 0);
        voice_level(game, voice);
        channel_level(game, 1);
        const double heard[] = {0, 0.2, 0.02, 0, 0};
        assert_near(samples_peak(samples_part(rig_render(0.1), 0.05, 0.1)), heard[i] * CENTRED, 1e-4);
        assert_near(voice_level(game, voice), 0.4, 1e-4);
        assert_near(channel_level(game, 1), 0.2, 1e-4);
    }
}

RUN_TESTS(RIGGED(game_reads_the_same_levels_whatever_the_operator_mutes),
          RIGGED(each_client_and_the_mix_have_their_own_loudness),
          RIGGED(integrated_loudness_leaves_out_quiet_passages_and_can_be_reset),
          RIGGED(surround_speakers_have_their_weights_and_the_subwoofer_has_none),
          RIGGED(meters_run_only_while_somebody_reads_them),
          RIGGED(game_reads_its_own_meter_and_it_comes_back_after_a_restart),
          RIGGED(voice_level_follows_syllables_frame_by_frame_whatever_else_plays),
          RIGGED(limits_and_mistakes_are_named), RIGGED(measuring_does_not_keep_the_output_from_resting))
