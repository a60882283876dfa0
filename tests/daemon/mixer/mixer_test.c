/* Turning HRTF on and off while sound plays, and whose choice of it counts. */
#include "tests/support/rig.h"

#include <signal.h>

TEST(hrtf_changes_live_and_2d_stereo_bypasses_it)
{
    foley *game = rig_start("");
    foley_voice voice = foley_loop(game, AT(tone(game, 100, 1, 0.5), 2, 0, 0));
    struct samples panned = samples_part(rig_render(0.2), 0.1, 0.2);
    assert_false(rig_status("hrtf.active"));
    foley_set_hrtf(game, FOLEY_HRTF_ON);
    struct samples change = rig_render(0.3), binaural = samples_part(change, 0.2, 0.3);
    assert_true(rig_status("hrtf.active"));
    assert_string_equal(text_at(rig_call("status", "{}"), "hrtf.asked"), "on");
    /* A low note bends round the head, so with HRTF the far ear hears much more of it than with panning. */
    assert_true(samples_rms(panned, LEFT) < 0.2 * samples_rms(panned, RIGHT));
    assert_true(samples_rms(binaural, LEFT) > 0.4 * samples_rms(binaural, RIGHT));
    assert_between(samples_largest_step(change), 0,
                   2 * fmax(samples_largest_step(panned), samples_largest_step(binaural)));

    foley_stop(game, voice, 0);
    rig_render(0.012 + 0.256);
    const float left_only[] = {0.5f, 0, 0.25f, 0};
    foley_clip clip = foley_load_pcm(game, left_only, 2, FOLEY_F32, RATE, 2);
    foley_play(game, PLAIN(clip));
    foley_play(game, WITH(sound_of(clip), s.pitch = 0.9f, s.at = foley_clock(game) + 0.05));
    struct samples direct = rig_render(0.1);
    assert_near(samples_at(direct, 1, LEFT), 0.25, 1e-6);
    assert_near(samples_rms(direct, RIGHT), 0, 1e-7);
}

TEST(status_reports_the_latest_connected_wish_unless_the_operator_has_chosen)
{
    foley *game = rig_start(""), *other = rig_game("other");
    foley_set_hrtf(game, FOLEY_HRTF_ON);
    rig_render(0.01);
    foley_set_hrtf(other, FOLEY_HRTF_OFF);
    rig_render(0.01);
    assert_false(rig_status("hrtf.active"));
    rig_close_game(other);
    AWAIT(rig_status("hrtf.active"));
    rig_call("output", "{'hrtf': 'off'}");
    assert_false(rig_status("hrtf.active"));
}

/* A low note bends round the head, so with HRTF the far ear hears much more of it than with panning. */
static bool is_binaural(struct samples output, double hz)
{
    return samples_level(output, LEFT, hz) > 0.4 * samples_level(output, RIGHT, hz);
}

TEST(each_client_has_its_own_hrtf_mode_unless_the_operator_has_chosen)
{
    foley *game = rig_start(""), *other = rig_game("other");
    foley_set_hrtf(game, FOLEY_HRTF_ON);
    foley_set_hrtf(other, FOLEY_HRTF_OFF);
    foley_loop(game, AT(tone(game, 100, 1, 0.3), 2, 0, 0));
    foley_loop(other, AT(tone(other, 200, 1, 0.3), 2, 0, 0));
    const char *settings[] = {"auto", "on", "off"};
    for (int i = 0; i < 3; i++) {
        rig_call("output", "{'hrtf': '%s'}", settings[i]);
        struct samples output = samples_part(rig_render(0.2), 0.1, 0.2);
        assert_int_equal(is_binaural(output, 100), i != 2);
        assert_int_equal(is_binaural(output, 200), i == 1);
        assert_int_equal(rig_status("clients.1.hrtf"), i != 2);
        assert_int_equal(rig_status("clients.2.hrtf"), i == 1);
    }
}

