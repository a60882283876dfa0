/* Reading foley.conf: the forms in which people save it, and the line numbers in its errors. */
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
        "\xef\xbb\xbf# mine\r\n  Voices=7  \r\n\r\nRATE\t=\t44100\r\n  hrtf = ON\r\nvolume = 50 %",
        "[audio] ; mine\rvoices: 7 ; few\r\xef\xbb\xbfrate = '44100' # CD\rhrtf = \"on\"\rvolume = "
        "50%\rdevice = ; none\r",
        formatted("voices = 7 # %04000d\n\trate = 44100\n;%04000d\nhrtf = on\nvolume = 50%%\n", 0, 0)};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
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

TEST(line_that_is_no_text_or_too_long_hides_no_later_mistake)
{
    write_text("foley/foley.conf", "");
    process_run("printf 'voices = 7\\0008\\n#%%09000d\\n[open\\nvoises = 8\\n' 0 >%s",
                sandbox_path("foley/foley.conf"));
    struct outcome outcome = process_run(FOLEYD " --check");
    assert_contains(outcome.text, "foley.conf:1: this is not plain text");
    assert_contains(outcome.text, "foley.conf:2: the line is too long");
    assert_contains(outcome.text, "foley.conf:3: the section's name");
    assert_contains(outcome.text, "foley.conf:4: there is no key");
}

RUN_TESTS(RIGGED(line_that_is_no_text_or_too_long_hides_no_later_mistake),
          RIGGED(file_as_people_save_it_gives_the_same_as_a_clean_one),
          RIGGED(mistake_is_named_with_its_line))
