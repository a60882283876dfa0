/* Each client's own limiter and meter, who gives way when the sum is too loud, and recording one client. */
#include "tests/support/rig.h"

/* Loops a constant level in both speakers. While the other clients keep to the left, each sample on the right
 * shows this client's gain. */
static void hold_level(foley *game, float level)
{
    static float samples[2 * 480];
    for (int i = 0; i < 2 * 480; i++)
        samples[i] = level;
    foley_loop(game, PLAIN(foley_load_pcm(game, samples, 480, FOLEY_F32, RATE, 2)));
}

static void check_shot_beside(float level, int frames_before)
{
    foley *game = rig_start(""), *other = rig_game("other");
    hold_level(game, level);
    foley_clip shot = tone(other, 1000, 0.01, 1);
    rig_render((double)frames_before / RATE);
    foley_play(other, WITH(sound_of(shot), s.gain = 16, s.pan = -1));
    struct samples output = rig_render(0.5);
    assert_between(samples_peak(output), 0.95, 1);
    double last = level;
    for (int frame = 0; frame < output.frames; frame++) {
        double now = samples_at(output, frame, RIGHT);
        assert_between(decibels(now / level), frame < 0.15 * RATE ? -6 : -0.5, 0);
        assert_near(now, last, 0.01);
        last = now;
    }
    assert_near(last, level, 0);
}

TEST(loud_shot_leaves_a_tone_at_half_scale_almost_alone)
{
    check_shot_beside(0.5f, 10 * BLOCK + 10);
}

TEST(loud_shot_lowers_a_loud_tone_by_less_than_6_db_with_no_step)
{
    check_shot_beside(0.95f, 10 * BLOCK + 10);
}

TEST(loud_shot_makes_no_step_even_when_the_limiter_has_no_warning)
{
    check_shot_beside(0.95f, 10 * BLOCK);
}

TEST(loudest_client_gives_way_first_and_status_shows_it)
{
    static const double peaks[] = {0.1, 0.3, 0.9}, notes_hz[] = {1000, 1700, 2300};
    foley *games[] = {rig_start(""), rig_game("middle"), rig_game("loud")};
    foley_voice voice = {0};
    for (int i = 0; i < 3; i++)
        voice = foley_loop(games[i], WITH(sound_of(tone(games[i], notes_hz[i], 1, peaks[i])), s.pan = -1));
    struct samples output = samples_part(rig_render(0.5), 0.3, 0.5);
    assert_between(samples_peak(output), 0.97, 1);
    for (int i = 0; i < 3; i++) {
        double level = samples_level(output, LEFT, notes_hz[i]);
        assert_near(level, i < 2 ? peaks[i] : 0.6, i < 2 ? 0.001 : 0.03);
        assert_near(rig_status(formatted("clients.%d.peak", i + 1)), level, 0.02);
        assert_near(rig_status(formatted("clients.%d.limiter", i + 1)), level / peaks[i], 0.01);
    }
    assert_near(rig_status("mixer.limiter"), rig_status("clients.3.limiter"), 0.01);
    foley_stop(games[2], voice, 0);
    rig_render(4);
    assert_near(rig_status("clients.3.peak"), 0, 0);
    assert_near(rig_status("clients.3.limiter"), 1, 0);
}

TEST(new_client_inherits_no_limiter_from_one_that_has_gone)
{
    rig_start("");
    foley *loud = rig_game("loud");
    foley_loop(loud, WITH(sound_of(tone(loud, 1000, 1, 1)), s.gain = 16, s.pan = -1));
    rig_render(10 * BLOCK_S);
    rig_close_game(loud);
    AWAIT(json_array_size(json_at(rig_call("status", "{}"), "clients")) == 2);
    hold_level(rig_game("new"), 0.1f);
    assert_near(samples_at(rig_render(BLOCK_S), 0, RIGHT), 0.1, 1e-6);
}

static struct samples recorded(int frames)
{
    float *samples = keep(calloc(2 * (size_t)frames, sizeof(float)));
    for (size_t size = 0; size < 2 * (size_t)frames * sizeof(float);) {
        const json_t *data = json_at(rig_event("mix"), "data");
        memcpy((char *)samples + size, json_string_value(data), json_string_length(data));
        size += json_string_length(data);
    }
    return (struct samples){samples, frames, 2, RATE};
}

TEST(recording_of_a_name_has_every_client_of_that_name_and_no_other)
{
    foley *game = rig_start(""), *other = rig_game("other");
    rig_call("record", "{'client': 'twin'}");
    foley *twins[] = {rig_game("twin"), rig_game("twin")};
    foley_loop(game, WITH(sound_of(tone(game, 500, 1, 0.1)), s.pan = 1));
    foley_loop(other, WITH(sound_of(tone(other, 700, 1, 0.1)), s.pan = 1, s.pitch = 1.5f));
    foley_loop(twins[0], WITH(sound_of(tone(twins[0], 1000, 1, 0.2)), s.pan = -1));
    foley_loop(twins[1], WITH(sound_of(tone(twins[1], 1000, 1, 0.3)), s.pan = -1, s.pitch = 2));
    struct samples mix = rig_render(0.1), own = recorded(RATE / 10);
    assert_near(samples_level(own, LEFT, 2000), 0.3, 0.01);
    assert_near(samples_rms(own, RIGHT), 0, 1e-6);
    for (int frame = 0; frame < own.frames; frame++)
        assert_near(samples_at(own, frame, LEFT), samples_at(mix, frame, LEFT), 1e-6);
    rig_call("record", "{}");
    mix = rig_render(0.1);
    assert_near(samples_difference(recorded(RATE / 10), mix), 0, 0);
}

TEST(ninth_name_cannot_be_recorded_but_the_mix_still_can)
{
    struct session recorders[8];
    rig_start_daemon("");
    for (int i = 0; i < 8; i++) {
        assert_true(session_open(&recorders[i], NULL, "recorder"));
        json_t *reply =
            session_call(&recorders[i], "record", rig_args(formatted("{'client': 'game %d'}", i)));
        assert_non_null(reply);
        json_decref(reply);
    }
    assert_contains(rig_refusal("record", "{'client': 'game 8'}"), "at most 8 clients");
    rig_call("record", "{'client': 'game 7'}");
    rig_call("record", "{}");
    for (int i = 0; i < 8; i++)
        session_close(&recorders[i]);
    AWAIT(json_array_size(json_at(rig_call("status", "{}"), "clients")) == 1);
    rig_call("record", "{'client': 'game 8'}");
}

RUN_TESTS(RIGGED(loud_shot_leaves_a_tone_at_half_scale_almost_alone),
          RIGGED(loud_shot_lowers_a_loud_tone_by_less_than_6_db_with_no_step),
          RIGGED(loud_shot_makes_no_step_even_when_the_limiter_has_no_warning),
          RIGGED(loudest_client_gives_way_first_and_status_shows_it),
          RIGGED(new_client_inherits_no_limiter_from_one_that_has_gone),
          RIGGED(recording_of_a_name_has_every_client_of_that_name_and_no_other),
          RIGGED(ninth_name_cannot_be_recorded_but_the_mix_still_can))
