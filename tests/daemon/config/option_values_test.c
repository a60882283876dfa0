/* The spellings that values may have. */
#include "tests/support/rig.h"

#include <signal.h>
#include <sys/stat.h>

static void write_text(const char *name, const char *text)
{
    mkdir(sandbox_path("foley"), 0700);
    file_write(sandbox_path(name), text, strlen(text));
}

TEST(booleans_are_taken_in_their_usual_spellings)
{
    const char *words[][2] = {{"false", "true"}, {"No", "YES"}, {"off", "On"}, {"0", "1"}, {"n", "y"}};
    for (int i = 0; i < 10; i++) {
        const char *word = words[i / 2][i % 2];
        write_text("foley/state", formatted("version = 1\nmuted = %s\n", word));
        write_text("foley/foley.conf", formatted("hrtf = %s\nrest = off\n", word));
        rig_start_daemon("");
        assert_int_equal(rig_status("muted"), i % 2);
        assert_string_equal(text_at(rig_call("status", "{}"), "hrtf.setting"), i % 2 ? "on" : "off");
        rig_kill(SIGTERM);
    }
    assert_null(strstr(rig_log(), "warning"));
}

RUN_TESTS(RIGGED(booleans_are_taken_in_their_usual_spellings))
