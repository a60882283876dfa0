/* What foley_play and foley_loop refuse, and the handles that they return. */
#include "tests/support/rig.h"

TEST(bad_numbers_are_refused_by_name)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.5, 0.1);
    const struct {
        const foley_sound *sound;
        const char *field;
    } cases[] = {{WITH(sound_of(clip), s.gain = NAN), "gain"},
                 {WITH(sound_of(clip), s.pitch = 0), "pitch"},
                 {AT(clip, INFINITY, 0, 0), "position"},
                 {WITH(sound_of(clip), s.channel = 64), "channel"},
                 {WITH(sound_of(clip), s.at = NAN), "at"},
                 {WITH(sound_of(clip), s.when_virtual = 9), "when_virtual"},
                 {PLAIN((foley_clip){12345}), "clip"},
                 {WITH(sound_of(clip), s.size = 0), "size"},
                 {WITH(sound_of(clip), s.loop_start = 9, s.loop_end = 3), "loop_end"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(foley_play(game, cases[i].sound).id, 0);
        assert_contains(foley_last_error(), cases[i].field);
    }
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.forward.z = 0;
    assert_int_equal(foley_set_listener(game, &listener), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "forward");
    assert_near(samples_peak(rig_render(0.1)), 0, 0);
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

RUN_TESTS(RIGGED(bad_numbers_are_refused_by_name), RIGGED(ended_handle_never_touches_a_later_sound),
          RIGGED(client_may_hold_its_limit_of_voices_and_no_more))
