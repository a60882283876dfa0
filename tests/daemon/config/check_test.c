/* "foleyd --check", and the restart and the socket activation that rely on such a check. A mistake in the
 * configuration must be reported without stopping the sound. */
#include "tests/support/rig.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_text(const char *name, const char *text)
{
    mkdir(sandbox_path("foley"), 0700);
    file_write(sandbox_path(name), text, strlen(text));
}

static char *list_files(void)
{
    return process_run("find %s -printf '%%p %%s %%T@\\n' | sort", sandbox_path("foley")).text;
}

static foley *start_sound(const char *flags)
{
    foley *game = rig_start(flags);
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    rig_render(0.1);
    return game;
}

static void expect_refusal(const char *cause)
{
    struct outcome outcome = process_run(FOLEYCTL " restart");
    assert_contains(outcome.text, cause);
    assert_int_equal(outcome.status, 1);
    assert_near(samples_peak(rig_render(0.1)), 0.5 * CENTRED, 1e-6);
}

TEST(check_names_every_mistake_and_touches_nothing)
{
    write_text("foley/foley.conf", "voicse = 64\nblock\nrate = 44100\nqueue = 1\nrest\n");
    write_text("foley/state", "version = 1\nmuted = perhaps\nvolume = loud\n");
    const char *before = list_files();
    struct outcome outcome =
        process_run(FOLEYD " --voices 0 --colour red --check --output file:%s --socket %s",
                    sandbox_path("foley/no/mix.wav"), sandbox_path("foley/state"));
    const char *parts[] = {"foley.conf:1: ", "foley.conf:2: ", "foley.conf:4: ", "foley.conf:5: ",
                           "state:2: ",      "state:3: ",      "--voices: ",     "--colour ",
                           "no/mix.wav",     "not a socket"};
    for (int i = 0; i < 10; i++)
        assert_contains(outcome.text, parts[i]);
    assert_null(strstr(outcome.text, "foley.conf:3"));
    assert_int_equal(outcome.status, 1);
    assert_string_equal(list_files(), before);

    write_text("foley/foley.conf", "voices = 64\n");
    write_text("foley/state", "version = 1\n");
    before = list_files();
    assert_int_equal(process_run(FOLEYD " --check --output file:%s --socket %s",
                                 sandbox_path("foley/mix.wav"), sandbox_path("foley/new/socket"))
                         .status,
                     0);
    assert_string_equal(list_files(), before);
    assert_int_equal(process_run(FOLEYD " --check --config /dev/zero").status, 1);
}

TEST(restart_is_refused_for_a_mistake_in_the_daemons_own_file)
{
    write_text("own.conf", "voices = 7\n");
    start_sound(formatted("--config %s", sandbox_path("own.conf")));
    write_text("own.conf", "# mine\nvoicse = 64\n");
    expect_refusal("own.conf:2: there is no key \"voicse\"");
    session_send(&rig.wire, false, "restart", NULL, -1);
    assert_contains(text_at(rig_event("error"), "message"), "own.conf:2");
    write_text("own.conf", "voices = 64\n");
    assert_int_equal(process_run(FOLEYCTL " restart").status, 0);
    assert_contains(process_run(FOLEYCTL " status").text, "of 64 voices");
}

TEST(restart_checks_the_executable_that_is_now_on_disk)
{
    const char *path = sandbox_path("foleyd");
    assert_int_equal(process_run("cp " FOLEYD " %s", path).status, 0);
    rig.prefix = formatted("sh -c 'shift && exec %s \"$@\"' -", path);
    start_sound("");
    unlink(path);
    write_text("foleyd", "#!/bin/sh\necho a library is missing >&2; exit 127\n");
    chmod(path, 0700);
    expect_refusal("a library is missing");
}

TEST(check_that_hangs_holds_up_nobody_and_is_given_up)
{
    start_sound("");
    mkdir(sandbox_path("foley"), 0700);
    assert_int_equal(mkfifo(sandbox_path("foley/foley.conf"), 0600), 0);
    session_send(&rig.wire, true, "restart", NULL, -1);
    AWAIT(strstr(rig_log(), "asks for a restart"));
    assert_near(samples_peak(rig_render(0.1)), 0.5 * CENTRED, 1e-6);
    assert_null(strstr(rig_log(), "had not ended"));
    assert_null(session_result(&rig.wire));
    assert_contains(rig.wire.fault.message, "had not ended after");
}

TEST(activated_daemon_tells_clients_the_mistake_and_starts_once_it_is_mended)
{
    write_text("foley/foley.conf", "voicse = 64\n");
    pid_t pid = process_start("systemd-socket-activate -l %s -E ALSOFT_CONF -E XDG_CONFIG_HOME " FOLEYD
                              " --output null 2>%s",
                              sandbox_path("socket"), sandbox_path("log"));
    for (int i = 0; i < 3; i++)
        AWAIT(strstr(process_run(FOLEYCTL " status").text, "foley.conf:1: there is no key"));
    write_text("foley/foley.conf", "voices = 64\n");
    assert_contains(process_run(FOLEYCTL " status").text, "of 64 voices");
    assert_int_equal(process_end(pid, SIGTERM), 0);
}

RUN_TESTS(RIGGED(check_names_every_mistake_and_touches_nothing),
          RIGGED(restart_is_refused_for_a_mistake_in_the_daemons_own_file),
          RIGGED(restart_checks_the_executable_that_is_now_on_disk),
          RIGGED(check_that_hangs_holds_up_nobody_and_is_given_up),
          RIGGED(activated_daemon_tells_clients_the_mistake_and_starts_once_it_is_mended))
