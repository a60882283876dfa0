/* The resamplers and the anti-alias filter. Sound that plays fast keeps its level, and the sinc resamplers
 * remove what that speed lifts above half the mix's rate. */
#include "tests/support/rig.h"

#include <sys/param.h>

#define PEAK 0.5
#define FULL (PEAK * CENTRED)
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char *const resamplers[] = {"nearest", "linear", "cubic", "sinc", "best"};
static const char *const sincs[] = {"sinc", "best"};

/* Restarts the daemon with another resampler. The game stays, and loads its clips into the new daemon. */
static foley *start_with(const char *resampler, const char *flags)
{
    if (rig.game_count)
        rig_kill(15);
    rig_start(formatted("--resampler %s %s", resampler, flags));
    return rig.games[0];
}

/* A second of mono. */
static float *sine_samples(double hz, int rate)
{
    float *samples = keep(calloc((size_t)rate, sizeof(float)));
    for (int i = 0; i < rate; i++)
        samples[i] = (float)(PEAK * sin(2 * M_PI * hz * i / rate));
    return samples;
}

static struct samples steady_part(foley *game, foley_voice voice)
{
    struct samples output = samples_part(rig_render(15 * BLOCK_S), 0.03, 0.08);
    foley_stop(game, voice, 0);
    rig_render(6 * BLOCK_S);
    return output;
}

static struct samples at_pitch(foley *game, foley_clip clip, double pitch)
{
    return steady_part(game, foley_loop(game, WITH(sound_of(clip), s.pitch = (float)pitch)));
}

static double loudness_db(struct samples output)
{
    return decibels(samples_rms(output, LEFT) * M_SQRT2 / FULL);
}

TEST(tone_keeps_its_level_at_every_speed_with_every_resampler)
{
    const double speeds[] = {0.5, 1.5, 2, 2.1, 2.6, 3, 3.15, 3.29, 3.3, 4, 5, 6, 7, 8, 9, 10};
    const double heard_hz[] = {500, 4000, 10000};
    for (size_t r = 0; r < FEWER_UNDER_TSAN(COUNT(resamplers), 1); r++) {
        foley *game = start_with(resamplers[r], "");
        double worst = 0;
        for (size_t i = 0; i < COUNT(speeds); i++)
            for (size_t j = 0; j < COUNT(heard_hz); j++) {
                /* Linear interpolation dulls a clip's treble by its nature, at whatever speed. */
                double hz = round(MIN(heard_hz[j] / speeds[i], 5000));
                struct samples output = at_pitch(game, tone(game, hz, 1, PEAK), speeds[i]);
                double level = loudness_db(output);
                if (!(fabs(level) < 1))
                    fail_msg("%s: %g Hz at speed %g is at %.1f dB", resamplers[r], hz, speeds[i], level);
                assert_near(samples_pitch(output, LEFT) / (hz * speeds[i]), 1, 0.005);
                worst = MAX(worst, fabs(level));
            }
        print_message("%s: within %.2f dB\n", resamplers[r], worst);
    }
}

TEST(clips_rate_and_doppler_count_towards_its_speed)
{
    foley *game = rig_start("");
    foley_clip clip = foley_load_pcm(game, sine_samples(2000, 192000), 192000, FOLEY_F32, 192000, 1);
    assert_near(loudness_db(at_pitch(game, clip, 1)), 0, 1);
    assert_near(loudness_db(at_pitch(game, clip, 2)), 0, 1);
    clip = tone(game, 500, 1, PEAK);
    double still = loudness_db(steady_part(game, foley_loop(game, AT(clip, 0, 0, -2))));
    struct samples approaching = steady_part(
        game, foley_loop(game, WITH(sound_at(clip, 0, 0, -2), s.pitch = 2.5f, s.velocity.z = 300)));
    assert_near(samples_pitch(approaching, LEFT), 5000, 5);
    assert_near(loudness_db(approaching), still, 1);
}

TEST(fast_stereo_stream_keeps_its_level_and_its_sides)
{
    foley *game = rig_start("");
    float *mono = sine_samples(500, 2 * RATE), *stereo = keep(calloc(4 * RATE, sizeof(float)));
    for (int i = 0; i < 2 * RATE; i++)
        stereo[2 * i] = mono[i];
    foley_voice voice =
        foley_stream_pcm(game, WITH(sound_of((foley_clip){0}), s.pitch = 4.5f), 2 * RATE, 2, 1);
    assert_int_equal(foley_stream_push(game, voice, stereo, 2 * RATE, FOLEY_F32), 2 * RATE);
    struct samples output = steady_part(game, voice);
    assert_near(decibels(samples_level(output, LEFT, 2250) / PEAK), 0, 1);
    assert_near(samples_rms(output, RIGHT), 0, 1e-6);
}

