/* What a device's callback gets from a pull. The test plays the audio thread too, from inside `wake`. The
 * rate is so low that a callback is never overdue, however busy the machine is. */
#include "daemon/output/backend/pull.h"
#include "protocol/base/clock.h"
#include "tests/support/process.h"

#include <math.h>
#include <unistd.h>

enum { BLOCK = 64, MOST_FRAMES = 20000 };

static struct mixer {
    struct output_config config;
    struct pull *pull;
    bool is_stuck, suspends;
    int delay_us;
    int rendered, heard; /* Each frame's value is its number, from 1. */
} mixer;

static void render(void *unused)
{
    (void)unused;
    if (mixer.suspends)
        pull_stop(mixer.pull);
    usleep((unsigned)mixer.delay_us);
    while (!mixer.is_stuck && pull_demand(mixer.pull) == OUTPUT_WANTS_BLOCK) {
        float block[BLOCK];
        for (int i = 0; i < BLOCK; i++)
            block[i] = (float)++mixer.rendered;
        pull_write(mixer.pull, block);
    }
}

static void ignore(void *unused)
{
    (void)unused;
}

static void start(int least_ahead_blocks)
{
    mixer = (struct mixer){
        .config = {.rate = 1, .channels = 1, .block_frames = BLOCK, .wake = render, .changed = ignore}};
    assert_non_null(mixer.pull = pull_open(&mixer.config, least_ahead_blocks));
}

static int finish(void **state)
{
    (void)state;
    pull_close(mixer.pull);
    return 0;
}

/* Checks that the frames go on from the last ones, and then are silent. Returns how many sounded. */
static int read_frames(int frames, double wait_s)
{
    static float samples[MOST_FRAMES];
    memset(samples, 0xff, sizeof samples);
    pull_read(mixer.pull, samples, frames, monotonic_s() + wait_s, NAN);
    int sounded = 0;
    for (; sounded < frames && samples[sounded] != 0; sounded++)
        assert_true(samples[sounded] == (float)++mixer.heard);
    for (int i = sounded; i < frames; i++)
        assert_true(samples[i] == 0);
    return sounded;
}

static struct output_status status_now(void)
{
    struct output_status status = {0};
    pull_add_status(mixer.pull, &status);
    return status;
}

TEST(callback_of_any_size_gets_every_frame_and_none_is_rendered_early)
{
    start(0);
    assert_int_equal(pull_demand(mixer.pull), OUTPUT_UNPACED);
    const int sizes[] = {BLOCK, 1, 63, 100, 7, 4 * BLOCK, MOST_FRAMES, 29};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        assert_int_equal(read_frames(sizes[i], TIMEOUT_S), sizes[i]);
        assert_between(mixer.rendered - mixer.heard, 0, BLOCK - 1);
        assert_int_equal(pull_demand(mixer.pull), OUTPUT_WILL_ASK);
    }
    assert_int_equal(status_now().underruns, 0);
}

TEST(stuck_mixer_is_waited_for_once_and_then_gets_ahead)
{
    start(0);
    read_frames(BLOCK, TIMEOUT_S);
    mixer.is_stuck = true;
    assert_int_equal(read_frames(BLOCK, 0.01), 0);
    double start_s = monotonic_s();
    assert_int_equal(read_frames(BLOCK, TIMEOUT_S), 0);
    assert_true(monotonic_s() - start_s < TIMEOUT_S);
    assert_int_equal(status_now().underruns, 1);
    mixer.is_stuck = false;
    assert_int_equal(read_frames(BLOCK, TIMEOUT_S), BLOCK);
    assert_int_equal(mixer.rendered - mixer.heard, BLOCK);
}

TEST(block_that_was_nearly_late_puts_the_next_ahead_with_no_gap)
{
    start(0);
    read_frames(2 * BLOCK, TIMEOUT_S);
    mixer.delay_us = 9000;
    assert_int_equal(read_frames(2 * BLOCK, 0.01), 2 * BLOCK);
    mixer.delay_us = 0;
    assert_int_equal(read_frames(2 * BLOCK, TIMEOUT_S), 2 * BLOCK);
    assert_int_equal(mixer.rendered - mixer.heard, 2 * BLOCK);
    assert_int_equal(status_now().underruns, 0);
}

