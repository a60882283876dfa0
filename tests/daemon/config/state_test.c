/* The text of the state file. */
#include "tests/support/rig.h"

#include <sys/stat.h>

static void write_text(const char *name, const char *text)
{
    mkdir(sandbox_path("foley"), 0700);
    file_write(sandbox_path(name), text, strlen(text));
}

/* Every later release must open this as it is. */
TEST(state_of_version_1_opens_whole)
{
    write_text("foley/state", "version = 1\nvolume = 0.5\nmuted = yes\nhrtf = off\ndevice = \"Cabinet\"\n\n"
                              "[client]\nname = \"wire\"\nvolume = 0.25\nmuted = no\n");
    rig_start_daemon("");
    json_t *status = rig_call("status", "{}");
    assert_true(number_at(status, "volume") == 0.5 && number_at(status, "muted") &&
                number_at(status, "clients.0.volume") == 0.25);
    assert_string_equal(text_at(status, "hrtf.setting"), "off");
    assert_string_equal(text_at(status, "output.wanted"), "Cabinet");
}

RUN_TESTS(RIGGED(state_of_version_1_opens_whole))
