/* A 2D sound at the mix's rate, which the mixer sums by itself instead of through OpenAL. */
#include "tests/support/rig.h"

TEST(stereo_clip_comes_out_bit_for_bit_from_its_first_sample)
{
    foley *game = rig_start("");
    static float samples[2 * 3000];
    for (int i = 0; i < 2 * 3000; i++)
        samples[i] = (float)(i * 7919 % 2001 - 1000) / 1000;
    foley_voice voice = foley_play(game, PLAIN(foley_load_pcm(game, samples, 3000, FOLEY_F32, RATE, 2)));
    struct samples output = rig_render(0.2);
    assert_near(
        samples_difference(samples_part(output, 0, 3000.0 / RATE), (struct samples){samples, 3000, 2, RATE}),
        0, 1e-6);
    assert_int_equal(samples_last(output, 0), 2999);
    assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);
    assert_int_equal(rig_status("pool.in_use"), 0);
}

TEST(gain_pitch_and_channel_apply_before_the_first_sample)
{
    foley *game = rig_start("");
    foley_set_channel_gain(game, 3, 0.5f, 0);
    foley_play(game, WITH(sound_of(steady(game, 0.8, 0.2)), s.gain = 0.5f, s.channel = 3));
    assert_near(samples_at(rig_render(0.3), 0, LEFT), 0.2 * CENTRED, 1e-6);
    foley_play(game, WITH(sound_of(tone(game, 440, 1, 0.25)), s.pitch = 2, s.gain = 3));
    struct samples output = rig_render(1);
    assert_near(samples_pitch(samples_part(output, 0.05, 0.45), LEFT), 880, 0.5);
    assert_near(samples_peak(output), 0.75 * CENTRED, 0.01);
    assert_near((double)samples_last(output, 0.01) / RATE, 0.5, 0.01);
}

TEST(plain_sound_takes_on_pitch_and_a_filter_without_a_click)
{
    foley *game = rig_start("");
    for (int filters = 0; filters < 2; filters++) {
        foley_voice voice = foley_loop(game, PLAIN(tone(game, 100, 1, 0.5)));
        double own = samples_largest_step(samples_part(rig_render(0.203), 0.1, 0.2));
        filters ? foley_set_channel_lowpass(game, 0, 0.5f, 0) : foley_set_pitch(game, voice, 1.1f, 0);
        struct samples output = rig_render(0.2);
        assert_between(samples_largest_step(output), 0, 1.3 * own);
        assert_near(samples_level(samples_part(output, 0.1, 0.2), LEFT, filters ? 100 : 110), 0.5 * CENTRED,
                    0.005);
        foley_stop(game, voice, 0);
    }
}

RUN_TESTS(RIGGED(stereo_clip_comes_out_bit_for_bit_from_its_first_sample),
          RIGGED(gain_pitch_and_channel_apply_before_the_first_sample),
          RIGGED(plain_sound_takes_on_pitch_and_a_filter_without_a_click))
