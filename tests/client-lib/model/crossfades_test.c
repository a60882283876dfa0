/* A crossfade keeps the power level. It begins when its new voice starts, whatever that voice waits for. */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

enum { OLD_HZ = 500, NEW_HZ = 1500 };

#define FULL (0.5 * CENTRED)

static foley_voice start_old(foley *game)
{
    foley_voice old = foley_loop(game, PLAIN(tone(game, OLD_HZ, 1, 0.5)));
    rig_render(48 * BLOCK_S);
    return old;
}

static foley_sound new_sound(foley *game)
{
    return sound_of(tone(game, NEW_HZ, 1, 0.5));
}

/* Checks that the output holds a constant-power crossfade of one second, which starts at `start_s`. */
static void assert_crossfade(struct samples output, double start_s)
{
    for (int tenth = 1; tenth + 1 < output.frames * 10 / RATE; tenth++) {
        struct samples part = samples_part(output, tenth / 10.0 - 0.01, tenth / 10.0 + 0.01);
        double along = fmin(fmax(tenth / 10.0 - start_s, 0), 1);
        assert_near(samples_rms(part, LEFT), FULL * M_SQRT1_2, 0.005);
        assert_near(samples_level(part, LEFT, NEW_HZ), FULL * sin(along * M_PI / 2), 0.01);
        assert_near(samples_level(part, LEFT, OLD_HZ), FULL * cos(along * M_PI / 2), 0.01);
    }
}

TEST(crossfade_waits_for_a_scheduled_start)
{
    foley *game = rig_start("");
    foley_voice old = start_old(game);
    foley_crossfade(game, old, foley_loop(game, WITH(new_sound(game), s.at = foley_clock(game) + 2)), 1);
    assert_crossfade(rig_render(3.5), 2);
    assert_int_equal(end_of(game, old), FOLEY_END_STOPPED);
}

TEST(crossfade_to_a_voice_that_was_scheduled_in_an_earlier_frame_waits_too)
{
    foley *game = rig_start("");
    foley_voice old = start_old(game);
    foley_voice fresh = foley_loop(game, WITH(new_sound(game), s.at = foley_clock(game) + 2));
    rig_render(75 * BLOCK_S);
    foley_crossfade(game, old, fresh, 1);
    assert_crossfade(rig_render(3), 1.6);
}

TEST(crossfade_waits_for_the_end_of_the_new_voices_leader)
{
    foley *game = rig_start("");
    foley_voice old = start_old(game), leader = foley_play(game, PLAIN(steady(game, 0, 1.5)));
    foley_crossfade(game, old, foley_loop(game, WITH(new_sound(game), s.after = leader)), 1);
    assert_crossfade(rig_render(3), 1.5);
}

TEST(crossfade_waits_while_the_new_voice_is_paused)
{
    foley *game = rig_start("");
    foley_voice old = start_old(game), fresh = foley_loop(game, WITH(new_sound(game), s.paused = true));
    foley_crossfade(game, old, fresh, 1);
    assert_crossfade(rig_render(300 * BLOCK_S), 99);
    foley_set_paused(game, fresh, false);
    assert_crossfade(rig_render(1.5), 0);
}

TEST(crossfade_to_a_file_stream_keeps_the_power_level)
{
    foley *game = rig_start("");
    soundfile_save(&(struct soundfile){.hz = NEW_HZ, .frames = 3 * RATE}, sandbox_path("new.wav"));
    foley_voice old = start_old(game);
    foley_crossfade(game, old, foley_stream_file(game, NULL, sandbox_path("new.wav")), 1);
    assert_crossfade(rig_render(1.5), 0);
}

TEST(crossfade_with_no_length_is_a_cut_at_the_new_start)
{
    foley *game = rig_start("");
    foley_voice old = start_old(game);
    foley_crossfade(game, old, foley_loop(game, WITH(new_sound(game), s.at = foley_clock(game) + 1)), 0);
    struct samples output = rig_render(2);
    assert_near(samples_level(samples_part(output, 0.9, 0.98), LEFT, OLD_HZ), FULL, 0.001);
    assert_near(samples_level(samples_part(output, 1.02, 1.1), LEFT, OLD_HZ), 0, 0.001);
    assert_near(samples_level(samples_part(output, 1.02, 1.1), LEFT, NEW_HZ), FULL, 0.001);
}

