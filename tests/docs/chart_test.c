/* The chart keeps the results of the benchmarks that a run leaves out, and judges each ratio rightly. */
#include "tests/support/process.h"

#define ROW(name, openal, measure, figures) name "\t" openal "\t2030-01-01\t" measure "\tms\t" figures "\n"

/* Adds a run, and returns the chart's words, each followed by a bar. */
static const char *draw(const char *run)
{
    file_write(sandbox_path("run.tsv"), run, strlen(run));
    struct outcome drawn = process_run("tests/bench/chart.py %s %s %s && sed -n 's/^<text[^>]*>//p' %s | "
                                       "sed 's,</text>,,' | tr '\\n' '|'",
                                       sandbox_path("run.tsv"), sandbox_path("kept.tsv"),
                                       sandbox_path("chart.svg"), sandbox_path("chart.svg"));
    assert_int_equal(drawn.status, 0);
    return drawn.text;
}

TEST(run_replaces_only_its_own_benchmarks_bars)
{
    draw(ROW("one", "1.19", "old", "1\t2\t1") ROW("one", "1.19", "gone", "1\t2\t1")
             ROW("two", "1.19", "other", "1\t4\t1"));
    draw(ROW("one", "1.25", "newer", "1\t5\t1"));
    assert_contains(draw(ROW("one", "1.19", "new", "3\t4\t1")),
                    "|4|one|new|0.75|≤ 1|one 1.25|newer|0.20|≤ 1|two|other|0.25|≤ 1|");
}

TEST(target_may_be_a_ceiling_or_a_floor)
{
    const char *words = draw(ROW("one", "1.19", "a < b", "3\t2\t1") ROW("one", "1.19", "low", "3\t2\t-2")
                                 ROW("one", "1.19", "high", "6\t2\t-2"));
    assert_contains(words, "|a &lt; b|1.50|≤ 1 missed|low|1.50|≥ 2 missed|high|3.00|≥ 2|");
}

RUN_TESTS(SANDBOXED(run_replaces_only_its_own_benchmarks_bars), SANDBOXED(target_may_be_a_ceiling_or_a_floor))
