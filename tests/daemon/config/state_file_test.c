/* The state file on disk, when it is damaged, too new or cannot be written. */
#include "tests/support/rig.h"

#include <signal.h>
#include <sys/stat.h>

static void write_text(const char *name, const char *text)
{
    mkdir(sandbox_path("foley"), 0700);
    file_write(sandbox_path(name), text, strlen(text));
}

TEST(bad_line_of_the_state_loses_no_good_one_and_is_kept)
{
    const char *text =
        "version = 1\nvolume = 0.5\nhrtf = \x01\x02\nvolume = loud\nnonsense\ndevice = Cabinet\n"
        "[client\nname = wire\nmuted = perhaps\nvolume = 0.25\n"
        "[client]\nname \"lost\"\nvolume = 0.75\n"
        "[client]\nname = last\nmuted = true\nname =\n";
    write_text("foley/state", text);
    for (int round = 0; round < 2; round++) {
        rig_start_daemon("");
        assert_near(rig_status("volume"), 0.5, 0);
        assert_near(rig_status("clients.0.volume"), 0.25, 0);
        assert_true(flag_at(rig_call("volume", "{'client': 'last'}"), "muted"));
        assert_string_equal(text_at(rig_call("status", "{}"), "output.wanted"), "Cabinet");
        rig_call("output", "{'hrtf': 'off'}");
        rig_kill(SIGTERM);
    }
    const int lines[] = {3, 4, 5, 7, 9, 12, 13, 17};
    for (int i = 0; i < 8; i++)
        assert_contains(rig_log(), formatted("warning: %s:%d: ", sandbox_path("foley/state"), lines[i]));
    assert_string_equal(process_run("cat %s.*", sandbox_path("foley/state")).text, text);
}

TEST(state_of_a_later_version_is_not_used_and_is_kept)
{
    write_text("foley/state", "version = 2\nvolume = 0.5\n");
    assert_int_equal(process_run(FOLEYD " --check").status, 0);
    rig_start_daemon("");
    assert_near(rig_status("volume"), 1, 0);
    rig_call("volume", "{'gain': 2}");
    assert_string_equal(file_text(sandbox_path("foley/state.newer-1")), "version = 2\nvolume = 0.5\n");
}

TEST(change_that_cannot_be_saved_holds_and_says_so)
{
    write_text("file", "");
    rig_start_daemon(formatted("--state %s", sandbox_path("file/state")));
    assert_contains(rig_refusal("volume", "{'gain': 0.5}"), "holds only until");
    assert_near(rig_status("volume"), 0.5, 0);
}

RUN_TESTS(RIGGED(bad_line_of_the_state_loses_no_good_one_and_is_kept),
          RIGGED(state_of_a_later_version_is_not_used_and_is_kept),
          RIGGED(change_that_cannot_be_saved_holds_and_says_so))
