/* How the cap on real voices falls under overload and recovers, given made-up times for each block. */
#include "daemon/engine/shedding.h"
#include "tests/support/process.h"

static void run_blocks(struct shedding *shedding, int blocks, double load_a_voice)
{
    for (int i = 0; i < blocks; i++)
        shedding_step(shedding, 0.005 * load_a_voice * shedding->cap, 0.005, shedding->cap, 4);
}

TEST(overload_lowers_the_cap_until_blocks_fit_and_calm_raises_it)
{
    struct shedding shedding;
    shedding_init(&shedding, 1024);
    run_blocks(&shedding, 200, 0.002);
    assert_between(shedding.cap * 0.002, 0.4, 0.8);
    uint64_t times = shedding.times;
    run_blocks(&shedding, 5000, 0.002);
    assert_int_equal(shedding.times, times);
    run_blocks(&shedding, 2000, 0.0001);
    assert_int_equal(shedding.cap, 1024);
}

TEST(one_slow_block_sheds_nothing)
{
    struct shedding shedding;
    shedding_init(&shedding, 128);
    for (int i = 0; i < 1000; i++)
        shedding_step(&shedding, i % 50 ? 0.002 : 0.08, 0.005, 128, 4);
    assert_int_equal(shedding.times, 0);
}

RUN_TESTS(SANDBOXED(overload_lowers_the_cap_until_blocks_fit_and_calm_raises_it),
          SANDBOXED(one_slow_block_sheds_nothing))
