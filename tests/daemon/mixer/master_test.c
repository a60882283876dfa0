/* The limiter, and samples that are out of range or not numbers. */
#include "daemon/mixer/master.h"
#include "tests/support/rig.h"

TEST(mix_never_clips_and_the_limiter_lets_go)
{
    foley *game = rig_start("");
    foley_clip loud = tone(game, 100, 0.5, 1);
    for (int i = 0; i < 20; i++)
        foley_play(game, WITH(sound_of(loud), s.gain = 4));
    struct samples output = rig_render(0.5);
    assert_between(samples_peak(output), 0.9, 1);
    output = samples_part(output, 0.1, 0.5);
    assert_between(samples_level(output, LEFT, 300) / samples_level(output, LEFT, 100), 0, 0.01);
    rig_render(1);
    foley_play(game, PLAIN(steady(game, 0.5, 0.1)));
    assert_near(samples_peak(rig_render(0.1)), 0.5 * CENTRED, 1e-6);
}

TEST(bad_samples_are_zeroed_or_clamped_and_poison_nothing)
{
    foley *game = rig_start("");
    const float bad[] = {NAN, INFINITY, -1e30f, 0.5f};
    foley_clip clip = foley_load_pcm(game, bad, 4, FOLEY_F32, RATE, 1);
    foley_play(game, PLAIN(clip));
    struct samples output = rig_render(0.1);
    const double wanted[] = {0, 1, -1, 0.5};
    for (int i = 0; i < 4; i++)
        assert_near(samples_at(output, i, LEFT), wanted[i] * CENTRED, i == 1 ? 1 : 1e-6);
    foley_set_reverb_preset(game, "cave", 0);
    foley_play(game, AT(clip, 1, 0, 0));
    foley_play(game, AT(tone(game, 440, 0.5, 0.3), 1, 0, 0));
    assert_between(samples_peak(samples_part(rig_render(1), 0.6, 1)), 0.001, 1);
}

TEST(sound_device_gets_whole_blocks_that_are_late_by_one_and_a_half_milliseconds)
{
    const struct mixer_config config = {
        .rate = RATE, .channels = 2, .block_frames = BLOCK, .fade_blocks = 4, .whole_blocks = true};
    struct submixes *submixes = submixes_open(&config);
    struct master *master = master_open(&config, submixes_in_use(submixes));
    for (int block = 0; block < 3; block++) {
        submixes_begin_block(submixes);
        submix_block(submixes_take_shared(submixes), &config)[0] = block == 1 ? 0.5f : 10;
        struct finished finished = master_process(master, 1);
        assert_int_equal(finished.frames, BLOCK);
        struct samples output = {finished.samples, finished.frames, 2, RATE};
        assert_int_equal(samples_onset(output, 0), 72);
        assert_int_equal(samples_last(output, 0), 72);
    }
    master_close(master);
    submixes_close(submixes);
}

RUN_TESTS(RIGGED(sound_device_gets_whole_blocks_that_are_late_by_one_and_a_half_milliseconds),
          RIGGED(mix_never_clips_and_the_limiter_lets_go),
          RIGGED(bad_samples_are_zeroed_or_clamped_and_poison_nothing))