/* A sine's third difference is tiny, and that of a click is as large as the click. */
static double largest_click(struct samples output)
{
    double largest = 0;
    for (int64_t i = 3; i < output.frames; i++)
        largest = MAX(largest, fabs(samples_at(output, i, LEFT) - 3.0 * samples_at(output, i - 1, LEFT) +
                                    3.0 * samples_at(output, i - 2, LEFT) - samples_at(output, i - 3, LEFT)));
    return largest;
}

/* Each stretch is a little longer than half a period of the lowest tone, so it contains a peak of the wave.
 */
static void assert_level_throughout(struct samples output, double lowest_hz)
{
    double stretch_s = 0.6 / lowest_hz;
    for (int i = 0; (i + 1) * stretch_s * output.rate < (double)output.frames; i++)
        assert_near(decibels(samples_peak(samples_part(output, i * stretch_s, (i + 1) * stretch_s)) / FULL),
                    0, 1);
}

static struct samples pitch_up_and_down(foley *game, double hz, double fade_s)
{
    foley_voice voice = foley_loop(game, WITH(sound_of(tone(game, hz, 1, PEAK)), s.pitch = 1.1f));
    rig_render(0.1);
    int64_t first = rig.frames_read;
    foley_set_pitch(game, voice, 10, fade_s);
    rig_render(fade_s + 0.2);
    foley_set_pitch(game, voice, 1.1f, fade_s);
    rig_render(fade_s + 0.2);
    struct samples output = rig_output(first);
    foley_stop(game, voice, 0);
    rig_render(0.3);
    return output;
}

TEST(glide_through_every_speed_keeps_its_level_and_does_not_click)
{
    for (size_t r = 0; r < FEWER_UNDER_TSAN(COUNT(resamplers), 1); r++) {
        foley *game = start_with(resamplers[r], "");
        double click = largest_click(pitch_up_and_down(game, 100, 2)) / FULL;
        print_message("%s: the largest click is at %.0f dB\n", resamplers[r], decibels(click));
        /* The "nearest" resampler does not interpolate, so its output always has steps. On OpenAL Soft 1.19,
         * the short sinc's gain wanders with the speed in steps of up to 0.05 dB. */
        assert_between(click, 0, r == 0 ? 0.06 : 0.015);
        assert_level_throughout(pitch_up_and_down(game, 700, 2), 150);
    }
}

TEST(leap_in_speed_keeps_its_level_and_does_not_click_whatever_the_block)
{
    const char *const blocks[] = {"--block 64", "", "--block 2048"};
    for (size_t i = 0; i < COUNT(blocks); i++) {
        struct samples output = pitch_up_and_down(start_with("sinc", blocks[i]), 100, 0);
        assert_level_throughout(output, 110);
        assert_between(samples_largest_step(output), 0, 1.1 * FULL * 2 * M_PI * 1000 / RATE);
    }
}

/* From 28 kHz up, an alias would land where it can be heard. */
TEST(sinc_keeps_out_what_speed_lifts_above_the_mix)
{
    const double speeds[] = {2.2, 3, 3.15, 3.3, 4, 6, 8, 10}, lifted_hz[] = {28000, 33000, 45000};
    for (size_t r = 0; r < COUNT(sincs); r++) {
        foley *game = start_with(sincs[r], "");
        for (size_t i = 0; i < COUNT(speeds); i++) {
            double alias = -200;
            for (size_t j = 0; j < COUNT(lifted_hz); j++) {
                foley_clip clip = tone(game, round(lifted_hz[j] / speeds[i]), 1, PEAK);
                double level = loudness_db(at_pitch(game, clip, speeds[i]));
                alias = MAX(alias, level);
            }
            print_message("%s at speed %g: aliases at %.0f dB\n", sincs[r], speeds[i], alias);
            assert_between(alias, -200, -60);
        }
    }
}

TEST(source_that_has_played_fast_is_as_new_for_the_next_voice)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, 9000, 1, PEAK);
    struct samples fresh = at_pitch(game, clip, 1.9);
    at_pitch(game, clip, 10);
    assert_near(samples_difference(at_pitch(game, clip, 1.9), fresh), 0, 1e-6);
}

RUN_TESTS(RIGGED(tone_keeps_its_level_at_every_speed_with_every_resampler),
          RIGGED(clips_rate_and_doppler_count_towards_its_speed),
          RIGGED(fast_stereo_stream_keeps_its_level_and_its_sides),
          RIGGED(glide_through_every_speed_keeps_its_level_and_does_not_click),
          RIGGED(leap_in_speed_keeps_its_level_and_does_not_click_whatever_the_block),
          RIGGED(sinc_keeps_out_what_speed_lifts_above_the_mix),
          RIGGED(source_that_has_played_fast_is_as_new_for_the_next_voice))
