/* Pure functions: shares, shedding, timelines and text. */
#include "daemon/engine/shedding.h"
#include "daemon/scene/ranking.h"
#include "protocol/base/text.h"
#include "tests/support/process.h"

TEST(cap_is_divided_evenly_with_idle_shares_lent_and_the_oldest_first)
{
    const int cases[][7] = {{100, 100, 100, 10, 4, 3, 3},
                            {2, 100, 100, 32, 2, 15, 15},
                            {0, 5, 100, 32, 0, 5, 27},
                            {9, 0, 9, 1, 1, 0, 0},
                            {1, 2, 3, 128, 1, 2, 3}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int shares[3];
        ranking_share(cases[i], 3, cases[i][3], shares);
        assert_memory_equal(shares, cases[i] + 4, sizeof shares);
    }
}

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

TEST(timeline_lays_out_intro_rounds_and_ending)
{
    struct timeline timeline = timeline_make(6, 2, 4, 3);
    const int64_t frames[] = {0, 1, 2, 3, 2, 3, 2, 3, 4, 5};
    int64_t run;
    assert_int_equal(timeline_length(&timeline), 10);
    for (int place = 0; place < 10; place++)
        assert_int_equal(timeline_frame(&timeline, place, &run), frames[place]);
    timeline_frame(&timeline, 10, &run);
    assert_int_equal(run, 0);
    assert_int_equal(timeline_repeat_after(&timeline, 5, false), 2);
    assert_int_equal(timeline_repeat_after(&timeline, 9, true), 3);
}

TEST(text_keeps_characters_whole_and_shows_the_rest)
{
    const char *cases[][2] = {{"naïve 音", "naïve 音"},
                              {"\033[2J", "\\x1b[2J"},
                              {"\xc0\xaf", "\\xc0\\xaf"},
                              {"0123456789abcd音", "0123456789abcd"}};
    for (int i = 0; i < 4; i++) {
        char text[16];
        text_copy(text, sizeof text, cases[i][0], strlen(cases[i][0]));
        assert_string_equal(text, cases[i][1]);
    }
}

RUN_TESTS(SANDBOXED(cap_is_divided_evenly_with_idle_shares_lent_and_the_oldest_first),
          SANDBOXED(overload_lowers_the_cap_until_blocks_fit_and_calm_raises_it),
          SANDBOXED(one_slow_block_sheds_nothing), SANDBOXED(timeline_lays_out_intro_rounds_and_ending),
          SANDBOXED(text_keeps_characters_whole_and_shows_the_rest))
