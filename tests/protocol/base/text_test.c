/* How text from a user is made safe to print, and cut to fit a buffer. */
#include "protocol/base/text.h"
#include "tests/support/process.h"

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

RUN_TESTS(SANDBOXED(text_keeps_characters_whole_and_shows_the_rest))
