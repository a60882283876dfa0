/* The commands of foleyctl that make sound: play and test. */
#include "tests/support/tone_file.h"

#include <signal.h>

TEST(play_plays_files_and_a_pipe_in_turn_and_returns_at_their_end)
{
    rig_start_daemon("--clock real");
    const char *low = save_tone("low.ogg", 300, 0.2), *high = save_tone("high.ogg", 900, 0.2);
    assert_int_equal(
        process_run("cat %s | " FOLEYCTL " play %s - --gain -6.02dB --position -2,0,0", high, low).status, 0);
    assert_int_equal(rig_kill(SIGTERM), 0);
    struct samples output = rig_output(0);
    double start_s = (double)samples_onset(output, 0.01) / RATE,
           end_s = (double)samples_last(output, 0.01) / RATE;
    struct samples first = samples_part(output, start_s + 0.02, start_s + 0.08),
                   second = samples_part(output, end_s - 0.08, end_s - 0.02);
    assert_near(samples_pitch(first, LEFT), 300, 3);
    assert_near(samples_pitch(second, LEFT), 900, 3);
    assert_between(samples_level(first, LEFT, 300), 0.15, 0.27);
    assert_true(samples_rms(first, LEFT) > 5 * samples_rms(first, RIGHT));
}

TEST(looping_stream_lives_through_a_restart_until_it_is_interrupted)
{
    rig_start_daemon("--clock real");
    pid_t player = process_start(FOLEYCTL " play --loop --stream %s", save_tone("a.ogg", 300, 0.05));
    for (int round = 0; round < 2; round++) {
        AWAIT(samples_last(rig_output(0), 0.2) - samples_onset(rig_output(0), 0.2) > RATE / 5);
        rig_kill(SIGKILL);
        rig_start_daemon("--clock real");
    }
    AWAIT(rig_status("voices.real") == 1);
    assert_int_equal(process_end(player, SIGINT), 0);
}

TEST(test_walks_a_tone_round_the_speakers)
{
    rig_start_daemon("--clock real");
    assert_string_equal(process_run(FOLEYCTL " test").text, "front left\nfront right\n");
    struct samples output = rig_output(0);
    double start_s = (double)samples_onset(output, 0.01) / RATE,
           end_s = (double)samples_last(output, 0.01) / RATE;
    struct samples first = samples_part(output, start_s, start_s + 0.4),
                   second = samples_part(output, end_s - 0.4, end_s);
    assert_true(samples_rms(first, LEFT) > 0.05 && samples_rms(first, RIGHT) == 0);
    assert_true(samples_rms(second, RIGHT) > 0.05 && samples_rms(second, LEFT) == 0);
}

RUN_TESTS(RIGGED(play_plays_files_and_a_pipe_in_turn_and_returns_at_their_end),
          RIGGED(looping_stream_lives_through_a_restart_until_it_is_interrupted),
          RIGGED(test_walks_a_tone_round_the_speakers))
