/* A channel's low-pass and high-pass cut-offs, on rendered samples. */
#include "tests/support/rig.h"

#include <stdlib.h>
#include <sys/param.h>

enum { OUTER = 1, INNER, OTHER };

#define PEAK 0.25
/* Such a voice is played by OpenAL, and comes only from the left speaker. */
#define ON_THE_LEFT(clip) AT(clip, -1, 0, 0)

static double butterworth_db(double hz_by_cutoff)
{
    return -10 * log10(1 + pow(hz_by_cutoff, 4));
}

static double settled_db(double hz)
{
    return decibels(settled_level(hz) / PEAK);
}

static foley_clip tone_at_rate(foley *game, double hz, int rate)
{
    float *samples = keep(calloc((size_t)rate, sizeof(float)));
    for (int i = 0; i < rate; i++)
        samples[i] = (float)(PEAK * sin(2 * M_PI * hz * i / rate));
    foley_clip clip = foley_load_pcm(game, samples, (size_t)rate, FOLEY_F32, rate, 1);
    assert_int_equal(foley_wait_loaded(game, 10), FOLEY_OK);
    return clip;
}

TEST(cutoffs_are_3_db_down_and_then_lose_12_db_an_octave)
{
    foley *game = rig_start("");
    foley_loop(game, PLAIN(tone(game, 1000, 1, PEAK)));
    for (int hz = 125; hz <= 8000; hz *= 2) {
        foley_set_channel_highpass_hz(game, 0, 0, 0);
        foley_set_channel_lowpass_hz(game, 0, (float)hz, 0);
        assert_near(settled_db(1000), butterworth_db(1000.0 / hz), 0.1);
        foley_set_channel_lowpass_hz(game, 0, 0, 0);
        foley_set_channel_highpass_hz(game, 0, (float)hz, 0);
        assert_near(settled_db(1000), butterworth_db(hz / 1000.0), 0.1);
    }
}

/* The clip of 4,000 Hz has nothing above 2,000 Hz, so the highest cut-off lies beyond its limit. */
TEST(cutoff_is_at_the_stated_frequency_whatever_the_pitch_and_the_rate)
{
    static const struct {
        int rate;
        float pitch;
    } cases[] = {{48000, 0.25f}, {48000, 4}, {4000, 1}, {22050, 2}, {96000, 0.5f}};
    foley *game = rig_start("");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        foley_clip clip = tone_at_rate(game, 1000 / (double)cases[i].pitch, cases[i].rate);
        foley_voice voice = foley_loop(game, WITH(sound_of(clip), s.pitch = cases[i].pitch));
        double plain_db = settled_db(1000);
        foley_stop(game, voice, 0);
        for (int hz = 250; hz <= 4000; hz *= 4)
            for (int is_low = 0; is_low < 2; is_low++) {
                foley_set_channel_lowpass_hz(game, OUTER, is_low ? (float)hz : 0, 0);
                foley_set_channel_highpass_hz(game, OUTER, is_low ? 0 : (float)hz, 0);
                voice = foley_loop(game, WITH(sound_of(clip), s.pitch = cases[i].pitch, s.channel = OUTER));
                assert_near(settled_db(1000) - plain_db, butterworth_db(is_low ? 1000.0 / hz : hz / 1000.0),
                            0.7);
                foley_stop(game, voice, 0);
                rig_render(0.03);
            }
    }
}

TEST(cutoff_stays_where_it_is_when_the_pitch_changes)
{
    foley *game = rig_start("");
    foley_set_channel_lowpass_hz(game, 0, 1000, 0);
    foley_voice voice = foley_loop(game, PLAIN(tone(game, 1000, 1, PEAK)));
    assert_near(settled_db(1000), -3, 0.2);
    foley_set_pitch(game, voice, 2, 0);
    assert_near(settled_db(2000), butterworth_db(2), 0.3);
}

/* Returns the largest part of the output that is not a steady tone of this frequency. Three neighbouring
 * samples of any such tone cancel, so a step in level or phase stands out. */
static double roughness(struct samples output, double hz)
{
    double most = 0, turn = 2 * cos(2 * M_PI * hz / RATE);
    for (int64_t i = 2; i < output.frames; i++)
        most = MAX(most, fabs(samples_at(output, i, LEFT) - turn * samples_at(output, i - 1, LEFT) +
                              samples_at(output, i - 2, LEFT)));
    return most / PEAK;
}

/* Returns the level of what a step in each block would add beside a tone. */
static double zipper_db(struct samples output, double hz)
{
    double above = samples_level(output, LEFT, hz + 1 / BLOCK_S),
           below = samples_level(output, LEFT, hz - 1 / BLOCK_S);
    double chunks = samples_level(output, LEFT, hz + 0.25 / BLOCK_S);
    return decibels(MAX(MAX(above, below), chunks) / PEAK);
}

TEST(sweeps_have_no_zipper_noise)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, 1000, 1, PEAK);
    for (int is_3d = 0; is_3d < 2; is_3d++) {
        foley_voice voice = foley_loop(game, is_3d ? ON_THE_LEFT(clip) : PLAIN(clip));
        rig_render(0.1);
        for (int sweep = 0; sweep < 4; sweep++) {
            if (sweep < 2)
                foley_set_channel_lowpass_hz(game, 0, sweep ? 0 : 200, 0.6);
            else
                foley_set_channel_highpass_hz(game, 0, sweep == 2 ? 5000 : 0, 0.6);
            struct samples output = rig_render(0.7);
            assert_between(roughness(output, 1000), 0, 5e-4);
            assert_between(zipper_db(output, 1000), -200, -65);
        }
        foley_stop(game, voice, 0);
    }
}

