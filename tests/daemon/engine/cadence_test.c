/* When the loop thread looks at the shared memory, for devices that ask for blocks in different ways. */
#include "daemon/engine/cadence.h"
#include "tests/support/process.h"

#include <math.h>

#define WORK_S 0.00005

enum { WARM_BURSTS = 100, BURSTS = 400 };

struct device {
    double period_s, jitter_s;
    int blocks;      /* in a burst */
    double render_s; /* of one block */
};

struct outcome_of_looks {
    double looks_a_burst;
    double mean_age_s, greatest_age_s; /* of the last look that was in time for a block, when that began */
};

static struct outcome_of_looks simulate(struct device device)
{
    struct cadence cadence = {0};
    struct estimate work = {0};
    estimate_add(&work, WORK_S);
    struct outcome_of_looks outcome = {0};
    double due_s = 1000, looked_s = 0;
    for (int burst = -WARM_BURSTS; burst < BURSTS; burst++)
        for (int block = 0; block < device.blocks; block++) {
            double block_s = 1001 + burst * device.period_s + block * device.render_s +
                             device.jitter_s * fmod(0.618 * (burst + WARM_BURSTS), 1);
            while (due_s + WORK_S < block_s) {
                looked_s = due_s;
                due_s = cadence_next_look_s(&cadence, &work, due_s + WORK_S);
                outcome.looks_a_burst += (burst >= 0) / (double)BURSTS;
            }
            cadence_note_block(&cadence, block_s, block == 0);
            if (burst >= 0) {
                outcome.mean_age_s += (block_s - looked_s) / (BURSTS * device.blocks);
                outcome.greatest_age_s = fmax(outcome.greatest_age_s, block_s - looked_s);
            }
        }
    return outcome;
}

TEST(steady_device_gets_one_look_just_before_each_block)
{
    struct outcome_of_looks outcome = simulate((struct device){256.0 / 48000, 0.00001, 1, 0.001});
    assert_near(outcome.looks_a_burst, 1, 0.01);
    assert_between(outcome.greatest_age_s, WORK_S, 0.00015);
}

TEST(every_block_of_a_burst_has_a_fresh_look_and_the_pause_after_it_has_none)
{
    struct outcome_of_looks outcome = simulate((struct device){1024.0 / 48000, 0.00001, 4, 0.001});
    assert_between(outcome.looks_a_burst, 4, 8);
    assert_between(outcome.greatest_age_s, WORK_S, 0.00065);
}

TEST(uneven_device_gets_looks_for_as_long_as_a_block_may_come)
{
    struct outcome_of_looks outcome = simulate((struct device){0.01, 0.002, 1, 0.001});
    assert_between(outcome.looks_a_burst, 2, 8);
    assert_between(outcome.mean_age_s, WORK_S, 0.0004);
    assert_between(outcome.greatest_age_s, WORK_S, 0.00065);
}

TEST(looks_begin_well_ahead_only_while_some_come_late)
{
    const double period_s = 256.0 / 48000;
    struct cadence cadence = {0};
    struct estimate work = {0};
    for (int i = 1; i <= WARM_BURSTS; i++) {
        cadence_note_block(&cadence, i * period_s, true);
        estimate_add(&work, i % 20 == 10 ? 0.004 : WORK_S);
    }
    double next_block_s = cadence.block_s + period_s;
    assert_between(next_block_s - cadence_next_look_s(&cadence, &work, cadence.block_s), 0.002, period_s);
    for (int i = 0; i < WARM_BURSTS; i++)
        estimate_add(&work, WORK_S);
    assert_between(next_block_s - cadence_next_look_s(&cadence, &work, cadence.block_s), WORK_S, 0.00015);
}

RUN_TESTS(cmocka_unit_test(steady_device_gets_one_look_just_before_each_block),
          cmocka_unit_test(every_block_of_a_burst_has_a_fresh_look_and_the_pause_after_it_has_none),
          cmocka_unit_test(uneven_device_gets_looks_for_as_long_as_a_block_may_come),
          cmocka_unit_test(looks_begin_well_ahead_only_while_some_come_late))
