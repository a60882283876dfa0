/* Turning HRTF on and off while sound plays, and whose choice of it counts. */
#include "tests/support/rig.h"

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

TEST(latest_connected_hrtf_wish_wins_unless_the_operator_has_chosen)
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

RUN_TESTS(RIGGED(hrtf_changes_live_and_2d_stereo_bypasses_it),
          RIGGED(latest_connected_hrtf_wish_wins_unless_the_operator_has_chosen))
