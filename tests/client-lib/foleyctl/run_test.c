/* foleyctl run: the command's status and environment, and the life of a daemon that it starts. The libraries
 * that a command gets are tested in tests/install/redirect_test.c. */
#include "tests/support/on_demand.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#define RUN FOLEYCTL " run "

/* The command is a shell that runs some words, says so in a file, and then waits to be ended. */
static pid_t start_waiting_command(const char *words)
{
    const char *started = sandbox_path("started");
    unlink(started);
    pid_t command = process_start(RUN "bash -c '%s echo $$ >%s && exec sleep 600'", words, started);
    AWAIT(*file_text(started));
    return command;
}

TEST(arguments_status_and_signals_are_the_commands)
{
    struct outcome outcome = process_run(RUN "sh -c 'echo \"$@\"; exit 7' sh --name -h -- '' 'a  b'");
    assert_string_equal(outcome.text, "--name -h --  a  b\n");
    assert_int_equal(outcome.status, 7);
    pid_t command = start_waiting_command("");
    assert_int_equal(strtol(file_text(sandbox_path("started")), NULL, 10), command);
    assert_int_equal(process_end(command, SIGTERM), 128 + SIGTERM);
}

TEST(mistakes_are_named_and_start_no_daemon)
{
    const struct {
        const char *words, *text;
        int status;
    } cases[] = {{"", "usage: foleyctl run", 2},
                 {"--name '' true", "a name has from 1 to", 2},
                 {"--loop true", "run has no option --loop", 2},
                 {"-- no-such-game", "cannot run no-such-game: No such file", 127},
                 {"-- ''", "No such file", 127},
                 {"./README.md", "cannot run ./README.md: Permission denied", 126}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome outcome = process_run(RUN "%s", cases[i].words);
        assert_contains(outcome.text, cases[i].text);
        assert_int_equal(outcome.status, cases[i].status);
    }
    assert_int_equal(listening_daemon(), 0);
}

TEST(daemon_that_cannot_start_gives_its_reason)
{
    const char *configs[][2] = {{"voices = many\n", "foley.conf:1"},
                                {"output = file:/no/mix.wav\n", "/no/mix.wav"}};
    for (int i = 0; i < 2; i++) {
        file_write(sandbox_path("foley/foley.conf"), configs[i][0], strlen(configs[i][0]));
        struct outcome outcome = process_run(RUN "echo played");
        assert_contains(outcome.text, configs[i][1]);
        assert_null(strstr(outcome.text, "played"));
        assert_int_equal(outcome.status, 125);
    }
}

TEST(nested_run_sets_nothing_twice_and_keeps_the_name)
{
    /* ASan's library must be the first to load, and TSan's has too much thread-local storage for LD_AUDIT. */
    if (strcmp(BUILD_DIR, "build") != 0)
        skip();
    const char *show = "env | sort | grep -E '^(FOLEY|LD|GLIBC|ALSA|SDL)_' | grep -v SAVED_FOLEY";
    assert_string_equal(process_run("LD_PRELOAD=libm.so.6 " RUN "--name outer " RUN "%s", show).text,
                        process_run("LD_PRELOAD=libm.so.6 " RUN "--name outer %s", show).text);
    assert_string_equal(process_run(RUN "--name outer " RUN "--name inner printenv FOLEY_NAME").text,
                        "inner\n");
    assert_string_equal(process_run("LD_PRELOAD=libm.so.6 " RUN "printenv LD_PRELOAD").text, "libm.so.6\n");
}

TEST(relative_socket_reaches_a_command_that_changes_its_folder)
{
    assert_int_equal(process_run("ctl=$PWD/" FOLEYCTL "; cd %s; unset FOLEY_SOCKET; "
                                 "$ctl --socket socket run sh -c 'cd /; test -S $FOLEY_SOCKET'",
                                 sandbox_path(""))
                         .status,
                     0);
}

TEST(started_daemon_shares_nothing_with_the_command)
{
    /* This would not return while the daemon had either pipe. */
    assert_string_equal(
        process_run(RUN "sh -c 'read -r children </proc/$$/task/$$/children; echo \"$children.\"' "
                        "7>&1 | cat")
            .text,
        ".\n");
    pid_t command = start_waiting_command(""), daemon = listening_daemon();
    assert_int_not_equal(getsid(daemon), getsid(command));
    assert_string_equal(process_run("readlink /proc/%d/cwd /proc/%d/fd/0", daemon, daemon).text,
                        "/\n/dev/null\n");
    assert_null(strstr(process_run("tr '\\0' ' ' </proc/%d/environ", daemon).text, "LD_AUDIT"));
}

