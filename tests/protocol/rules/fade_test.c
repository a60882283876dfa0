/* Fades of gain and pitch, as they are heard. */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

static double level_at(struct samples output, double seconds)
{
    return samples_at(output, llround(seconds * RATE), LEFT) / CENTRED;
}

TEST(voice_channel_and_state_fades_are_straight_lines)
{
    foley *game = rig_start("");
    foley_voice voice = foley_loop(game, WITH(sound_of(steady(game, 0.8, 1)), s.channel = 1));
    for (int kind = 0; kind < 6; kind++) {
        float to = (float)(kind % 2);
        rig_render(3 * BLOCK_S);
        if (kind / 2 == 0)
            foley_set_gain(game, voice, to, 1);
        else if (kind / 2 == 1)
            foley_set_channel_gain(game, 1, to, 1);
        else
            foley_set_state(game, false, &(foley_channel_gain){1, to}, 1, 1);
        struct samples output = rig_render(240 * BLOCK_S);
        for (int tenth = 1; tenth <= 12; tenth++)
            assert_near(level_at(output, tenth / 10.0), 0.8 * fabs(1 - to - fmin(tenth / 10.0, 1)), 0.006);
        assert_between(samples_largest_step(output), 0, 1e-3);
    }
}

TEST(pitch_glides_and_the_library_knows_where_the_voice_is)
{
    foley *game = rig_start("--resampler linear");
    foley_voice voice = foley_play(game, PLAIN(ruler(game, 5)));
    foley_set_pitch(game, voice, 3, 1);
    struct samples output = rig_render(240 * BLOCK_S);
    assert_near(heard_position(output, RATE / 2), 0.75, 0.003);
    assert_near(heard_position(output, -1), 2 + 3 * 0.28, 0.003);
    foley_voice_info info = FOLEY_VOICE_INFO_INIT;
    assert_int_equal(foley_get_voice(game, voice, &info), FOLEY_VOICE_REAL);
    assert_near(info.position, heard_position(output, -1), 0.005);
    assert_near(info.duration, 5, 1e-9);
}

TEST(fade_in_and_fade_out_reach_silence_smoothly)
{
    foley *game = rig_start("");
    foley_voice voice = foley_loop(game, WITH(sound_of(steady(game, 0.8, 1)), s.fade = 0.5));
    struct samples output = rig_render(120 * BLOCK_S);
    assert_near(level_at(output, 0), 0, 1e-4);
    assert_near(level_at(output, 0.25), 0.4, 0.01);
    foley_stop(game, voice, 0.4);
    output = rig_render(0.5);
    assert_near(level_at(output, 0.1), 0.6, 0.012);
    assert_between((double)samples_last(output, 0) / RATE, 0.39, 0.43);
    assert_between(samples_largest_step(rig_output(0)), 0, 1e-3);
    assert_int_equal(end_of(game, voice), FOLEY_END_STOPPED);
}

TEST(voice_that_is_played_and_faded_out_in_one_frame_is_heard)
{
    foley *game = rig_start("");
    soundfile_save(&(struct soundfile){.hz = 500, .frames = 2 * RATE}, sandbox_path("a.wav"));
    foley_clip loaded = tone(game, 500, 2, 0.5);
    rig_render(BLOCK_S);
    for (int kind = 0; kind < 3; kind++) {
        foley_voice voice = kind == 0 ? foley_play(game, PLAIN(loaded))
                            : kind == 1
                                ? foley_play(game, PLAIN(foley_load_file(game, sandbox_path("a.wav"))))
                                : foley_stream_file(game, NULL, sandbox_path("a.wav"));
        foley_stop(game, voice, 0.8);
        struct samples output = rig_render(192 * BLOCK_S);
        assert_near(samples_level(samples_part(output, 0.19, 0.21), LEFT, 500), 0.75 * 0.5 * CENTRED, 0.005);
        assert_near(samples_last(output, 1e-4), 0.8 * RATE, BLOCK);
        assert_int_equal(end_of(game, voice), FOLEY_END_STOPPED);
    }
}

RUN_TESTS(RIGGED(voice_channel_and_state_fades_are_straight_lines),
          RIGGED(pitch_glides_and_the_library_knows_where_the_voice_is),
          RIGGED(fade_in_and_fade_out_reach_silence_smoothly),
          RIGGED(voice_that_is_played_and_faded_out_in_one_frame_is_heard))
