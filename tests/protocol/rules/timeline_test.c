/* Fades, exact starts, loop points and variations. */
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

TEST(crossfade_keeps_the_power_level)
{
    foley *game = rig_start("");
    foley_voice from = foley_loop(game, PLAIN(tone(game, 500, 1, 0.5)));
    rig_render(48 * BLOCK_S);
    foley_crossfade(game, from, foley_loop(game, PLAIN(tone(game, 1500, 1, 0.5))), 1);
    struct samples output = rig_render(1.2);
    for (int tenth = 0; tenth < 12; tenth++)
        assert_near(samples_rms(samples_part(output, tenth / 10.0, tenth / 10.0 + 0.02), LEFT), 0.25, 0.005);
    assert_near(samples_level(samples_part(output, 1.05, 1.2), LEFT, 500), 0, 1e-4);
}

TEST(seek_lands_on_its_sample_without_a_click)
{
    foley *game = rig_start("");
    foley_voice voice = foley_play(game, PLAIN(ruler(game, 20)));
    rig_render(48 * BLOCK_S);
    foley_seek(game, voice, 15);
    struct samples output = rig_render(48 * BLOCK_S);
    assert_near(heard_position(output, 4800), 15.1, 1e-5);
    assert_between(samples_largest_step(output), 0, 0.001);
    foley_seek(game, voice, 25);
    rig_render(0.1);
    assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);
}

TEST(clips_and_streams_start_on_the_exact_sample)
{
    foley *game = rig_start("");
    float *level = keep(calloc(4800, sizeof(float)));
    for (int i = 0; i < 4800; i++)
        level[i] = 0.5f;
    soundfile_save(&(struct soundfile){.frames = 4800, .samples = level}, sandbox_path("a.wav"));
    foley_clip clip = steady(game, 0.5, 0.1);
    const int delays[] = {0, 1, 255, 256, 700, 10007};
    for (int i = 0; i < 18; i++) {
        int delay = delays[i / 3];
        const foley_sound *sound = WITH(sound_of(clip), s.at = foley_clock(game) + (double)delay / RATE);
        foley_voice voice = i % 3 == 0   ? foley_play(game, sound)
                            : i % 3 == 1 ? foley_stream_file(game, sound, sandbox_path("a.wav"))
                                         : foley_stream_pcm(game, sound, RATE, 1, 0);
        if (i % 3 == 2 && foley_stream_push(game, voice, level, 4800, FOLEY_F32))
            foley_stream_end(game, voice);
        struct samples output = rig_render(96 * BLOCK_S);
        assert_int_equal(samples_onset(output, 0), delay);
        assert_near(samples_at(output, delay, LEFT), 0.5 * CENTRED, 1e-4);
        assert_int_equal(samples_last(output, 0), delay + 4799);
    }
}

TEST(start_that_has_passed_is_joined_part_way)
{
    foley *game = rig_start("");
    rig_render(192 * BLOCK_S);
    foley_play(game, WITH(sound_of(ruler(game, 3)), s.at = foley_clock(game) - 0.5));
    assert_near(heard_position(rig_render(0.2), 4800), 0.6, 1e-5);
}

TEST(resampled_stems_stay_in_phase_through_a_minute_of_being_virtual)
{
    foley *game = rig_start("");
    float *stem = keep(calloc(2 * 22050, sizeof(float))), *inverse = stem + 22050;
    for (int i = 0; i < 22050; i++)
        inverse[i] = -(stem[i] = (float)(0.4 * sin(2 * M_PI * 100 * i / 22050)));
    double at = foley_clock(game) + 0.1;
    foley_loop(game, WITH(sound_of(foley_load_pcm(game, stem, 22050, FOLEY_F32, 22050, 1)), s.at = at));
    foley_voice other = foley_loop(
        game, WITH(sound_of(foley_load_pcm(game, inverse, 22050, FOLEY_F32, 22050, 1)), s.at = at));
    assert_near(samples_peak(rig_render(1)), 0, 1e-6);
    foley_set_gain(game, other, 0, 0);
    rig_render(60);
    foley_set_gain(game, other, 1, 0);
    /* Two frames apart, these would leave 0.016; the 13 ms that OpenAL drifts would leave 0.45. */
    assert_between(samples_peak(samples_part(rig_render(0.5), 0.1, 0.5)), 0, 0.02);
}

static void check_follower(int rate)
{
    foley *game = rig_start("");
    float *wave = keep(calloc((size_t)rate, sizeof(float)));
    for (int i = 0; i < rate; i++)
        wave[i] = (float)(0.5 * sin(2 * M_PI * 100 * i / rate));
    size_t cut = (size_t)rate * 2525 / 10000, round = (size_t)rate / 2;
    foley_voice intro = foley_play(game, PLAIN(foley_load_pcm(game, wave, cut, FOLEY_F32, rate, 1)));
    foley_loop(game,
               WITH(sound_of(foley_load_pcm(game, wave + cut, round, FOLEY_F32, rate, 1)), s.after = intro));
    struct samples output = rig_render(1.5);
    assert_between(samples_largest_step(output), 0,
                   1.5 * samples_largest_step(samples_part(output, 0.05, 0.2)));
    assert_near(samples_level(output, LEFT, 100), 0.5 * CENTRED, 0.002);
}

