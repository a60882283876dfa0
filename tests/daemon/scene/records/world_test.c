/* A client's world: its channels, its pause state, and its independence of other clients. */
#include "tests/support/rig.h"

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
    /* Parent and child swap places within one frame. If the library sent the two changes in the wrong order,
     * the daemon would see a cycle and refuse one. */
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

TEST(stopping_a_channels_one_shots_leaves_loops_and_the_next_line)
{
    foley *game = rig_start("");
    foley_voice line = foley_play(game, WITH(sound_of(tone(game, 300, 2, 0.2)), s.channel = 2));
    foley_loop(game, WITH(sound_of(tone(game, 500, 1, 0.2)), s.channel = 2));
    foley_play(game, PLAIN(tone(game, 700, 2, 0.2)));
    rig_render(0.1);
    foley_stop_one_shots(game, 2, 0);
    foley_play(game, WITH(sound_of(tone(game, 900, 2, 0.2)), s.channel = 2));
    struct samples output = samples_part(rig_render(0.25), 0.05, 0.25);
    assert_near(samples_level(output, LEFT, 300), 0, 0.001);
    for (int hz = 500; hz <= 900; hz += 200)
        assert_near(samples_level(output, LEFT, hz), 0.2 * CENTRED, 0.002);
    assert_int_equal(end_of(game, line), FOLEY_END_STOPPED);
    foley_stop_all(game, 0);
    assert_near(samples_peak(samples_part(rig_render(0.1), 0.03, 0.1)), 0, 0);
}

TEST(paused_world_holds_its_voices_refuses_new_one_shots_and_delays_new_loops)
{
    foley *game = rig_start("");
    foley_clip clip = ruler(game, 3), beep = tone(game, 1000, 1, 0.2);
    foley_set_channel_pausable(game, 1, false);
    foley_voice held = foley_play(game, PLAIN(clip));
    rig_render(96 * BLOCK_S);
    foley_set_state(game, true, NULL, 0, 0);
    foley_voice dropped = foley_play(game, PLAIN(beep));
    assert_near(samples_peak(samples_part(rig_render(0.2), 0.03, 0.2)), 0, 0);
    assert_int_equal(end_of(game, dropped), FOLEY_END_REFUSED);
    assert_int_equal(foley_get_voice(game, held, NULL), FOLEY_VOICE_PAUSED);
    assert_int_equal(rig_status("pool.in_use"), 0);

    foley_play(game, WITH(sound_of(tone(game, 500, 0.2, 0.2)), s.channel = 1));
    assert_near(samples_level(samples_part(rig_render(0.312), 0.02, 0.18), LEFT, 500), 0.2 * CENTRED, 0.002);
    foley_set_state(game, false, NULL, 0, 0);
    assert_near(heard_position(rig_render(0.1), -1), 96 * BLOCK_S + 0.1, 1e-3);

    foley_stop_all(game, 0);
    foley_set_state(game, true, NULL, 0, 0);
    foley_loop(game, PLAIN(clip));
    rig_render(96 * BLOCK_S - 0.1);
    foley_set_state(game, false, NULL, 0, 0);
    assert_near(heard_position(rig_render(0.1), 0), 0, 1e-4);
}

TEST(paused_channel_and_paused_voice_resume_where_they_were)
{
    foley *game = rig_start("");
    foley_set_channel_parent(game, 4, 2);
    foley_voice voice = foley_play(game, WITH(sound_of(ruler(game, 3)), s.channel = 4));
    for (int round = 0; round < 2; round++) {
        assert_near(heard_position(rig_render(48 * BLOCK_S), -1), (round + 1) * 48 * BLOCK_S, 1e-3);
        round ? foley_set_paused(game, voice, true) : foley_set_channel_paused(game, 2, true);
        assert_near(samples_peak(samples_part(rig_render(48 * BLOCK_S), 0.03, 1)), 0, 0);
        round ? foley_set_paused(game, voice, false) : foley_set_channel_paused(game, 2, false);
    }
    assert_near(heard_position(rig_render(48 * BLOCK_S), -1), 3 * 48 * BLOCK_S, 1e-3);
}

TEST(clients_have_worlds_of_their_own)
{
    foley *one = rig_start(""), *other = rig_game("other");
    foley_listener turned = FOLEY_LISTENER_INIT;
    turned.forward.z = 1;
    foley_set_listener(other, &turned);
    foley_set_channel_gain(other, 0, 0.5f, 0);
    foley_loop(one, AT(tone(one, 300, 1, 0.4), 2, 0, 0));
    foley_loop(other, AT(tone(other, 1000, 1, 0.4), 2, 0, 0));
    struct samples output = rig_render(0.2);
    assert_true(samples_level(output, RIGHT, 300) > 3 * samples_level(output, LEFT, 300));
    assert_near(samples_level(output, LEFT, 1000) / samples_level(output, RIGHT, 300), 0.5, 0.01);
}

TEST(stop_by_channel_and_paused_world_work_without_the_library)
{
    rig_start_daemon("");
    rig_wire_tone(1, 500, 1, 0.2);
    rig_wire_tone(2, 900, 1, 0.2);
    rig_call("variations", "{'clip': 3, 'clips': [2]}");
    rig_call("play", "{'voice': 1, 'clip': 1, 'channel': 5}");
    rig_call("loop", "{'voice': 2, 'clip': 3, 'channel': 5}");
    rig_call("stop", "{'channel': 5}");
    struct samples output = rig_render(0.1);
    assert_near(samples_level(output, LEFT, 500), 0, 1e-4);
    assert_near(samples_level(output, LEFT, 900), 0.2 * CENTRED, 1e-4);
    assert_string_equal(text_at(rig_event("ended"), "reason"), "stopped");
    rig_call("state", "{'paused': true}");
    rig_call("play", "{'voice': 3, 'clip': 1}");
    assert_string_equal(text_at(rig_event("ended"), "reason"), "refused");
    rig_call("stop", "{'all': true}");
    assert_int_equal(number_at(rig_event("ended"), "voice"), 2);
}

RUN_TESTS(RIGGED(nested_channels_multiply_gain_and_pitch),
          RIGGED(low_pass_takes_the_highs_and_leaves_the_lows),
          RIGGED(stopping_a_channels_one_shots_leaves_loops_and_the_next_line),
          RIGGED(paused_world_holds_its_voices_refuses_new_one_shots_and_delays_new_loops),
          RIGGED(paused_channel_and_paused_voice_resume_where_they_were),
          RIGGED(clients_have_worlds_of_their_own),
          RIGGED(stop_by_channel_and_paused_world_work_without_the_library))
