/* Runs the tests of one program at the same time, each in a process of its own. It suits tests that spend
 * their time waiting, as those on a real sound server do. Test thread. */
#pragma once

#include "tests/support/process.h"

/* Starts the tests in the order given, so put the slowest first. `pattern` picks tests, and may be NULL. Each
 * test's output is printed in one piece when it ends. Returns the program's exit status. */
int side_by_side_run(const struct CMUnitTest *tests, size_t count, const char *pattern);

/* Use this in place of RUN_TESTS. */
#define RUN_TESTS_SIDE_BY_SIDE(...)                                                              \
    int main(int argc, char **argv)                                                              \
    {                                                                                            \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                         \
        return side_by_side_run(tests, sizeof tests / sizeof *tests, argc > 1 ? argv[1] : NULL); \
    }