TEST(old_voice_fades_when_the_new_one_ends_without_starting)
{
    foley *game = rig_start("");
    foley_voice old = start_old(game);
    foley_voice fresh = foley_loop(game, WITH(new_sound(game), s.at = foley_clock(game) + 9));
    foley_crossfade(game, old, fresh, 1);
    rig_render(75 * BLOCK_S);
    foley_stop(game, fresh, 0);
    assert_near(samples_level(samples_part(rig_render(1.2), 0.49, 0.51), LEFT, OLD_HZ), FULL * M_SQRT1_2,
                0.01);
    assert_int_equal(end_of(game, old), FOLEY_END_STOPPED);
}

TEST(crossfade_goes_on_through_a_restart_before_it_and_during_it)
{
    const double restarts_s[] = {0.8, 1.76, 2.24};
    for (int round = 0; round < 6; round++) {
        foley *game = rig_start("");
        foley_voice old = start_old(game), leader = foley_play(game, PLAIN(steady(game, 0, 2)));
        foley_sound sound = new_sound(game);
        if (round % 2)
            sound.after = leader;
        else
            sound.at = foley_clock(game) + 2;
        foley_crossfade(game, old, foley_loop(game, &sound), 1);
        rig_render(restarts_s[round / 2]);
        rig_outage(0.36);
        rig_start("");
        assert_crossfade(rig_render(2.5), 2 - restarts_s[round / 2] - 0.36);
        foley_stop_all(game, 0);
        rig_outage(0);
    }
}

TEST(raw_client_crossfades_with_stop_and_with)
{
    rig_start_daemon("");
    rig_wire_tone(1, OLD_HZ, 1, 0.5);
    rig_wire_tone(2, NEW_HZ, 1, 0.5);
    rig_call("loop", "{'voice': 1, 'clip': 1, 'fade_shape': 'power'}");
    rig_call("loop", "{'voice': 2, 'clip': 2, 'fade_shape': 'power', 'fade': 1, 'at': 1.2}");
    rig_call("stop", "{'all': true, 'with': 99}");
    rig_call("stop", "{'all': true, 'with': 2, 'fade': 1}");
    assert_crossfade(rig_render(3), 1.2);
}

TEST(crossfade_keeps_the_power_level)
{
    foley *game = rig_start("");
    foley_voice from = foley_loop(game, PLAIN(tone(game, 500, 1, 0.5)));
    rig_render(48 * BLOCK_S);
    foley_crossfade(game, from, foley_loop(game, PLAIN(tone(game, 1500, 1, 0.5))), 1);
    struct samples output = rig_render(1.2);
    for (int tenth = 0; tenth < 12; tenth++)
        assert_near(samples_rms(samples_part(output, tenth / 10.0, tenth / 10.0 + 0.02), LEFT), 0.25, 0.005);
    assert_near(samples_level(samples_part(output, 1.05, 1.2), LEFT, 500), 0, 1e-4);
}

/* The junk is a stream or a clip, whose failure the library may or may not have heard of yet. */
TEST(old_voice_plays_on_when_the_new_one_cannot_be_loaded)
{
    foley *game = rig_start("");
    process_run("echo junk >%s", sandbox_path("junk.ogg"));
    foley_voice old = foley_loop(game, WITH(sound_of(tone(game, OLD_HZ, 1, 0.5)), s.tempo = 2 * 480));
    for (int round = 0; round < 16; round++) {
        const char *path = sandbox_path(round & 1 ? "junk.ogg" : "missing.ogg");
        foley_voice fresh = round & 2 ? foley_stream_file(game, NULL, path)
                                      : foley_loop(game, PLAIN(foley_load_file(game, path)));
        if (round & 4)
            rig_render(BLOCK_S);
        if (round & 8)
            foley_schedule_crossfade(game, old, fresh, 0.01, foley_next_beat(old));
        else
            foley_crossfade(game, old, fresh, 0.01);
        assert_near(settled_level(OLD_HZ), 0.5, 0.001);
        assert_int_equal(end_of(game, fresh), FOLEY_END_FAILED);
    }
    rig_outage(0.1);
    rig_start("");
    assert_near(settled_level(OLD_HZ), 0.5, 0.001);
    foley_crossfade(game, old, (foley_voice){0}, 0.01);
    assert_near(settled_level(OLD_HZ), 0, 0.001);
}

