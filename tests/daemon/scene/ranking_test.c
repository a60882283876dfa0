/* Which voices get a source when there are too few. A voice without one is called virtual. */
#include "daemon/scene/ranking.h"
#include "tests/support/rig.h"

TEST(near_shot_is_heard_among_a_thousand_far_and_silent_loops)
{
    foley *game = rig_start("--voices 32");
    foley_clip hum = tone(game, 100, 1, 0.01);
    for (int i = 0; i < 1000; i++)
        foley_loop(game, WITH(sound_at(hum, 50, 0, (float)i), s.gain = (float)(i % 2)));
    rig_render(48 * BLOCK_S);
    assert_int_equal(rig_status("voices.real"), 32);
    assert_int_equal(rig_status("voices.virtual"), 968);
    foley_play(game, AT(tone(game, 2000, 0.1, 0.5), 0, 0, -1));
    assert_between(samples_onset(rig_render(0.1), 0.05), 0, 4);
}

TEST(music_and_ambience_come_through_five_hundred_shots_in_a_second)
{
    foley *game = rig_start("--voices 32");
    foley_voice music = foley_stream_pcm(game, WITH(sound_of((foley_clip){0}), s.gain = 0.2f), RATE, 1, 2);
    float *samples = keep(calloc(2 * RATE, sizeof(float)));
    for (int i = 0; i < 2 * RATE; i++)
        samples[i] = 0.2f * sinf((float)(2 * M_PI * 300 * i / RATE));
    foley_stream_push(game, music, samples, 2 * RATE, FOLEY_F32);
    foley_loop(game, WITH(sound_of(tone(game, 700, 1, 0.2)), s.gain = 0.2f, s.priority = 1));
    foley_clip shot = tone(game, 5000, 0.5, 0.01);
    for (int frame = 0; frame < 50; frame++) {
        for (int i = 0; i < 10; i++)
            foley_play(game, WITH(sound_of(shot), s.gain = 1 + (float)frame / 25));
        struct samples output = rig_render(0.02);
        assert_near(samples_level(output, LEFT, 300), 0.04 * CENTRED, 0.002);
        assert_near(samples_level(output, LEFT, 700), 0.04 * CENTRED, 0.002);
    }
}

/* In each pair, the first voice is the louder, though the default model without limits would say the
 * opposite. */
TEST(loudest_is_heard_under_every_model_and_limit)
{
    foley *game = rig_start("--voices 1");
    foley_clip loud = tone(game, 500, 1, 0.5), quiet = tone(game, 2000, 1, 0.5);
    foley_sound far = sound_at(loud, 0, 0, -30), near = sound_at(quiet, 0, 0, -10);
    const foley_sound pairs[][2] = {
        {*WITH(far, s.model = FOLEY_MODEL_NONE), near},
        {*WITH(far, s.model = FOLEY_MODEL_LINEAR_CLAMPED), near},
        {*WITH(far, s.min_gain = 0.5f), near},
        {*WITH(far, s.min_gain = 0.5f, s.gain = 0), near},
        {*WITH(sound_of(loud), s.min_gain = 0.5f, s.gain = 0), near},
        {*WITH(sound_at(loud, 0, 0, -0.1f), s.model = FOLEY_MODEL_INVERSE, s.gain = 0.05f), near},
        {far, *WITH(near, s.model = FOLEY_MODEL_LINEAR, s.max = 10.1f)},
        {far, *WITH(near, s.model = FOLEY_MODEL_EXPONENT, s.rolloff = 3, s.gain = 3)},
        {far, *WITH(near, s.model = FOLEY_MODEL_EXPONENT_CLAMPED, s.rolloff = 3, s.gain = 3)},
        {far, *WITH(near, s.max_gain = 0.02f)}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        foley_voice loser = foley_loop(game, &pairs[i][1]);
        rig_render(0.05);
        foley_voice winner = foley_loop(game, &pairs[i][0]);
        struct samples output = samples_part(rig_render(0.2), 0.1, 0.2);
        assert_between(samples_level(output, LEFT, 500), 0.01, 0.5);
        assert_near(samples_level(output, LEFT, 2000), 0, 1e-5);
        foley_stop(game, loser, 0);
        foley_stop(game, winner, 0);
    }
}

