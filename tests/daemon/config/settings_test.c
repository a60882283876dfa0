/* The configuration file, flags and the state file, as the daemon reads them. */
#include "tests/support/rig.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_text(const char *name, const char *text)
{
    mkdir(sandbox_path("foley"), 0700);
    file_write(sandbox_path(name), text, strlen(text));
}

TEST(file_as_people_save_it_gives_the_same_as_a_clean_one)
{
    const char *forms[] = {
        "voices = 7\nrate = 44100\nhrtf = on\nvolume = 50%\n",
        "\xef\xbb\xbf# mine\r\n  Voices=7  \r\n\r\nRATE\t=\t44100\r\n  hrtf = ON\r\nvolume = 50 %"};
    for (int i = 0; i < 2; i++) {
        write_text("foley/foley.conf", forms[i]);
        rig_start_daemon("");
        assert_int_equal(rig_status("voices.cap"), 7);
        assert_int_equal(rig_status("output.rate"), 44100);
        assert_true(rig_status("hrtf.active"));
        assert_near(rig_status("volume"), 0.5, 0);
        rig_kill(SIGTERM);
    }
}

TEST(mistake_is_named_with_its_line)
{
    const char *cases[][2] = {
        {"voices = 7\n\nvoises = 8\n", "voises"}, {"#\n#\nrate = fast\n", "fast"}, {"\n\nblock\n", ""}};
    for (int i = 0; i < 3; i++) {
        write_text("foley/foley.conf", cases[i][0]);
        struct outcome outcome = process_run(FOLEYD " --output null");
        assert_int_not_equal(outcome.status, 0);
        assert_contains(outcome.text, "foley.conf:3:");
        assert_contains(outcome.text, cases[i][1]);
    }
    unlink(sandbox_path("foley/foley.conf"));
    assert_int_equal(process_run(FOLEYD " --voices 0").status, 2);
    assert_contains(process_run(FOLEYD " --config %s", sandbox_path("none.conf")).text, "none.conf");
}

TEST(every_flag_is_in_the_man_page)
{
    assert_string_equal(
        process_run("for flag in $(" FOLEYD " --help | sed -n 's/^  --\\([a-z-]*\\) .*/\\1/p'); do"
                    " grep -q -- \"^\\*--$flag\\*\" docs/man/foleyd.1.scd || echo $flag; done; echo checked")
            .text,
        "checked\n");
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

RUN_TESTS(RIGGED(file_as_people_save_it_gives_the_same_as_a_clean_one),
          RIGGED(mistake_is_named_with_its_line), RIGGED(every_flag_is_in_the_man_page),
          RIGGED(flags_beat_saved_settings_which_beat_the_file), RIGGED(state_of_version_1_opens_whole),
          RIGGED(booleans_are_taken_in_their_usual_spellings),
          RIGGED(bad_line_of_the_state_loses_no_good_one_and_is_kept),
          RIGGED(state_of_a_later_version_is_not_used_and_is_kept),
          RIGGED(change_that_cannot_be_saved_holds_and_says_so))
