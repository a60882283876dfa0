/* Which value is in force when flags, saved settings and foley.conf disagree. */
#include "tests/support/rig.h"

#include <signal.h>
#include <sys/stat.h>

static void write_text(const char *name, const char *text)
{
    mkdir(sandbox_path("foley"), 0700);
    file_write(sandbox_path(name), text, strlen(text));
}

TEST(flags_beat_saved_settings_which_beat_the_file)
{
    write_text("foley/foley.conf", "volume = 0.25\n");
    rig_start_daemon("");
    assert_near(rig_status("volume"), 0.25, 0);
    rig_call("volume", "{'gain': 0.5}");
    rig_call("output", "{'hrtf': 'on', 'device': 'Speakers = [1]; #2'}");
    const char *flags[] = {"", "--volume 0.75", ""};
    for (int i = 0; i < 3; i++) {
        rig_kill(SIGKILL);
        rig_start_daemon(flags[i]);
        assert_near(rig_status("volume"), i == 1 ? 0.75 : 0.5, 0);
    }
    assert_true(rig_status("hrtf.active"));
    assert_string_equal(text_at(rig_call("status", "{}"), "output.wanted"), "Speakers = [1]; #2");
}

RUN_TESTS(RIGGED(flags_beat_saved_settings_which_beat_the_file))
