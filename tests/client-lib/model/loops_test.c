/* foley_set_loops: each emitter gets a voice, and one that has lost its voice gets another when there is
 * room. */
#include "tests/support/rig.h"

static foley_emitter emitter(uint64_t key, foley_clip clip)
{
    foley_emitter made = FOLEY_EMITTER_INIT;
    made.key = key;
    made.clip = clip;
    made.flat = true;
    return made;
}

/* Calls foley_set_loops in each of thirty frames of a game, and returns the output of those frames. */
static struct samples play_frames(foley *game, const foley_emitter *set, size_t count)
{
    int64_t first = rig.frames_read;
    for (int frame = 0; frame < 30; frame++) {
        assert_int_equal(foley_set_loops(game, set, count), FOLEY_OK);
        rig_render(3 * BLOCK_S);
    }
    return rig_output(first);
}

static double last_level(struct samples output)
{
    return samples_at(output, output.frames - 1, LEFT) / CENTRED;
}

TEST(refused_emitter_starts_when_another_leaves)
{
    foley *game = rig_start("");
    foley_limit_channel(game, 0, 1, FOLEY_STEAL_NONE, 0);
    foley_emitter set[] = {emitter(1, steady(game, 0.1, 1)), emitter(2, steady(game, 0.4, 1))};
    assert_near(last_level(play_frames(game, set, 2)), 0.1, 1e-5);
    set[1].gain = 0.5f;
    assert_near(last_level(play_frames(game, set, 2)), 0.1, 1e-5);
    struct samples output = play_frames(game, set + 1, 1);
    assert_near(samples_at(output, 12 * BLOCK, LEFT) / CENTRED, 0.2, 1e-5);
    assert_int_not_equal(foley_loop_voice(game, 2).id, 0);
}

TEST(stolen_emitter_returns_when_there_is_room_without_another_call_of_set_loops)
{
    foley *game = rig_start("");
    foley_limit_channel(game, 0, 1, FOLEY_STEAL_OLDEST, 0);
    foley_emitter engine = emitter(1, steady(game, 0.1, 1));
    play_frames(game, &engine, 1);
    foley_voice shot = foley_play(game, PLAIN(steady(game, 0.3, 0.5)));
    for (int frame = 0; frame < 8; frame++)
        assert_near(last_level(rig_render(0.05)), 0.3, 1e-5);
    for (int frame = 0; frame < 4; frame++)
        rig_render(0.05);
    assert_near(last_level(rig_render(0.05)), 0.1, 1e-5);
    assert_int_equal(end_of(game, shot), FOLEY_END_FINISHED);
}

TEST(emitter_that_was_stolen_while_paused_returns_paused)
{
    foley *game = rig_start("");
    foley_limit_channel(game, 0, 1, FOLEY_STEAL_OLDEST, 0);
    foley_emitter engine = emitter(1, steady(game, 0.1, 1));
    play_frames(game, &engine, 1);
    foley_voice first = foley_loop_voice(game, 1);
    foley_set_paused(game, first, true);
    foley_play(game, PLAIN(steady(game, 0.3, 0.1)));
    play_frames(game, &engine, 1);
    assert_int_equal(end_of(game, first), FOLEY_END_STOLEN);
    assert_near(samples_peak(rig_render(0.05)), 0, 0);
    foley_set_paused(game, foley_loop_voice(game, 1), false);
    assert_near(last_level(rig_render(0.05)), 0.1, 1e-5);
}

TEST(emitters_over_a_limit_do_not_steal_from_each_other_for_ever)
{
    foley *game = rig_start("");
    foley_clip hum = steady(game, 0.1, 1);
    foley_limit_clip(game, hum, 2, FOLEY_STEAL_OLDEST, 0);
    foley_emitter set[] = {emitter(1, hum), emitter(2, hum), emitter(3, hum), emitter(4, hum)};
    play_frames(game, set, 4);
    assert_near(samples_largest_step(play_frames(game, set, 4)), 0, 0);
    assert_int_equal(rig_status("voices.started"), 4);
    foley_limit_clip(game, hum, 3, FOLEY_STEAL_OLDEST, 0);
    assert_near(last_level(play_frames(game, set, 4)), 0.3, 1e-5);
    assert_int_equal(rig_status("voices.started"), 5);
}

TEST(emitter_that_came_too_soon_starts_after_the_interval)
{
    foley *game = rig_start("");
    foley_clip hum = steady(game, 0.1, 1);
    foley_limit_clip(game, hum, 0, FOLEY_STEAL_NONE, 0.6);
    foley_emitter set[] = {emitter(1, hum), emitter(2, hum)};
    assert_near(last_level(play_frames(game, set, 2)), 0.1, 1e-5);
    assert_near(last_level(play_frames(game, set, 2)), 0.2, 1e-5);
}