TEST(follower_starts_without_a_gap)
{
    check_follower(RATE);
}

TEST(resampled_follower_starts_without_a_gap)
{
    check_follower(22050);
}

TEST(sound_repeats_a_given_number_of_times)
{
    foley *game = rig_start("");
    foley_play(game, WITH(sound_of(steady(game, 0.5, 0.1)), s.repeat = 3));
    assert_int_equal(samples_last(rig_render(0.5), 0), 3 * 4800 - 1);
}

static void check_loop_points(bool streams, int blocks_before_leaving)
{
    foley *game = rig_start("");
    struct soundfile file = {
        .format = SOUNDFILE_WAV_FLOAT, .samples = ruler_samples(1), .loop_start = 12000, .loop_end = 24000};
    soundfile_save(&file, sandbox_path("a.wav"));
    const foley_sound *sound = WITH(sound_of(foley_load_file(game, sandbox_path("a.wav"))), s.repeat = 0);
    foley_voice voice =
        streams ? foley_stream_file(game, sound, sandbox_path("a.wav")) : foley_play(game, sound);
    struct samples output = rig_render(blocks_before_leaving * BLOCK_S);
    for (int frame = 0; frame < output.frames; frame++)
        assert_int_equal(lround(heard_position(output, frame) * RATE),
                         frame < 24000 ? frame : 12000 + frame % 12000);
    foley_set_looping(game, voice, false);
    int left = 12000 - blocks_before_leaving * BLOCK % 12000;
    output = rig_render(1);
    assert_int_equal(samples_last(output, 0), left + 24000 - 1);
    assert_near(heard_position(output, left + 2400), 0.55, 1e-5);
    assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);
}

TEST(intro_plays_once_the_body_repeats_and_leaving_plays_the_ending)
{
    check_loop_points(false, 400);
}

TEST(stream_leaves_its_loop_as_a_clip_does)
{
    check_loop_points(true, 400);
}

TEST(loop_can_be_left_in_its_last_block)
{
    check_loop_points(false, 421);
}

TEST(variations_never_repeat_and_follow_their_seed)
{
    foley *game = rig_start("");
    const foley_clip clips[] = {steady(game, 0.01, 0.01), steady(game, 0.05, 0.01), steady(game, 0.25, 0.01)};
    double levels[2][24];
    int64_t shortest = RATE, longest = 0;
    for (int run = 0; run < 2; run++) {
        foley_clip set = foley_make_variations(
            game, &(foley_variations){sizeof(foley_variations), 3, clips, 0.8f, 1.2f, 0.5f, 2, 42});
        for (int i = 0; i < 24; i++) {
            foley_play(game, PLAIN(set));
            struct samples output = rig_render(6 * BLOCK_S);
            levels[run][i] = samples_at(output, 100, LEFT) / CENTRED;
            int64_t length = samples_last(output, levels[run][i] / 3);
            shortest = length < shortest ? length : shortest;
            longest = length > longest ? length : longest;
            assert_true(!i || fabs(log(levels[run][i] / levels[run][i - 1])) > 1);
            assert_between(levels[run][i] / (0.01 * pow(5, round(log(levels[run][i] / 0.01) / log(5)))), 0.79,
                           1.21);
        }
    }
    assert_memory_equal(levels[0], levels[1], sizeof levels[0]);
    assert_between(shortest, 238, 320);
    assert_between(longest, 600, 962);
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
          RIGGED(fade_in_and_fade_out_reach_silence_smoothly), RIGGED(crossfade_keeps_the_power_level),
          RIGGED(seek_lands_on_its_sample_without_a_click),
          RIGGED(clips_and_streams_start_on_the_exact_sample),
          RIGGED(start_that_has_passed_is_joined_part_way),
          RIGGED(resampled_stems_stay_in_phase_through_a_minute_of_being_virtual),
          RIGGED(follower_starts_without_a_gap), RIGGED(resampled_follower_starts_without_a_gap),
          RIGGED(sound_repeats_a_given_number_of_times),
          RIGGED(intro_plays_once_the_body_repeats_and_leaving_plays_the_ending),
          RIGGED(stream_leaves_its_loop_as_a_clip_does), RIGGED(loop_can_be_left_in_its_last_block),
          RIGGED(variations_never_repeat_and_follow_their_seed),
          RIGGED(voice_that_is_played_and_faded_out_in_one_frame_is_heard))