static void walk_to(foley *game, float x)
{
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.position.x = x;
    foley_set_listener(game, &listener);
}

TEST(rising_tone_left_at_two_seconds_is_at_seven_on_return)
{
    foley *game = rig_start("");
    float *sweep = keep(calloc(10 * RATE, sizeof(float)));
    for (int i = 0; i < 10 * RATE; i++)
        sweep[i] = (float)(0.5 * sin(2 * M_PI * 500 * pow((double)i / RATE, 2)));
    foley_play(game, WITH(sound_at(foley_load_pcm(game, sweep, 10 * RATE, FOLEY_F32, RATE, 1), 0, 0, -1),
                          s.cull = 50));
    rig_render(2);
    walk_to(game, 100);
    assert_near(samples_peak(samples_part(rig_render(5), 0.05, 5)), 0, 0);
    assert_int_equal(rig_status("pool.in_use"), 0);
    walk_to(game, 0);
    assert_near(samples_pitch(samples_part(rig_render(0.2), 0.05, 0.15), LEFT) / 1000, 7.1, BLOCK_S);
}

TEST(virtual_voice_runs_waits_or_ends_as_it_asked)
{
    foley *game = rig_start("--voices 1");
    foley_clip clip = ruler(game, 5), loud = steady(game, 0.5, 96 * BLOCK_S);
    for (int policy = FOLEY_VIRTUAL_RUN; policy <= FOLEY_VIRTUAL_END; policy++) {
        foley_voice voice = foley_play(game, WITH(sound_of(clip), s.when_virtual = policy));
        rig_render(48 * BLOCK_S);
        foley_play(game, WITH(sound_of(loud), s.priority = 1));
        rig_render(48 * BLOCK_S);
        const int states[] = {FOLEY_VOICE_VIRTUAL, FOLEY_VOICE_WAITING, FOLEY_VOICE_ENDED};
        assert_int_equal(foley_get_voice(game, voice, NULL), states[policy]);
        struct samples output = rig_render(96 * BLOCK_S);
        if (policy == FOLEY_VIRTUAL_END)
            assert_int_equal(end_of(game, voice), FOLEY_END_STOLEN);
        else
            assert_near(heard_position(output, -1), (policy == FOLEY_VIRTUAL_RUN ? 192 : 96) * BLOCK_S, 1e-3);
        foley_stop_all(game, 0);
        rig_render(48 * BLOCK_S);
    }
    assert_int_equal(rig_status("voices.stolen"), 1);
}

TEST(voice_that_falls_silent_gives_up_its_source_though_others_are_free)
{
    foley *game = rig_start("");
    foley_voice silenced = foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    foley_loop(game, PLAIN(steady(game, 0.25, 1)));
    rig_render(48 * BLOCK_S);
    assert_int_equal(rig_status("voices.real"), 2);
    foley_set_gain(game, silenced, 0, 0);
    rig_render(48 * BLOCK_S);
    assert_int_equal(rig_status("voices.real"), 1);
    assert_near(samples_peak(rig_render(BLOCK_S)), 0.25 * CENTRED, 1e-3);
    foley_set_gain(game, silenced, 1, 0);
    rig_render(48 * BLOCK_S);
    assert_near(samples_peak(rig_render(BLOCK_S)), 0.75 * CENTRED, 1e-3);
}

