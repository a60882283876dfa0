/* How a sound's channels reach the speakers: pan, 5.1, 7.1 and virtual speakers. */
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

/* Returns a clip with a tone in one of its channels. */
static foley_clip tone_in_channel(foley *game, int channel, int channels)
{
    float *samples = keep(calloc((size_t)channels * RATE, sizeof(float)));
    for (int i = 0; i < RATE; i++)
        samples[i * channels + channel] = (float)(0.5 * sin(2 * M_PI * 500 * i / RATE));
    return foley_load_pcm(game, samples, RATE, FOLEY_F32, RATE, channels);
}

TEST(virtual_speakers_reach_both_ears_and_can_be_switched_on_while_playing)
{
    foley *game = rig_start("--hrtf on");
    foley_sound sound = sound_of(tone_in_channel(game, LEFT, 2));
    foley_voice voice = foley_loop(game, &sound);
    struct samples direct = rig_render(0.1);
    assert_near(samples_rms(direct, RIGHT), 0, 0);
    foley_set_sound(game, voice, WITH(sound, s.virtual_speakers = true), 0);
    struct samples output = rig_render(0.2), steady_part = samples_part(output, 0.1, 0.2);
    assert_between(samples_rms(steady_part, RIGHT) / samples_rms(steady_part, LEFT), 0.2, 0.9);
    assert_between(samples_largest_step(output), 0, 1.5 * samples_largest_step(direct));
}

TEST(virtual_speakers_keep_each_channel_of_every_layout_on_its_side)
{
    foley *game = rig_start("");
    /* Each layout's channels are on the left, on the right, or neither. */
    const char *const layouts[] = {"LR", "LR-", "LRLR", "LR-LR", "LR--LR", "LR---LR", "LR--LRLR"};
    for (int channels = 2; channels <= 8; channels++)
        for (int channel = 0; channel < channels; channel++) {
            foley_voice voice = foley_loop(
                game, WITH(sound_of(tone_in_channel(game, channel, channels)), s.virtual_speakers = true));
            struct samples output = samples_part(rig_render(0.06), 0.04, 0.06);
            double left = samples_rms(output, LEFT), right = samples_rms(output, RIGHT);
            assert_int_equal(left > 1.5 * right + 0.01   ? 'L'
                             : right > 1.5 * left + 0.01 ? 'R'
                                                         : '-',
                             layouts[channels - 2][channel]);
            foley_stop(game, voice, 0);
        }
}

TEST(pan_moves_the_virtual_speaker_of_a_mono_sound)
{
    foley *game = rig_start("");
    foley_loop(game, WITH(sound_of(tone(game, 500, 1, 0.5)), s.virtual_speakers = true, s.pan = 1));
    struct samples output = rig_render(0.1);
    assert_true(samples_rms(output, RIGHT) > 5 * samples_rms(output, LEFT));
}

RUN_TESTS(RIGGED(virtual_speakers_reach_both_ears_and_can_be_switched_on_while_playing),
          RIGGED(virtual_speakers_keep_each_channel_of_every_layout_on_its_side),
          RIGGED(pan_moves_the_virtual_speaker_of_a_mono_sound),
          RIGGED(pan_keeps_constant_power_and_moves_without_a_click),
          RIGGED(five_point_one_keeps_its_channels_and_pans_to_the_rear),
          RIGGED(seven_point_one_keeps_its_channels_and_pans_to_the_rear))
