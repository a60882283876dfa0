/* Channels, ducking, pan and speakers. */
#include "tests/support/rig.h"

static double settled_level(double hz)
{
    return samples_level(samples_part(rig_render(0.2), 0.1, 0.2), LEFT, hz) / CENTRED;
}

TEST(nested_channels_multiply_gain_and_pitch)
{
    foley *game = rig_start("");
    foley_set_channel_parent(game, 1, 0);
    foley_set_channel_parent(game, 2, 1);
    foley_loop(game, WITH(sound_of(tone(game, 2000, 1, 0.8)), s.channel = 2));
    foley_set_channel_gain(game, 0, 0.5f, 0);
    foley_set_state(game, false, &(foley_channel_gain){1, 0.25f}, 1, 0);
    assert_near(settled_level(2000), 0.1, 0.001);
    foley_set_channel_pitch(game, 0, 0.5f, 0);
    foley_set_channel_pitch(game, 2, 0.5f, 0);
    assert_near(settled_level(500), 0.1, 0.001);
    assert_int_equal(foley_set_channel_parent(game, 0, 2), FOLEY_ERROR_INVALID);
    /* Swapped within one frame, which passes through a ring if it is sent carelessly. */
    foley_set_channel_parent(game, 1, -1);
    foley_set_channel_parent(game, 0, 1);
    assert_near(settled_level(1000), 0.2, 0.002);
    assert_int_equal(next_event(game, FOLEY_EVENT_ERROR).type, FOLEY_EVENT_NONE);
}

TEST(low_pass_takes_the_highs_and_leaves_the_lows)
{
    foley *game = rig_start("");
    foley_loop(game, PLAIN(tone(game, 100, 1, 0.3)));
    foley_loop(game, PLAIN(tone(game, 5000, 1, 0.3)));
    foley_set_channel_lowpass(game, 0, 0.1f, 0);
    assert_near(settled_level(100), 0.3, 0.01);
    assert_near(settled_level(5000), 0.03, 0.005);
}

TEST(speech_lowers_music_with_attack_and_release)
{
    foley *game = rig_start("");
    foley_duck(game, 1, 2, 0.2f, 0.2f, 0.4f);
    foley_loop(game, WITH(sound_of(tone(game, 500, 1, 0.5)), s.channel = 1));
    rig_render(48 * BLOCK_S);
    foley_play(game, WITH(sound_of(tone(game, 3000, 0.5, 0.1)), s.channel = 2));
    struct samples output = rig_render(1.2);
    const double times[] = {0.1, 0.4, 0.7, 1.1}, gains[] = {0.6, 0.2, 0.6, 1};
    for (int i = 0; i < 4; i++)
        assert_near(samples_level(samples_part(output, times[i] - 0.01, times[i] + 0.01), LEFT, 500) /
                        (0.5 * CENTRED),
                    gains[i], 0.03);
}

TEST(chat_tool_ducks_the_game_only_while_it_has_a_signal)
{
    foley *game = rig_start("--duck client=game,by=chat,gain=0.25,attack=0.01,release=0.01"),
          *chat = rig_game("chat");
    foley_loop(game, PLAIN(tone(game, 500, 1, 0.4)));
    foley_voice speech = foley_stream_pcm(chat, NULL, RATE, 1, 2);
    float *samples = keep(calloc(RATE, sizeof(float)));
    foley_stream_push(chat, speech, samples, RATE / 4, FOLEY_F32);
    assert_near(settled_level(500), 0.4, 0.002);
    foley_stream_push(chat, speech, ruler_samples(0.25), RATE / 4, FOLEY_F32);
    foley_stream_push(chat, speech, samples, RATE, FOLEY_F32);
    assert_near(settled_level(500), 0.1, 0.002);
    rig_render(1.2);
    assert_near(settled_level(500), 0.4, 0.002);
}

TEST(pan_keeps_constant_power_and_moves_without_a_click)
{
    foley *game = rig_start("");
    foley_voice voice = foley_loop(game, WITH(sound_of(steady(game, 0.5, 1)), s.pan = -1));
    struct samples output = rig_render(0.1);
    assert_near(samples_at(output, 0, LEFT), 0.5, 1e-6);
    assert_near(samples_rms(output, RIGHT), 0, 1e-6);
    foley_set_pan(game, voice, 0.5f, 0);
    output = rig_render(0.1);
    assert_between(samples_largest_step(output), 0, 0.001);
    assert_near(samples_at(output, 4000, LEFT), 0.5 * cos(3 * M_PI / 8), 1e-5);
    assert_near(samples_at(output, 4000, RIGHT), 0.5 * sin(3 * M_PI / 8), 1e-5);
}

static int loudest_channel(struct samples output)
{
    int loudest = 0;
    for (int channel = 1; channel < output.channels; channel++)
        loudest = samples_rms(output, channel) > samples_rms(output, loudest) ? channel : loudest;
    return loudest;
}

static void check_surround(const char *flags, int channels, int behind_left)
{
    foley *game = rig_start(flags);
    float frame[8];
    for (int channel = 0; channel < channels; channel++)
        frame[channel] = 0.1f * (float)(channel + 1);
    foley_play(game, PLAIN(foley_load_pcm(game, frame, 1, FOLEY_F32, RATE, channels)));
    struct samples output = rig_render(48 * BLOCK_S);
    assert_int_equal(output.channels, channels);
    for (int channel = 0; channel < channels; channel++)
        assert_near(samples_at(output, 0, channel), frame[channel], 1e-6);
    foley_play(game, AT(tone(game, 500, 0.1, 0.5), -1, 0, 1.5f));
    assert_int_equal(loudest_channel(rig_render(0.2)), behind_left);
}

TEST(five_point_one_has_its_channels_and_a_behind)
{
    check_surround("--speakers 5.1", 6, 4);
}

TEST(seven_point_one_has_its_channels_and_a_behind)
{
    check_surround("--speakers 7.1", 8, 4);
}

TEST(operator_volume_and_mute_apply_by_name_and_outlive_a_restart)
{
    foley *game = rig_start("");
    foley_loop(game, PLAIN(tone(game, 500, 1, 0.8)));
    assert_int_equal(process_run(FOLEYCTL " volume 50%%").status, 0);
    assert_contains(process_run(FOLEYCTL " volume game -6.0206dB").text, "game: 50%");
    assert_near(settled_level(500), 0.2, 0.001);
    process_run(FOLEYCTL " mute game");
    assert_near(settled_level(500), 0, 0);
    assert_int_equal(rig_status("pool.in_use"), 0);
    rig_kill(9);
    rig_start("");
    assert_near(settled_level(500), 0, 0);
    process_run(FOLEYCTL " unmute game");
    assert_near(settled_level(500), 0.2, 0.001);
}

RUN_TESTS(RIGGED(nested_channels_multiply_gain_and_pitch),
          RIGGED(low_pass_takes_the_highs_and_leaves_the_lows),
          RIGGED(speech_lowers_music_with_attack_and_release),
          RIGGED(chat_tool_ducks_the_game_only_while_it_has_a_signal),
          RIGGED(pan_keeps_constant_power_and_moves_without_a_click),
          RIGGED(five_point_one_has_its_channels_and_a_behind),
          RIGGED(seven_point_one_has_its_channels_and_a_behind),
          RIGGED(operator_volume_and_mute_apply_by_name_and_outlive_a_restart))
