/* The list of options against the manual. */
#include "tests/support/rig.h"

TEST(every_flag_is_in_the_man_page)
{
    assert_string_equal(
        process_run("for flag in $(" FOLEYD " --help | sed -n 's/^  --\\([a-z-]*\\) .*/\\1/p'); do"
                    " grep -q -- \"^\\*--$flag\\*\" docs/man/foleyd.1.scd || echo $flag; done; echo checked")
            .text,
        "checked\n");
}

RUN_TESTS(RIGGED(every_flag_is_in_the_man_page))
