/* foleyctl's command line: versions, usage errors, exit statuses and shell completion. */
#include "tests/support/rig.h"

TEST(failures_and_wrong_usage_have_their_own_status_and_a_cure)
{
    const struct {
        const char *line, *says;
        int status;
    } cases[] = {{"status", "systemctl --user start foley", 1},
                 {"play a.wav", sandbox_path("socket"), 1},
                 {"--version", FOLEY_RELEASE, 0},
                 {"--help", "Examples:", 0},
                 {"", "give a command", 2},
                 {"dance", "no command \"dance\"", 2},
                 {"play", "usage: foleyctl play FILE", 2},
                 {"play a.wav --gain loud", "--gain", 2},
                 {"play a.wav --position 1,2", "three numbers", 2},
                 {"status --loop", "no option --loop", 2},
                 {"play missing.wav", "missing.wav: No such file", 1},
                 {"play - </dev/null", "empty", 1},
                 {"volume 5000%", "5000%", 2},
                 {"record mix.mp3", ".wav or .flac", 2},
                 {"record /nowhere/mix.wav", "/nowhere/mix.wav", 1},
                 {"hrtf maybe", "auto, on or off", 2},
                 {"top", "needs a terminal", 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (i == 10)
            rig_start_daemon("--clock real");
        struct outcome outcome = process_run(FOLEYCTL " %s", cases[i].line);
        assert_contains(outcome.text, cases[i].says);
        assert_int_equal(outcome.status, cases[i].status);
    }
}

TEST(completion_offers_every_command)
{
    struct outcome missing = process_run(
        "for command in $(" FOLEYCTL " --help | sed -n 's/^  \\([a-z]*\\) .*/\\1/p' | grep -v foleyctl); do"
        " for file in client-lib/foleyctl/completion.* docs/man/foleyctl.1.scd; do"
        "  grep -qw $command $file || echo $command $file; done; done;"
        " . client-lib/foleyctl/completion.bash; COMP_WORDS=(foleyctl hrtf o) COMP_CWORD=2;"
        " _foleyctl foleyctl; echo ${COMPREPLY[@]}");
    assert_string_equal(missing.text, "on off\n");
}

TEST(both_programs_give_their_version)
{
    assert_string_equal(process_run(FOLEYCTL " --version").text, "foleyctl " FOLEY_RELEASE "\n");
    assert_string_equal(process_run(BUILD_DIR "/foleyd --version").text, "foleyd " FOLEY_RELEASE "\n");
}

RUN_TESTS(RIGGED(failures_and_wrong_usage_have_their_own_status_and_a_cure),
          RIGGED(completion_offers_every_command), RIGGED(both_programs_give_their_version))
