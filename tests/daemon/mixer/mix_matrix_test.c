/* How a sound's channels reach the speakers: pan, 5.1 and 7.1. */
#include "tests/support/rig.h"

TEST(pan_keeps_constant_power_and_moves_without_a_click)
{
    foley *game = rig_start("");
    foley_voice voice = foley_loop(game, WITH(sound_of(steady(game, 0.5, 1)), s.pan = -1));
    struct samples output = rig_render(0.1);
    assert_near(samples_at(output, 0, LEFT), 0.5, 1e-6);
    assert_near(samples_rms(output, RIGHT), 0, 1e-6);
    foley_set_pan(game, voice, 0.5f, 0);
    output = rig_render(0.1);
    assert_between(samples_largest_step(output), 0, 0.001);
    assert_near(samples_at(output, 4000, LEFT), 0.5 * cos(3 * M_PI / 8), 1e-5);
    assert_near(samples_at(output, 4000, RIGHT), 0.5 * sin(3 * M_PI / 8), 1e-5);
}

static int loudest_channel(struct samples output)
{
    int loudest = 0;
    for (int channel = 1; channel < output.channels; channel++)
        loudest = samples_rms(output, channel) > samples_rms(output, loudest) ? channel : loudest;
    return loudest;
}

static void check_surround(const char *flags, int channels, int behind_left)
{
    foley *game = rig_start(flags);
    float frame[8];
    for (int channel = 0; channel < channels; channel++)
        frame[channel] = 0.1f * (float)(channel + 1);
    foley_play(game, PLAIN(foley_load_pcm(game, frame, 1, FOLEY_F32, RATE, channels)));
    struct samples output = rig_render(48 * BLOCK_S);
    assert_int_equal(output.channels, channels);
    for (int channel = 0; channel < channels; channel++)
        assert_near(samples_at(output, 0, channel), frame[channel], 1e-6);
    foley_play(game, AT(tone(game, 500, 0.1, 0.5), -1, 0, 1.5f));
    assert_int_equal(loudest_channel(rig_render(0.2)), behind_left);
}

TEST(five_point_one_keeps_its_channels_and_pans_to_the_rear)
{
    check_surround("--speakers 5.1", 6, 4);
}

TEST(seven_point_one_keeps_its_channels_and_pans_to_the_rear)
{
    check_surround("--speakers 7.1", 8, 4);
}

RUN_TESTS(RIGGED(pan_keeps_constant_power_and_moves_without_a_click),
          RIGGED(five_point_one_keeps_its_channels_and_pans_to_the_rear),
          RIGGED(seven_point_one_keeps_its_channels_and_pans_to_the_rear))