TEST(jumps_do_not_click_and_the_sound_comes_back_unchanged)
{
    static const float jumps[][2] = {{100, 0}, {15000, 0}, {0, 8000}, {0, 30}, {50, 90000}, {0, 0}};
    foley *game = rig_start("");
    foley_loop(game, PLAIN(tone(game, 375, 0.16, PEAK)));
    rig_render(0.16);
    struct samples before = rig_render(0.16);
    for (size_t i = 0; i < sizeof jumps / sizeof *jumps; i++) {
        foley_set_channel_lowpass_hz(game, 0, jumps[i][0], 0);
        foley_set_channel_highpass_hz(game, 0, jumps[i][1], 0);
        struct samples output = rig_render(0.16);
        assert_between(roughness(output, 375), 0, 2e-3);
        assert_between(samples_peak(output), 0, 1.2 * samples_peak(before));
    }
    assert_near(samples_difference(rig_render(0.16), before), 0, 0);
}

/* From 16,000 Hz to 62.5 Hz is eight octaves, so half-way is 1,000 Hz. */
TEST(fade_goes_evenly_through_the_octaves_and_on_through_a_restart)
{
    foley *game = rig_start("");
    foley_loop(game, PLAIN(tone(game, 2000, 1, PEAK)));
    foley_set_channel_highpass_hz(game, 0, 1000, 0);
    foley_set_channel_lowpass_hz(game, 0, 16000, 0);
    foley_set_channel_lowpass_hz(game, 0, 62.5f, 8);
    rig_render(0.1);
    rig_outage(3.75);
    rig_start("");
    assert_near(settled_db(2000), butterworth_db(2) + butterworth_db(0.5), 0.3);

    /* A new fade starts from where the old one has got to. */
    foley_set_channel_lowpass_hz(game, 0, 0, 1000);
    assert_near(settled_db(2000), butterworth_db(2.07) + butterworth_db(0.5), 0.3);
    rig_outage(0);
    rig_start("");
    assert_near(settled_db(2000), butterworth_db(2.07) + butterworth_db(0.5), 0.3);
}

TEST(cutoffs_cover_the_channels_within_and_the_one_that_passes_less_wins)
{
    foley *game = rig_start("");
    foley_loop(game, WITH(sound_of(tone(game, 1000, 1, PEAK)), s.channel = INNER));
    foley_loop(game, WITH(sound_of(tone(game, 3000, 1, PEAK)), s.channel = OTHER));
    foley_set_channel_lowpass_hz(game, OUTER, 500, 0);
    foley_set_channel_parent(game, INNER, OUTER);
    assert_near(settled_db(1000), butterworth_db(2), 0.1);
    assert_near(settled_db(3000), 0, 0.01);
    foley_set_channel_lowpass_hz(game, INNER, 4000, 0);
    assert_near(settled_db(1000), butterworth_db(2), 0.1);
    foley_set_channel_highpass_hz(game, OUTER, 100, 0);
    foley_set_channel_highpass_hz(game, INNER, 1000, 0);
    assert_near(settled_db(1000), butterworth_db(2) + butterworth_db(1), 0.1);
    foley_set_channel_parent(game, INNER, -1);
    assert_near(settled_db(1000), butterworth_db(1), 0.1);
}

/* A low-pass filter keeps the sum of the samples, however long it draws them out. */
TEST(filter_rings_on_after_a_short_sound)
{
    foley *game = rig_start("");
    foley_set_channel_lowpass_hz(game, 0, 60, 0);
    foley_clip click = steady(game, PEAK, 240.0 / RATE);
    for (int is_3d = 0; is_3d < 2; is_3d++) {
        foley_play(game, is_3d ? ON_THE_LEFT(click) : WITH(sound_of(click), s.pan = -1));
        struct samples output = rig_render(0.1);
        double sum = 0;
        for (int64_t i = 0; i < output.frames; i++)
            sum += samples_at(output, i, LEFT);
        assert_near(sum / (240 * PEAK), 1, 0.02);
        assert_between(samples_largest_step(output), 0, 0.005 * PEAK);
    }
}

TEST(bad_cutoffs_are_refused_by_name)
{
    foley *game = rig_start("");
    assert_int_equal(foley_set_channel_lowpass_hz(game, 0, -1, 0), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "lowpass_hz");
    assert_int_equal(foley_set_channel_highpass_hz(game, 0, NAN, 0), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "highpass_hz");
    assert_contains(rig_refusal("channel", "{'channel': 0, 'lowpass_hz': 96001}"), "lowpass_hz");

    foley_loop(game, WITH(sound_of(tone(game, 100, 1, PEAK)), s.pitch = 10));
    foley_set_channel_highpass_hz(game, 0, 1e-38f, 0);
    foley_set_channel_lowpass_hz(game, 0, 96000, 0);
    assert_near(settled_db(1000), 0, 1);
}

RUN_TESTS(RIGGED(cutoffs_are_3_db_down_and_then_lose_12_db_an_octave),
          RIGGED(cutoff_is_at_the_stated_frequency_whatever_the_pitch_and_the_rate),
          RIGGED(cutoff_stays_where_it_is_when_the_pitch_changes), RIGGED(sweeps_have_no_zipper_noise),
          RIGGED(jumps_do_not_click_and_the_sound_comes_back_unchanged),
          RIGGED(fade_goes_evenly_through_the_octaves_and_on_through_a_restart),
          RIGGED(cutoffs_cover_the_channels_within_and_the_one_that_passes_less_wins),
          RIGGED(filter_rings_on_after_a_short_sound), RIGGED(bad_cutoffs_are_refused_by_name))
