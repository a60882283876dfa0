/* Moving voices through the model's dense arrays: foley_move_voices, and the short cut of foley_set_loops. */
#include "tests/support/rig.h"

/* With the default falloff, a voice that is this far ahead has the gain 2 / distance. */
static foley_motion ahead(foley_voice voice, float distance)
{
    return (foley_motion){voice, {0, 0, -distance}, {0, 0, 0}};
}

static foley_emitter emitter_ahead(uint64_t key, foley_clip clip, float distance)
{
    return (foley_emitter){key, clip, {0, 0, -distance}, {0, 0, 0}, 1, 1, 0, 0, NULL};
}

/* The levels of the tones at 200 and 400 Hz, as fractions of `full`. */
static void assert_levels(double full, double low, double high)
{
    struct samples output = samples_part(rig_render(0.1), 0.05, 0.1);
    assert_near(samples_level(output, LEFT, 200) / full, low, 0.01);
    assert_near(samples_level(output, LEFT, 400) / full, high, 0.01);
}

TEST(many_voices_move_at_once_and_a_bad_entry_spoils_only_itself)
{
    foley *game = rig_start("");
    foley_voice low = foley_loop(game, AT(tone(game, 200, 0.1, 0.2), 0, 0, -2));
    double full = settled_level(200) * CENTRED;
    foley_voice flat = foley_loop(game, PLAIN(tone(game, 400, 0.1, 0.2)));
    foley_voice ended = foley_loop(game, AT(tone(game, 400, 0.1, 0.2), 0, 0, -2));
    foley_stop(game, ended, 0);
    foley_motion motions[] = {ahead(low, 20), ahead(ended, 1), ahead((foley_voice){0}, 1), ahead(flat, 8),
                              ahead(low, 4)};
    assert_int_equal(foley_move_voices(game, motions, 5), FOLEY_OK);
    assert_levels(full, 0.5, 0.25);

    assert_int_equal(foley_move_voices(game, (foley_motion[]){ahead(low, NAN), ahead(flat, 4)}, 2),
                     FOLEY_ERROR_INVALID);
    assert_non_null(strstr(foley_last_error(), "position"));
    assert_int_equal(foley_move_voices(game, NULL, 1), FOLEY_ERROR_INVALID);
    assert_int_equal(foley_move_voices(game, NULL, 0), FOLEY_OK);
    assert_levels(full, 0.5, 0.5);

    rig_outage(0.01);
    foley_move_voices(game, (foley_motion[]){ahead(low, 10)}, 1);
    rig_start("");
    assert_levels(full, 0.2, 0.5);
}

TEST(setting_the_sound_takes_a_moved_voice_back_to_where_it_started)
{
    foley *game = rig_start("");
    foley_sound sound = sound_at(tone(game, 200, 0.1, 0.2), 0, 0, -2);
    foley_voice voice = foley_loop(game, &sound);
    double full = settled_level(200) * CENTRED;
    foley_move_voices(game, (foley_motion[]){ahead(voice, 8)}, 1);
    assert_levels(full, 0.25, 0);
    foley_set_sound(game, voice, &sound, 0);
    assert_levels(full, 1, 0);
}

TEST(emitters_keep_their_own_voices_when_they_change_places_or_the_game_changes_a_voice)
{
    foley *game = rig_start("");
    foley_clip low = tone(game, 200, 0.1, 0.2), high = tone(game, 400, 0.1, 0.2);
    foley_set_loops(game, (foley_emitter[]){emitter_ahead(1, low, 2), emitter_ahead(2, high, 2)}, 2);
    double full = settled_level(200) * CENTRED;
    foley_emitter swapped[] = {emitter_ahead(2, high, 4), emitter_ahead(1, low, 8)};
    foley_set_loops(game, swapped, 2);
    assert_levels(full, 0.25, 0.5);

    foley_set_gain(game, foley_loop_voice(game, 1), 0, 0);
    foley_stop(game, foley_loop_voice(game, 2), 0);
    swapped[0].position.z = -10;
    foley_set_loops(game, swapped, 2);
    assert_levels(full, 0.25, 0.2);
}

RUN_TESTS(RIGGED(many_voices_move_at_once_and_a_bad_entry_spoils_only_itself),
          RIGGED(setting_the_sound_takes_a_moved_voice_back_to_where_it_started),
          RIGGED(emitters_keep_their_own_voices_when_they_change_places_or_the_game_changes_a_voice))