TEST(culled_emitter_returns_when_it_can_be_heard_again)
{
    foley *game = rig_start("");
    foley_emitter engine = emitter(1, steady(game, 0.1, 1));
    engine.sound = WITH(sound_of(engine.clip), s.when_virtual = FOLEY_VIRTUAL_END);
    play_frames(game, &engine, 1);
    engine.gain = 0;
    assert_near(last_level(play_frames(game, &engine, 1)), 0, 0);
    engine.gain = 1;
    assert_near(last_level(play_frames(game, &engine, 1)), 0.1, 1e-5);
}

TEST(emitter_whose_file_is_bad_fails_once)
{
    foley *game = rig_start("");
    file_write(sandbox_path("bad.wav"), "no sound", 8);
    foley_emitter engine = emitter(1, foley_load_file(game, sandbox_path("bad.wav")));
    play_frames(game, &engine, 1);
    assert_int_equal(next_event(game, FOLEY_EVENT_ENDED).reason, FOLEY_END_FAILED);
    assert_int_equal(next_event(game, FOLEY_EVENT_ENDED).type, FOLEY_EVENT_NONE);
}

static foley_emitter emitter_of(uint64_t key, foley_clip clip, float gain)
{
    return (foley_emitter){key, clip, {0, 0, 0}, {0, 0, 0}, gain, 1, 0, true, NULL};
}

TEST(set_of_loops_starts_follows_and_stops_by_key)
{
    foley *game = rig_start("");
    foley_clip low = tone(game, 300, 0.1, 0.2), high = tone(game, 1000, 0.1, 0.2);
    foley_emitter set[] = {emitter_of(UINT64_MAX, low, 1), emitter_of(0, high, 1)};
    assert_int_equal(foley_set_loops(game, set, 2), FOLEY_OK);
    struct samples output = samples_part(rig_render(2), 1.8, 2);
    assert_near(samples_level(output, LEFT, 300), 0.2 * CENTRED, 0.002);
    assert_near(samples_level(output, LEFT, 1000), 0.2 * CENTRED, 0.002);

    foley_voice kept = foley_loop_voice(game, 0);
    set[1].gain = 0.5f;
    set[1].pitch = 1.5f;
    foley_set_loops(game, set + 1, 1);
    output = samples_part(rig_render(0.3), 0.1, 0.3);
    assert_near(samples_level(output, LEFT, 300), 0, 0.001);
    assert_near(samples_level(output, LEFT, 1500), 0.1 * CENTRED, 0.002);
    assert_int_equal(foley_loop_voice(game, 0).id, kept.id);
    foley_set_loops(game, NULL, 0);
    assert_near(samples_peak(samples_part(rig_render(0.1), 0.03, 0.1)), 0, 0);
}

TEST(key_restarts_when_its_clip_changes_and_the_last_duplicate_wins)
{
    foley *game = rig_start("");
    foley_clip first = ruler(game, 2), second = ruler(game, 2);
    foley_emitter set[] = {emitter_of(5, second, 0.1f), emitter_of(5, first, 1)};
    for (int frame = 0; frame < 30; frame++) {
        foley_set_loops(game, set, 2);
        assert_near(heard_position(rig_render(3 * BLOCK_S), 0), frame * 3 * BLOCK_S, 1e-4);
    }
    set[1].clip = second;
    foley_set_loops(game, set, 2);
    assert_near(heard_position(rig_render(0.1), -1), 0.1, 1e-3);
}

TEST(bad_emitter_is_named_and_the_others_apply)
{
    foley *game = rig_start("");
    foley_emitter set[] = {emitter_of(1, steady(game, 0.1, 0.1), 1),
                           emitter_of(2, steady(game, 0.2, 0.1), 1)};
    set[0].flat = false;
    foley_set_loops(game, set, 2);
    set[0].position.y = NAN;
    set[1].gain = 0;
    assert_int_equal(foley_set_loops(game, set, 2), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "position");
    assert_between(samples_peak(rig_render(0.1)), 0.04, 0.1);
}

RUN_TESTS(RIGGED(refused_emitter_starts_when_another_leaves),
          RIGGED(stolen_emitter_returns_when_there_is_room_without_another_call_of_set_loops),
          RIGGED(emitter_that_was_stolen_while_paused_returns_paused),
          RIGGED(emitters_over_a_limit_do_not_steal_from_each_other_for_ever),
          RIGGED(emitter_that_came_too_soon_starts_after_the_interval),
          RIGGED(culled_emitter_returns_when_it_can_be_heard_again),
          RIGGED(emitter_whose_file_is_bad_fails_once), RIGGED(set_of_loops_starts_follows_and_stops_by_key),
          RIGGED(key_restarts_when_its_clip_changes_and_the_last_duplicate_wins),
          RIGGED(bad_emitter_is_named_and_the_others_apply))