/* The second choice comes in the same frame, before the first has started, and during its crossfade. */
TEST(plain_crossfades_from_one_voice_bring_in_several_stems)
{
    enum { THIRD_HZ = 2500 };
    foley *game = rig_start("");
    foley_voice old = start_old(game);
    foley_crossfade(game, old, foley_loop(game, WITH(new_sound(game), (void)0)), 0.05);
    foley_crossfade(game, old, foley_loop(game, PLAIN(tone(game, THIRD_HZ, 1, 0.5))), 0.05);
    struct samples after = samples_part(rig_render(0.2), 0.1, 0.2);
    assert_near(samples_level(after, LEFT, OLD_HZ), 0, 0.001);
    assert_near(samples_level(after, LEFT, NEW_HZ), FULL, 0.001);
    assert_near(samples_level(after, LEFT, THIRD_HZ), FULL, 0.001);
}

TEST(second_crossfade_from_a_voice_replaces_the_first)
{
    enum { THIRD_HZ = 2500 };
    foley *game = rig_start("");
    foley_clip third = tone(game, THIRD_HZ, 1, 0.5);
    const double waits_s[] = {0, 0.048, 0.208};
    for (int round = 0; round < 6; round++) {
        foley_voice old = start_old(game), first = foley_loop(game, WITH(new_sound(game), (void)0));
        foley_schedule_crossfade(game, old, first, 0.2, foley_at_time(foley_clock(game) + 0.1));
        if (round % 3)
            rig_render(waits_s[round % 3]);
        foley_voice second = foley_loop(game, PLAIN(third));
        foley_schedule_crossfade(game, old, second, 0.05, foley_at_time(foley_clock(game) + 0.15));
        if (round >= 3) {
            rig_render(BLOCK_S);
            rig_outage(0);
            rig_start("");
        }
        struct samples before = samples_part(rig_render(0.16), 0.1, 0.14);
        assert_near(samples_level(before, LEFT, OLD_HZ), round % 3 == 2 ? 0 : FULL, 0.001);
        assert_near(samples_level(before, LEFT, NEW_HZ), round % 3 == 2 ? FULL : 0, 0.001);
        struct samples after = samples_part(rig_render(0.16), 0.06, 0.16);
        assert_near(samples_level(after, LEFT, THIRD_HZ), FULL, 0.001);
        assert_near(samples_rms(after, LEFT), FULL * M_SQRT1_2, 0.001);
        assert_int_equal(end_of(game, first), round % 3 == 2 ? FOLEY_END_STOPPED : FOLEY_END_CANCELLED);
        foley_stop_all(game, 0);
    }
}

TEST(crossfade_back_never_leaves_silence)
{
    foley *game = rig_start("");
    for (int has_begun = 0; has_begun < 2; has_begun++) {
        foley_voice old = start_old(game), fresh = foley_loop(game, WITH(new_sound(game), (void)0));
        foley_schedule_crossfade(game, old, fresh, 0.1, foley_at_time(foley_clock(game) + 0.1));
        rig_render(has_begun ? 0.16 : 0.048);
        foley_crossfade(game, fresh, old, 0.05);
        struct samples output = samples_part(rig_render(0.32), 0.22, 0.32);
        assert_near(samples_level(output, LEFT, OLD_HZ), has_begun ? 0 : FULL, 0.001);
        assert_near(samples_level(output, LEFT, NEW_HZ), has_begun ? FULL : 0, 0.001);
        foley_stop_all(game, 0);
    }
}

RUN_TESTS(RIGGED(crossfade_back_never_leaves_silence),
          RIGGED(old_voice_plays_on_when_the_new_one_cannot_be_loaded),
          RIGGED(plain_crossfades_from_one_voice_bring_in_several_stems),
          RIGGED(second_crossfade_from_a_voice_replaces_the_first),
          RIGGED(crossfade_waits_for_a_scheduled_start),
          RIGGED(crossfade_to_a_voice_that_was_scheduled_in_an_earlier_frame_waits_too),
          RIGGED(crossfade_waits_for_the_end_of_the_new_voices_leader),
          RIGGED(crossfade_waits_while_the_new_voice_is_paused),
          RIGGED(crossfade_to_a_file_stream_keeps_the_power_level),
          RIGGED(crossfade_with_no_length_is_a_cut_at_the_new_start),
          RIGGED(old_voice_fades_when_the_new_one_ends_without_starting),
          RIGGED(crossfade_goes_on_through_a_restart_before_it_and_during_it),
          RIGGED(raw_client_crossfades_with_stop_and_with), RIGGED(crossfade_keeps_the_power_level))