TEST(stop_ends_the_wait_is_no_underrun_and_leaves_nothing_stale)
{
    start(3);
    read_frames(BLOCK, TIMEOUT_S);
    assert_int_equal(mixer.rendered - mixer.heard, 3 * BLOCK);
    pull_stop(mixer.pull);
    assert_int_equal(pull_demand(mixer.pull), OUTPUT_UNPACED);
    mixer.heard = mixer.rendered;
    assert_int_equal(read_frames(BLOCK, TIMEOUT_S), BLOCK);

    mixer.suspends = true;
    double start_s = monotonic_s();
    assert_int_equal(read_frames(5 * BLOCK, TIMEOUT_S), 3 * BLOCK);
    assert_true(monotonic_s() - start_s < TIMEOUT_S);
    assert_int_equal(status_now().underruns, 0);
}

TEST(braced_pull_outlasts_a_slow_block_and_then_catches_up)
{
    start(0);
    pull_brace(mixer.pull, INFINITY);
    read_frames(BLOCK, TIMEOUT_S);
    mixer.is_stuck = true;
    for (int callback = 0; callback < 2; callback++)
        assert_int_equal(read_frames(BLOCK, 0), BLOCK);
    mixer.is_stuck = false;
    pull_brace(mixer.pull, 0);
    assert_int_equal(read_frames(4 * BLOCK, TIMEOUT_S), 4 * BLOCK);
    assert_int_equal(mixer.rendered, mixer.heard);
}

TEST(callback_does_not_wait_for_a_mixer_that_has_yet_to_begin_or_has_ended)
{
    start(2);
    double start_s = monotonic_s();
    mixer.is_stuck = true;
    assert_int_equal(read_frames(BLOCK, TIMEOUT_S), 0);
    mixer.is_stuck = false;
    assert_int_equal(read_frames(BLOCK, TIMEOUT_S), BLOCK);
    mixer.is_stuck = true;
    pull_end(mixer.pull);
    assert_int_equal(read_frames(3 * BLOCK, TIMEOUT_S), 2 * BLOCK);
    assert_true(monotonic_s() - start_s < TIMEOUT_S);
    assert_int_equal(status_now().underruns, 0);
}

TEST(aim_is_met_to_the_frame_by_padding_or_by_leaving_out)
{
    start(0);
    float samples[BLOCK];
    double heard_s = 1000;
    pull_read(mixer.pull, samples, BLOCK, monotonic_s() + TIMEOUT_S, heard_s);
    const int shifts[] = {5, -7, 150, -150};
    for (int i = 0; i < 4; i++) {
        double lag_s = pull_next_heard_s(mixer.pull) - mixer.rendered;
        pull_aim(mixer.pull, pull_next_heard_s(mixer.pull) + shifts[i]);
        for (int callback = 0; callback < 4; callback++)
            pull_read(mixer.pull, samples, BLOCK, monotonic_s() + TIMEOUT_S, heard_s += BLOCK);
        assert_near(heard_s - (samples[0] - 1), lag_s + shifts[i], 0);
    }
    assert_int_equal(status_now().underruns, 0);
}

#define PULLED(name) cmocka_unit_test_teardown(name, finish)

RUN_TESTS(PULLED(callback_of_any_size_gets_every_frame_and_none_is_rendered_early),
          PULLED(stuck_mixer_is_waited_for_once_and_then_gets_ahead),
          PULLED(block_that_was_nearly_late_puts_the_next_ahead_with_no_gap),
          PULLED(braced_pull_outlasts_a_slow_block_and_then_catches_up),
          PULLED(callback_does_not_wait_for_a_mixer_that_has_yet_to_begin_or_has_ended),
          PULLED(aim_is_met_to_the_frame_by_padding_or_by_leaving_out),
          PULLED(stop_ends_the_wait_is_no_underrun_and_leaves_nothing_stale))