static struct samples tone_beside_a_silent_client(bool it_switches)
{
    foley *game = rig_start(""), *other = rig_game("other");
    foley_loop(game, AT(tone(game, 440, 1, 0.5), 1, 0, -1));
    for (int i = 0; i < 100; i++)
        foley_loop(other, AT(steady(other, 0, 0.1), 1, 0, -1));
    for (int i = 0; i < 20; i++) {
        if (it_switches)
            foley_set_hrtf(other, i % 2 ? FOLEY_HRTF_OFF : FOLEY_HRTF_ON);
        foley_play(game, AT(tone(game, 2000, 0.01, 0.2), -1, 0, -1));
        rig_render(0.03);
    }
    struct samples output = rig_output(0);
    while (rig.game_count)
        rig_close_game(rig.games[0]);
    rig_kill(SIGTERM);
    return output;
}

TEST(client_that_switches_hrtf_every_30_ms_changes_no_sample_of_another)
{
    struct samples alone = tone_beside_a_silent_client(false);
    assert_true(samples_peak(alone) > 0.2);
    assert_near(samples_difference(tone_beside_a_silent_client(true), alone), 0, 0);
}

static double power_at(struct samples output, double from_s)
{
    struct samples cycle = samples_part(output, from_s, from_s + 0.01);
    return hypot(samples_rms(cycle, LEFT), samples_rms(cycle, RIGHT));
}

TEST(hrtf_change_is_a_crossfade_with_no_dip_whoever_makes_it)
{
    foley *game = rig_start("");
    foley_loop(game, AT(tone(game, 100, 1, 0.5), 1, 0, -1));
    struct samples before = samples_part(rig_render(0.2), 0.1, 0.2);
    for (int change = 0; change < 4; change++) {
        if (change < 2)
            foley_set_hrtf(game, change ? FOLEY_HRTF_OFF : FOLEY_HRTF_ON);
        else
            rig_call("output", "{'hrtf': '%s'}", change == 2 ? "on" : "off");
        struct samples output = rig_render(0.2), after = samples_part(output, 0.1, 0.2);
        assert_int_equal(rig_status("clients.1.hrtf"), change % 2 == 0);
        assert_true(samples_difference(before, after) > 0.01);
        double least = fmin(power_at(before, 0), power_at(after, 0));
        for (int ms = 0; ms < 100; ms++)
            assert_between(decibels(power_at(output, ms / 1000.0) / least), -1.5, 12);
        assert_between(samples_largest_step(output), 0,
                       2 * fmax(samples_largest_step(before), samples_largest_step(after)));
        before = after;
    }
}

TEST(sound_that_is_about_to_start_when_hrtf_changes_is_not_heard_twice)
{
    foley *game = rig_start("");
    foley_loop(game, WITH(sound_at(steady(game, 0.3, 1), 1, 0, 0), s.at = BLOCK_S));
    rig_render(BLOCK_S);
    foley_set_hrtf(game, FOLEY_HRTF_ON);
    struct samples output = rig_render(0.2);
    assert_near(samples_at(output, BLOCK - 1, RIGHT), 0.3, 0.003);
    assert_near(samples_rms(samples_part(output, 0, BLOCK_S), LEFT), 0, 1e-3);
}

TEST(hrtf_change_does_not_cut_a_reverb_tail)
{
    foley *game = rig_start("");
    foley_set_reverb_preset(game, "hangar", 0);
    foley_loop(game, AT(steady(game, 0, 1), 0, 0, -2));
    foley_play(game, AT(tone(game, 440, 0.05, 0.5), 0, 0, -2));
    double before = samples_rms(samples_part(rig_render(0.6), 0.3, 0.6), LEFT);
    foley_set_hrtf(game, FOLEY_HRTF_ON);
    assert_between(samples_rms(samples_part(rig_render(0.4), 0.1, 0.4), LEFT) / before, 0.2, 2);
    assert_int_equal(rig_status("mixer.reverbs"), 2);
}

RUN_TESTS(RIGGED(sound_that_is_about_to_start_when_hrtf_changes_is_not_heard_twice),
          RIGGED(each_client_has_its_own_hrtf_mode_unless_the_operator_has_chosen),
          RIGGED(client_that_switches_hrtf_every_30_ms_changes_no_sample_of_another),
          RIGGED(hrtf_change_is_a_crossfade_with_no_dip_whoever_makes_it),
          RIGGED(hrtf_change_does_not_cut_a_reverb_tail), RIGGED(hrtf_changes_live_and_2d_stereo_bypasses_it),
          RIGGED(status_reports_the_latest_connected_wish_unless_the_operator_has_chosen))
