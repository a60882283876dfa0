/* Voices whose start lies ahead: under a pause, under limits on instances, and across a restart. */
#include "tests/support/rig.h"

enum { SHOTS = 8, CHANNEL = 3 };
enum pause { BY_WORLD, BY_CHANNEL, BY_VOICE };

#define SPACING_S 0.25
#define LEVEL 0.2

static void schedule_shots(foley *game, foley_clip clip, double first_s, foley_voice *voices)
{
    double now = foley_clock(game);
    for (int i = 0; i < SHOTS; i++)
        voices[i] =
            foley_play(game, WITH(sound_of(clip), s.at = now + first_s + i * SPACING_S, s.channel = CHANNEL));
}

static void set_paused(foley *game, enum pause how, const foley_voice *voices, bool paused)
{
    if (how == BY_WORLD)
        foley_set_state(game, paused, NULL, 0, 0);
    if (how == BY_CHANNEL)
        foley_set_channel_paused(game, CHANNEL, paused);
    for (int i = 0; how == BY_VOICE && i < SHOTS; i++)
        foley_set_paused(game, voices[i], paused);
}

static void assert_shots(struct samples output, double first_s, int count, double frames_off)
{
    assert_near(samples_peak(output), LEVEL * CENTRED, 1e-4);
    for (int i = 0; i < count; i++) {
        double start_s = first_s + i * SPACING_S;
        struct samples around = samples_part(output, start_s - 0.05, start_s + 0.15);
        assert_near(samples_onset(around, LEVEL / 2), 0.05 * RATE, frames_off);
    }
    assert_near(samples_last(output, LEVEL / 2), (first_s + (count - 1) * SPACING_S + 0.05) * RATE,
                frames_off + 2);
}

TEST(pause_puts_off_scheduled_starts_so_that_they_keep_their_spacing)
{
    foley *game = rig_start("");
    foley_clip shot = steady(game, LEVEL, 0.05);
    for (enum pause how = BY_WORLD; how <= BY_VOICE; how++) {
        foley_voice voices[SHOTS];
        schedule_shots(game, shot, 0.5, voices);
        assert_shots(rig_render(120 * BLOCK_S), 0.5, 1, 1);
        set_paused(game, how, voices, true);
        assert_near(samples_peak(rig_render(600 * BLOCK_S)), 0, 0);
        set_paused(game, how, voices, false);
        assert_shots(rig_render(450 * BLOCK_S), 0.75 - 120 * BLOCK_S, SHOTS - 1, 1);
    }
}

TEST(starts_that_a_pause_has_put_off_survive_a_restart_during_it_and_after_it)
{
    foley *game = rig_start("");
    foley_voice voices[SHOTS];
    schedule_shots(game, steady(game, LEVEL, 0.05), 1, voices);
    rig_render(60 * BLOCK_S);
    set_paused(game, BY_WORLD, voices, true);
    rig_render(300 * BLOCK_S);
    rig_outage(5);
    rig_start("");
    assert_near(samples_peak(rig_render(300 * BLOCK_S)), 0, 0);
    set_paused(game, BY_WORLD, voices, false);
    rig_render(30 * BLOCK_S);
    rig_outage(0.2);
    rig_start("");
    assert_shots(rig_render(3), 1 - 90 * BLOCK_S - 0.2, SHOTS, 2);
}

TEST(start_scheduled_on_a_paused_channel_keeps_its_distance_from_the_resume)
{
    foley *game = rig_start("");
    foley_voice voices[SHOTS];
    set_paused(game, BY_CHANNEL, voices, true);
    schedule_shots(game, steady(game, LEVEL, 0.05), 0.1, voices);
    rig_render(600 * BLOCK_S);
    set_paused(game, BY_CHANNEL, voices, false);
    assert_shots(rig_render(2.5), 0.1, SHOTS, 1);
}

TEST(scheduled_sequence_neither_refuses_nor_steals_its_own_notes)
{
    foley *game = rig_start("");
    /* Each note ends on the very frame on which the next one starts. */
    foley_clip note = steady(game, LEVEL, SPACING_S);
    for (int round = 0; round < 6; round++) {
        foley_steal steal = (foley_steal)(round % 3);
        foley_limit_clip(game, note, round < 3, steal, round < 3 ? SPACING_S : 0);
        foley_limit_channel(game, CHANNEL, round >= 3, steal, 0);
        foley_voice voices[SHOTS];
        schedule_shots(game, note, 0.1, voices);
        struct samples output = rig_render(450 * BLOCK_S);
        assert_near(samples_longest_gap(samples_part(output, 0.1, 2.1), LEVEL / 2), 0, 0);
        assert_near(samples_peak(output), LEVEL * CENTRED, 1e-4);
        for (int i = 0; i < SHOTS; i++)
            assert_int_equal(end_of(game, voices[i]), FOLEY_END_FINISHED);
    }
}

TEST(followers_do_not_count_until_their_turn)
{
    foley *game = rig_start("");
    foley_clip note = steady(game, LEVEL, 0.1);
    foley_limit_clip(game, note, 1, FOLEY_STEAL_NONE, 0);
    foley_voice last = {0};
    for (int i = 0; i < SHOTS; i++)
        last = foley_play(game, WITH(sound_of(note), s.after = last));
    assert_near(samples_longest_gap(rig_render(0.8), LEVEL / 2), 0, 0);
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

TEST(seek_just_before_a_scheduled_start_keeps_that_start)
{
    foley *game = rig_start("");
    foley_voice voice = foley_play(game, WITH(sound_of(steady(game, LEVEL, 1)), s.at = 10.5 * BLOCK_S));
    rig_render(10 * BLOCK_S);
    foley_seek(game, voice, 0);
    assert_int_equal(samples_onset(rig_render(0.1), LEVEL / 2), BLOCK / 2);
}

TEST(manual_clock_starts_at_zero)
{
    foley *game = rig_start("");
    assert_near(foley_clock(game), 0, 1e-9);
    foley_play(game, WITH(sound_of(steady(game, LEVEL, 0.05)), s.at = 0.5));
    assert_shots(rig_render(150 * BLOCK_S), 0.5, 1, 0);
    assert_near(foley_clock(game), 150 * BLOCK_S, 1e-9);
}

TEST(start_scheduled_before_the_manual_daemon_answers_is_on_its_clock)
{
    foley *game = rig_game("early");
    foley_play(game,
               WITH(sound_of(steady(game, LEVEL, 0.05)), s.at = 0.5, s.when_virtual = FOLEY_VIRTUAL_WAIT));
    rig_start("");
    assert_shots(rig_render(1), 0.5, 1, 0);
}

RUN_TESTS(RIGGED(pause_puts_off_scheduled_starts_so_that_they_keep_their_spacing),
          RIGGED(starts_that_a_pause_has_put_off_survive_a_restart_during_it_and_after_it),
          RIGGED(start_scheduled_on_a_paused_channel_keeps_its_distance_from_the_resume),
          RIGGED(scheduled_sequence_neither_refuses_nor_steals_its_own_notes),
          RIGGED(followers_do_not_count_until_their_turn),
          RIGGED(scheduled_voice_meets_the_limit_when_it_starts_even_after_a_restart),
          RIGGED(seek_just_before_a_scheduled_start_keeps_that_start), RIGGED(manual_clock_starts_at_zero),
          RIGGED(start_scheduled_before_the_manual_daemon_answers_is_on_its_clock))
