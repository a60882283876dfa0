/* The limiter's look-ahead: what it does to the start of a loud sound, and that it does nothing else. */
#include "tests/support/rig.h"

#define BURST_S 0.05
#define BURST_PEAK 0.9

/* Returns what is left of a burst, in dB, once the clean sine has been taken out at the gain that fits
 * best. */
static double distortion_db(struct samples output, int64_t first, double hz)
{
    double clean = 0, both = 0, heard = 0;
    for (int i = 0; i < BURST_S * RATE; i++) {
        double sine = sin(2 * M_PI * hz * i / RATE), sample = samples_at(output, first + i, LEFT);
        clean += sine * sine;
        both += sine * sample;
        heard += sample * sample;
    }
    return 10 * log10(fmax(heard - both * both / clean, 1e-20) / heard);
}

/* Each burst starts at another frame of a block, and most start near its end, where the warning is shortest.
 */
static double worst_distortion_db(foley *game, double hz, double too_loud_db)
{
    static const int offsets[] = {0, 60, 120, 160, 176, 184, 192, 200, 208, 220, 232, 244, 252, 255};
    foley_clip clip = tone(game, hz, BURST_S, BURST_PEAK);
    float gain = (float)(pow(10, too_loud_db / 20) / BURST_PEAK / CENTRED);
    double worst = -INFINITY;
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++) {
        int first = 4 * BLOCK + offsets[i];
        foley_play(game,
                   WITH(sound_of(clip), s.gain = gain, s.at = foley_clock(game) + (double)first / RATE));
        struct samples output = rig_render(80 * BLOCK_S);
        assert_between(samples_peak(output), 0.95, 1);
        assert_int_equal(samples_onset(output, 0), first + 1); /* The sine's first sample is 0. */
        worst = fmax(worst, distortion_db(output, first, hz));
    }
    return worst;
}

TEST(loud_bursts_start_on_their_frame_and_are_not_distorted)
{
    static const double notes_hz[] = {100, 220, 1000, 5000}, too_loud_db[] = {6, 12, 20};
    foley *game = rig_start("");
    for (size_t note = 0; note < sizeof notes_hz / sizeof *notes_hz; note++)
        for (size_t level = 0; level < sizeof too_loud_db / sizeof *too_loud_db; level++) {
            double worst_db = worst_distortion_db(game, notes_hz[note], too_loud_db[level]);
            print_message("%4.0f Hz, %2.0f dB too loud: %.0f dB\n", notes_hz[note], too_loud_db[level],
                          worst_db);
            assert_between(worst_db, -INFINITY, -55);
        }
}

TEST(burst_that_is_played_between_two_advances_is_not_distorted_either)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, 100, BURST_S, BURST_PEAK);
    rig_render(4 * BLOCK_S);
    foley_play(game, WITH(sound_of(clip), s.gain = 16));
    assert_between(distortion_db(rig_render(0.1), 0, 100), -INFINITY, -55);
}

static float noise(uint32_t *state)
{
    return (float)((int)((*state = *state * 1664525 + 1013904223) >> 24) - 128) / 256;
}

TEST(clients_whose_sum_stays_below_the_ceiling_pass_bit_for_bit_even_after_an_overload)
{
    enum { FRAMES = 3000 };
    static float parts[2][2 * FRAMES], sum[2 * FRAMES];
    uint32_t seed = 1;
    /* Their peaks add up to more than 1, but their samples never do. */
    for (int i = 0; i < 2 * FRAMES; i++) {
        parts[i % 2][i] = 0.75f + noise(&seed) / 2;
        parts[!(i % 2)][i] = -0.25f + noise(&seed) / 2;
        sum[i] = parts[0][i] + parts[1][i];
    }
    foley *games[] = {rig_start(""), rig_game("other")};
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 2; i++)
            foley_play(games[i], PLAIN(foley_load_pcm(games[i], parts[i], FRAMES, FOLEY_F32, RATE, 2)));
        struct samples output = samples_part(rig_render(20 * BLOCK_S), 0, (double)FRAMES / RATE);
        assert_near(samples_difference(output, (struct samples){sum, FRAMES, 2, RATE}), 0, 0);
        for (int i = 0; i < 2; i++)
            foley_play(games[i], WITH(sound_of(tone(games[i], 300, 0.1, 1)), s.gain = 16));
        rig_render(150 * BLOCK_S);
    }
}

TEST(no_sample_passes_1_with_any_block_however_time_is_cut_up)
{
    static const int blocks[] = {32, 100, 300, 4096};
    static float loud[2000];
    uint32_t seed = 1;
    for (int i = 0; i < 2000; i++)
        loud[i] = 2 * noise(&seed) * (float)(i % 500) / 500;
    foley *games[] = {rig_game("one"), rig_game("two"), rig_game("three")};
    for (size_t size = 0; size < sizeof blocks / sizeof *blocks; size++) {
        rig_start(formatted("--block %d", blocks[size]));
        for (int round = 0; round < FEWER_UNDER_TSAN(150, 30); round++) {
            foley *game = games[round % 3];
            foley_play(game, WITH(sound_of(foley_load_pcm(game, loud, 2000, FOLEY_F32, RATE, 1)),
                                  s.gain = powf(16, noise(&seed) + 0.5f) / 2, s.pan = 2 * noise(&seed)));
            rig_render((round % 2 ? 3.0 * blocks[size] : 1500 * (noise(&seed) + 0.51)) / RATE);
        }
        assert_between(samples_peak(rig_output(0)), 0.98, 1);
        rig_outage(1);
    }
}

RUN_TESTS(RIGGED(loud_bursts_start_on_their_frame_and_are_not_distorted),
          RIGGED(burst_that_is_played_between_two_advances_is_not_distorted_either),
          RIGGED(clients_whose_sum_stays_below_the_ceiling_pass_bit_for_bit_even_after_an_overload),
          RIGGED(no_sample_passes_1_with_any_block_however_time_is_cut_up))
