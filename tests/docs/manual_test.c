/* The manual agrees with the code. */
#include "tests/support/rig.h"

TEST(protocol_page_is_what_the_tables_give)
{
    assert_string_equal(process_run(BUILD_DIR "/reference <docs/protocol.md | diff - docs/protocol.md").text,
                        "");
}

TEST(library_man_page_names_every_function)
{
    assert_string_equal(
        process_run(
            "sed -n 's/^symbol \\(.*\\)@@.*/\\1/p' tests/release/release.fixture | grep -v '_init$' | "
            "while read -r name;"
            " do grep -qF \"*$name*\" docs/man/libfoley.3.scd || echo $name; done; echo checked")
            .text,
        "checked\n");
}

/* The anchor of a heading is its words in lower case, joined by hyphens. */
TEST(links_in_the_manual_lead_to_a_file_and_a_heading)
{
    assert_string_equal(
        process_run("grep -oE '\\]\\([^):]+\\)' README.md docs/*.md | sed -E 's/:\\]\\((.*)\\)/ \\1/' | "
                    "while read -r page link; do file=${link%%%%#*}; target=${file:+$(dirname $page)/$file};"
                    " target=${target:-$page}; case $link in"
                    " *'#'*) sed -n 's/^##* //p' $target | tr 'A-Z ' a-z- | tr -cd 'a-z0-9_\\n-' |"
                    " grep -qxF -- ${link#*#};; *) test -e $target;; esac || echo $page $link;"
                    " done; echo checked")
            .text,
        "checked\n");
}

TEST(code_in_the_manual_compiles)
{
    struct outcome blocks = process_run(
        "awk '/^```/ { inside = $0 == \"```c\"; n += inside; next } inside { print > \"%s\" n \".c\" }"
        " END { print n }' README.md docs/*.md",
        sandbox_path("block"));
    long count = strtol(blocks.text, NULL, 10);
    assert_true(count > 0);
    for (long n = 1; n <= count; n++)
        assert_string_equal(process_run("cc -std=c11 -Wall -Wextra -Werror -fsyntax-only "
                                        "-Iclient-lib/include -include foley.h -include stdio.h %s%ld.c",
                                        sandbox_path("block"), n)
                                .text,
                            "");
}

RUN_TESTS(RIGGED(protocol_page_is_what_the_tables_give), RIGGED(library_man_page_names_every_function),
          RIGGED(links_in_the_manual_lead_to_a_file_and_a_heading), RIGGED(code_in_the_manual_compiles))
