/* Each example program runs and is heard. */
#include "tests/support/tone_file.h"

#include <signal.h>

TEST(examples_make_their_sounds)
{
    rig_start_daemon("");
    assert_int_equal(process_run(BUILD_DIR "/examples/audio_check %s", sandbox_path("mix.wav")).status, 0);
    const char *file = save_tone("a.ogg", 300, 0.1);
    const char *programs[] = {BUILD_DIR "/examples/smallest", "/usr/bin/python3 client-lib/examples/play.py",
                              BUILD_DIR "/examples/generator"};
    for (int i = 0; i < 3; i++) {
        rig_kill(SIGTERM);
        rig_start_daemon("--clock real");
        assert_string_equal(process_run("%s %s || echo failed", programs[i], file).text, "");
        AWAIT(samples_peak(rig_output(0)) > 0.1);
    }
}

static double level_near(struct samples output, double from_s, double hz)
{
    return samples_level(samples_part(output, from_s, from_s + 0.1), LEFT, hz);
}

/* The bars of the calm music take 2.4 s, and start on 440 Hz. Those of the combat music take 1.6 s, and start
 * on 110 Hz. Only the stinger is off centre. */
TEST(music_example_changes_on_the_bar_with_a_stinger)
{
    rig_start_daemon("");
    struct outcome outcome = process_run(BUILD_DIR "/examples/music --manual");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.text, "1.1 1.2 1.3 1.4 2.1 2.2 \nAn enemy appears");
    struct samples output = rig_output(0);
    int64_t stinger = 0;
    while (stinger < output.frames && samples_at(output, stinger, LEFT) == samples_at(output, stinger, RIGHT))
        stinger++;
    assert_int_equal(stinger, 48 * RATE / 10 + 1);
    assert_between(level_near(output, 4.2, 110), 0, 0.002);
    assert_between(level_near(output, 4.85, 110), 0.04, 0.2);
    assert_between(level_near(output, 4.85, 440), 0, 0.002);
    /* The combat music's second bar is in time with the stinger. */
    assert_int_equal(samples_onset(samples_part(output, 6.4, 6.5), 1e-6), 1);
    assert_between(samples_peak(samples_part(output, 6.3999, 6.4)), 0, 1e-6);
    assert_between(level_near(output, 12, 110), 0, 0.002);
    assert_between(level_near(output, 12, 392), 0.1, 0.2);
    assert_near((double)samples_last(output, 0) / RATE, 14.9, 0.001);
}

RUN_TESTS(RIGGED(examples_make_their_sounds), RIGGED(music_example_changes_on_the_bar_with_a_stinger))