TEST(set_and_stop_reach_a_virtual_voice)
{
    foley *game = rig_start("--voices 1 --resampler linear");
    foley_voice loud = foley_loop(game, WITH(sound_of(steady(game, 0.5, 1)), s.priority = 1));
    foley_voice changed = foley_play(game, PLAIN(ruler(game, 5)));
    foley_voice stopped = foley_loop(game, WITH(sound_of(steady(game, 0.9, 1)), s.gain = 2));
    rig_render(96 * BLOCK_S);
    foley_set_pitch(game, changed, 2, 0);
    foley_stop(game, stopped, 5);
    rig_render(96 * BLOCK_S);
    foley_stop(game, loud, 0);
    assert_near(heard_position(rig_render(48 * BLOCK_S), -1), (96 + 2 * 144) * BLOCK_S, 2e-3);
    assert_int_equal(end_of(game, stopped), FOLEY_END_STOPPED);
}

TEST(equals_do_not_evict_each_other_and_a_steal_does_not_click)
{
    foley *game = rig_start("--voices 1");
    foley_clip clip = tone(game, 100, 1, 0.4);
    foley_loop(game, PLAIN(clip));
    rig_render(0.1);
    foley_voice rival = foley_loop(game, PLAIN(clip));
    for (int i = 0; i < 20; i++) {
        foley_set_gain(game, rival, i % 2 ? 0.8f : 1.25f, 0);
        rig_render(0.02);
    }
    assert_int_equal(rig_status("pool.created") + rig_status("pool.reuses"), 1);
    double own = samples_largest_step(rig_output(0));
    foley_set_gain(game, rival, 1.5f, 0);
    assert_between(samples_largest_step(rig_render(0.2)), 1.4 * own, 2 * own);
    assert_int_equal(foley_get_voice(game, rival, NULL), FOLEY_VOICE_REAL);
}

TEST(flood_at_top_priority_cannot_silence_another_client)
{
    foley *flooder = rig_start("--voices 16"), *other = rig_game("other");
    foley_clip noise = tone(flooder, 5000, 0.2, 0.002);
    for (int i = 0; i < 100; i++)
        foley_loop(flooder, WITH(sound_of(noise), s.priority = 1000000));
    rig_render(0.1);
    assert_int_equal(rig_status("voices.real"), 16);
    foley_loop(other, WITH(sound_of(tone(other, 300, 1, 0.5)), s.gain = 0.1f, s.priority = -5));
    rig_render(0.04);
    for (int frame = 0; frame < 25; frame++) {
        for (int i = 0; i < 50; i++)
            foley_play(flooder,
                       WITH(sound_of(noise), s.priority = 1000000, s.gain = powf(1.5f, (float)(frame % 8))));
        assert_near(samples_level(rig_render(0.02), LEFT, 300), 0.05 * CENTRED, 0.002);
    }
    assert_int_equal(rig_status("clients.2.voices.real"), 1);
}

TEST(cap_is_divided_evenly_with_idle_shares_lent_and_the_oldest_first)
{
    const int cases[][7] = {{100, 100, 100, 10, 4, 3, 3},
                            {2, 100, 100, 32, 2, 15, 15},
                            {0, 5, 100, 32, 0, 5, 27},
                            {9, 0, 9, 1, 1, 0, 0},
                            {1, 2, 3, 128, 1, 2, 3}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int shares[3];
        ranking_share(cases[i], 3, cases[i][3], shares);
        assert_memory_equal(shares, cases[i] + 4, sizeof shares);
    }
}

RUN_TESTS(SANDBOXED(cap_is_divided_evenly_with_idle_shares_lent_and_the_oldest_first),
          RIGGED(near_shot_is_heard_among_a_thousand_far_and_silent_loops),
          RIGGED(music_and_ambience_come_through_five_hundred_shots_in_a_second),
          RIGGED(loudest_is_heard_under_every_model_and_limit),
          RIGGED(rising_tone_left_at_two_seconds_is_at_seven_on_return),
          RIGGED(virtual_voice_runs_waits_or_ends_as_it_asked),
          RIGGED(voice_that_falls_silent_gives_up_its_source_though_others_are_free),
          RIGGED(set_and_stop_reach_a_virtual_voice),
          RIGGED(equals_do_not_evict_each_other_and_a_steal_does_not_click),
          RIGGED(flood_at_top_priority_cannot_silence_another_client))
