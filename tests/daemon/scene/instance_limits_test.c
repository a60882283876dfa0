/* Limits on how many voices of a clip or a channel may play at once, and on how soon another may start. */
#include "tests/support/shots.h"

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

TEST(scheduled_sequence_neither_refuses_nor_steals_its_own_notes)
{
    foley *game = rig_start("");
    /* Each note ends on the very frame on which the next one starts. */
    foley_clip note = steady(game, SHOT_LEVEL, SHOT_SPACING_S);
    for (int round = 0; round < 6; round++) {
        foley_steal steal = (foley_steal)(round % 3);
        foley_limit_clip(game, note, round < 3, steal, round < 3 ? SHOT_SPACING_S : 0);
        foley_limit_channel(game, SHOT_CHANNEL, round >= 3, steal, 0);
        foley_voice voices[SHOTS];
        schedule_shots(game, note, 0.1, voices);
        struct samples output = rig_render(450 * BLOCK_S);
        assert_near(samples_longest_gap(samples_part(output, 0.1, 2.1), SHOT_LEVEL / 2), 0, 0);
        assert_near(samples_peak(output), SHOT_LEVEL * CENTRED, 1e-4);
        for (int i = 0; i < SHOTS; i++)
            assert_int_equal(end_of(game, voices[i]), FOLEY_END_FINISHED);
    }
}

TEST(followers_do_not_count_until_their_turn)
{
    foley *game = rig_start("");
    foley_clip note = steady(game, SHOT_LEVEL, 0.1);
    foley_limit_clip(game, note, 1, FOLEY_STEAL_NONE, 0);
    foley_voice last = {0};
    for (int i = 0; i < SHOTS; i++)
        last = foley_play(game, WITH(sound_of(note), s.after = last));
    assert_near(samples_longest_gap(rig_render(0.8), SHOT_LEVEL / 2), 0, 0);
}

TEST(scheduled_voice_meets_the_limit_when_it_starts_even_after_a_restart)
{
    for (int round = 0; round < 4; round++) {
        foley *game = rig_start("");
        bool steals = round % 2;
        foley_limit_channel(game, 0, 1, steals ? FOLEY_STEAL_OLDEST : FOLEY_STEAL_NONE, 0);
        foley_voice first = foley_loop(game, PLAIN(steady(game, 0.1, 1)));
        foley_voice second =
            foley_loop(game, WITH(sound_of(steady(game, 0.3, 1)), s.at = foley_clock(game) + 1));
        assert_near(samples_at(rig_render(0.5), 20000, LEFT), 0.1 * CENTRED, 1e-5);
        if (round >= 2) {
            rig_outage(0);
            rig_start("");
        }
        struct samples output = rig_render(1);
        assert_near(samples_at(output, 20000, LEFT), 0.1 * CENTRED, 1e-5);
        assert_near(samples_at(output, 40000, LEFT), (steals ? 0.3 : 0.1) * CENTRED, 1e-5);
        assert_int_equal(end_of(game, steals ? first : second),
                         steals ? FOLEY_END_STOLEN : FOLEY_END_REFUSED);
        foley_stop_all(game, 0);
        rig_outage(0);
    }
}

RUN_TESTS(RIGGED(clip_limit_refuses_or_steals_the_oldest_or_the_quietest),
          RIGGED(channel_limit_covers_nested_channels_and_spaces_retriggers),
          RIGGED(scheduled_sequence_neither_refuses_nor_steals_its_own_notes),
          RIGGED(followers_do_not_count_until_their_turn),
          RIGGED(scheduled_voice_meets_the_limit_when_it_starts_even_after_a_restart))