TEST(commands_that_race_share_one_daemon_which_ends_after_them)
{
    assert_string_equal(process_run("for i in 1 2 3 4; do " RUN "true & done; wait").text, "");
    pid_t daemon = listening_daemon(), keeper = (pid_t)process_figure(daemon, "PPid");
    AWAIT(process_is_gone(daemon) && process_is_gone(keeper));
    assert_string_equal(process_run("grep -c -e listening -e already %s", sandbox_path("socket.log")).text,
                        "1\n");
    assert_int_equal(access(sandbox_path("socket"), F_OK), -1);
}

TEST(killed_daemon_is_started_again_but_a_stopped_one_is_not)
{
    start_waiting_command("");
    pid_t first = listening_daemon(), keeper = (pid_t)process_figure(first, "PPid"), second;
    kill(first, SIGKILL);
    AWAIT((second = listening_daemon()) && second != first);
    assert_int_equal(process_run(FOLEYCTL " status").status, 0);
    kill(second, SIGTERM);
    AWAIT(process_is_gone(keeper));
    assert_int_equal(listening_daemon(), 0);
}

/* Starts a daemon that exits after a moment, and holds it until the returned descriptor is closed. */
static int start_impatient_daemon(pid_t *daemon)
{
    int hold = open(sandbox_path("socket.hold"), O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    assert_int_equal(flock(hold, LOCK_SH), 0);
    *daemon = process_start(FOLEYD " --exit-when-idle 0.05 2>/dev/null");
    AWAIT(listening_daemon());
    return hold;
}

/* There is no event for something that does not happen, so this waits for several of the daemon's periods. */
static void check_daemon_stays(pid_t daemon)
{
    usleep(300000);
    assert_int_equal(listening_daemon(), daemon);
}

TEST(daemon_stays_for_a_client)
{
    pid_t daemon;
    int hold = start_impatient_daemon(&daemon);
    struct session session;
    assert_true(session_open(&session, NULL, "game"));
    close(hold);
    check_daemon_stays(daemon);
    session_close(&session);
    assert_int_equal(process_end(daemon, 0), 0);
}

TEST(daemon_stays_for_a_silent_command_that_closes_its_descriptors)
{
    pid_t daemon;
    int hold = start_impatient_daemon(&daemon);
    pid_t command = start_waiting_command("exec 100<&- &&");
    close(hold);
    check_daemon_stays(daemon);
    process_end(command, SIGKILL);
    assert_int_equal(process_end(daemon, 0), 0);
}

TEST(daemon_stays_for_a_game_whose_launcher_has_exited)
{
    pid_t daemon;
    int hold = start_impatient_daemon(&daemon);
    pid_t game = (pid_t)strtol(process_run(RUN "sh -c 'sleep 60 >/dev/null 2>&1 & echo $!'").text, NULL, 10);
    assert_true(game > 1);
    close(hold);
    check_daemon_stays(daemon);
    kill(game, SIGKILL);
    assert_int_equal(process_end(daemon, 0), 0);
}

RUN_TESTS(ON_DEMAND(arguments_status_and_signals_are_the_commands),
          ON_DEMAND(mistakes_are_named_and_start_no_daemon),
          ON_DEMAND(daemon_that_cannot_start_gives_its_reason),
          ON_DEMAND(nested_run_sets_nothing_twice_and_keeps_the_name),
          ON_DEMAND(relative_socket_reaches_a_command_that_changes_its_folder),
          ON_DEMAND(started_daemon_shares_nothing_with_the_command),
          ON_DEMAND(commands_that_race_share_one_daemon_which_ends_after_them),
          ON_DEMAND(killed_daemon_is_started_again_but_a_stopped_one_is_not),
          ON_DEMAND(daemon_stays_for_a_client),
          ON_DEMAND(daemon_stays_for_a_silent_command_that_closes_its_descriptors),
          ON_DEMAND(daemon_stays_for_a_game_whose_launcher_has_exited))
