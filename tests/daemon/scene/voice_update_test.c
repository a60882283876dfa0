/* Voices that are scheduled to start later, and what a pause, a seek or a restart does to that start. */
#include "tests/support/shots.h"

enum pause { BY_WORLD, BY_CHANNEL, BY_VOICE };

static void set_paused(foley *game, enum pause how, const foley_voice *voices, bool paused)
{
    if (how == BY_WORLD)
        foley_set_state(game, paused, NULL, 0, 0);
    if (how == BY_CHANNEL)
        foley_set_channel_paused(game, SHOT_CHANNEL, paused);
    for (int i = 0; how == BY_VOICE && i < SHOTS; i++)
        foley_set_paused(game, voices[i], paused);
}

TEST(pause_puts_off_scheduled_starts_so_that_they_keep_their_spacing)
{
    foley *game = rig_start("");
    foley_clip shot = steady(game, SHOT_LEVEL, 0.05);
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
    schedule_shots(game, steady(game, SHOT_LEVEL, 0.05), 1, voices);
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
    schedule_shots(game, steady(game, SHOT_LEVEL, 0.05), 0.1, voices);
    rig_render(600 * BLOCK_S);
    set_paused(game, BY_CHANNEL, voices, false);
    assert_shots(rig_render(2.5), 0.1, SHOTS, 1);
}

TEST(seek_just_before_a_scheduled_start_keeps_that_start)
{
    foley *game = rig_start("");
    foley_voice voice = foley_play(game, WITH(sound_of(steady(game, SHOT_LEVEL, 1)), s.at = 10.5 * BLOCK_S));
    rig_render(10 * BLOCK_S);
    foley_seek(game, voice, 0);
    assert_int_equal(samples_onset(rig_render(0.1), SHOT_LEVEL / 2), BLOCK / 2);
}

RUN_TESTS(RIGGED(pause_puts_off_scheduled_starts_so_that_they_keep_their_spacing),
          RIGGED(starts_that_a_pause_has_put_off_survive_a_restart_during_it_and_after_it),
          RIGGED(start_scheduled_on_a_paused_channel_keeps_its_distance_from_the_resume),
          RIGGED(seek_just_before_a_scheduled_start_keeps_that_start))
