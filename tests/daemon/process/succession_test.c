/* The processes of a restart: who is left afterwards, and what foleyctl says when the new daemon fails. */
#include "tests/support/rig.h"
#include "tests/support/side_by_side.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static void restart(void)
{
    struct outcome outcome = process_run(FOLEYCTL " restart");
    assert_contains(outcome.text, "restarted in");
    assert_int_equal(outcome.status, 0);
}

static bool is_waiter(pid_t pid)
{
    return strcmp(file_text(formatted("/proc/%d/comm", (int)pid)), "foley-waiter\n") == 0;
}

static bool is_running(pid_t pid)
{
    return process_figure(pid, "VmRSS") > 0;
}

TEST(first_process_waits_with_no_chain_and_passes_on_a_signal)
{
    rig_start_daemon("");
    pid_t pids[3];
    int descriptors[3];
    for (int i = 0; i < 3; i++) {
        restart();
        pids[i] = rig_daemon_pid();
        descriptors[i] = process_descriptors(pids[i]);
    }
    AWAIT(is_waiter(rig.pid) && process_figure(pids[2], "PPid") == rig.pid);
    AWAIT(process_figure(pids[0], "Pid") < 0 && process_figure(pids[1], "Pid") < 0);
    AWAIT(process_descriptors(pids[2]) <= descriptors[0]);
    assert_contains(process_run(FOLEYD " --output null").text, "already running");
    assert_int_equal(rig_kill(SIGTERM), 0);
    assert_false(is_running(pids[2]));
    assert_int_not_equal(access(sandbox_path("socket"), F_OK), 0);
}

TEST(first_process_and_the_daemon_die_together)
{
    rig_start_daemon("");
    restart();
    kill(rig_daemon_pid(), SIGKILL);
    assert_int_equal(rig_kill(0), 128 + SIGKILL);
    rig_start_daemon("");
    restart();
    pid_t pid = rig_daemon_pid();
    rig_kill(SIGKILL);
    AWAIT(!is_running(pid));
}

TEST(container_outlives_restarts_of_its_first_process)
{
    rig.prefix = "unshare --map-current-user --pid --mount-proc --kill-child";
    if (process_run("%s true", rig.prefix).status != 0)
        skip();
    rig_start_daemon("");
    assert_int_equal(rig_daemon_pid(), 1);
    restart();
    restart();
    assert_int_not_equal(rig_daemon_pid(), 1);
    pid_t first = (pid_t)strtol(
        process_run("grep -ls '^PPid:.%d$' /proc/[0-9]*/status | cut -d/ -f3", (int)rig.pid).text, NULL, 10);
    assert_true(first > 0);
    kill(first, SIGTERM);
    assert_int_equal(rig_kill(0), 0);
}

static void start_sound_from_a_link(void)
{
    assert_int_equal(symlink(keep(realpath(FOLEYD, NULL)), sandbox_path("foleyd")), 0);
    rig.prefix = formatted("sh -c 'shift && exec %s \"$@\"' -", sandbox_path("foleyd"));
    foley *game = rig_start("");
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    rig_render(0.1);
    unlink(sandbox_path("foleyd"));
}

/* The script passes the check, and then runs the commands. */
static void install_script(const char *commands)
{
    const char *script = formatted("#!/bin/bash\n[[ $* != *--check* ]] || exit 0\n%s\n", commands);
    file_write(sandbox_path("foleyd"), script, strlen(script));
    chmod(sandbox_path("foleyd"), 0700);
}

static void expect_refusal(const char *cause)
{
    struct outcome outcome = process_run(FOLEYCTL " restart");
    assert_contains(outcome.text, cause);
    assert_int_equal(outcome.status, 1);
    assert_int_equal(rig_daemon_pid(), rig.pid);
    assert_near(samples_rms(rig_render(0.1), LEFT), 0.5 * CENTRED, 1e-6);
}

TEST(old_daemon_plays_on_and_says_why_the_new_one_failed)
{
    start_sound_from_a_link();
    expect_refusal("foleyd: No such file or directory");
    install_script("ulimit -c 0; kill -SEGV $$");
    expect_refusal("ended while it was starting (Segmentation fault)");
    install_script("exit 7");
    expect_refusal("(exit status 7)");
    install_script("exec " FOLEYD " \"$@\" --voices 0");
    expect_refusal("the new daemon cannot start: --voices");
    install_script("exec " FOLEYD " \"$@\" --socket elsewhere");
    expect_refusal("to move it, stop foleyd");
}

TEST(new_daemon_that_hangs_is_killed)
{
    start_sound_from_a_link();
    install_script(formatted("echo $$ >%s; exec sleep 100", sandbox_path("pid")));
    expect_refusal("stopped answering while it was starting");
    assert_false(is_running((pid_t)strtol(file_text(sandbox_path("pid")), NULL, 10)));
}

TEST(two_restarts_at_once_are_one)
{
    start_sound_from_a_link();
    rig_close_game(rig.games[0]);
    const char *gate = sandbox_path("gate");
    install_script(formatted("until [ -e %s ]; do sleep 0.01; done; exec " FOLEYD " \"$@\"", gate));
    pid_t first = process_start(FOLEYCTL " restart >/dev/null"),
          second = process_start(FOLEYCTL " restart >/dev/null");
    AWAIT(process_run("[ $(grep -c 'asks for a restart' %s) = 2 ]", sandbox_path("log")).status == 0);
    file_write(gate, "", 0);
    assert_int_equal(process_end(first, 0), 0);
    assert_int_equal(process_end(second, 0), 0);
    assert_string_equal(process_run("grep -c 'handed over' %s", sandbox_path("log")).text, "1\n");
}

TEST(signal_during_a_restart_ends_both_daemons)
{
    start_sound_from_a_link();
    install_script(formatted("echo $$ >%s; exec sleep 100", sandbox_path("pid")));
    session_send(&rig.wire, true, "restart", NULL, -1);
    AWAIT(*file_text(sandbox_path("pid")));
    assert_int_equal(rig_kill(SIGTERM), 0);
    assert_false(is_running((pid_t)strtol(file_text(sandbox_path("pid")), NULL, 10)));
}

/* The game does not update, so the handover waits a second for it. */
TEST(new_daemon_outlives_a_first_process_that_dies_half_way)
{
    start_sound_from_a_link();
    install_script(formatted("echo $$ >%s; exec " FOLEYD " \"$@\"", sandbox_path("pid")));
    session_send(&rig.wire, true, "restart", NULL, -1);
    AWAIT(*file_text(sandbox_path("pid")));
    pid_t pid = (pid_t)strtol(file_text(sandbox_path("pid")), NULL, 10);
    AWAIT(process_run("grep -q foley-audio /proc/%d/task/*/comm", (int)pid).status == 0);
    rig_kill(SIGKILL);
    assert_int_equal(rig_daemon_pid(), pid);
    kill(pid, SIGTERM);
    AWAIT(!is_running(pid));
    assert_int_not_equal(access(sandbox_path("socket"), F_OK), 0);
}

RUN_TESTS_SIDE_BY_SIDE(RIGGED(new_daemon_that_hangs_is_killed),
                       RIGGED(first_process_waits_with_no_chain_and_passes_on_a_signal),
                       RIGGED(first_process_and_the_daemon_die_together),
                       RIGGED(container_outlives_restarts_of_its_first_process),
                       RIGGED(old_daemon_plays_on_and_says_why_the_new_one_failed),
                       RIGGED(new_daemon_outlives_a_first_process_that_dies_half_way),
                       RIGGED(two_restarts_at_once_are_one),
                       RIGGED(signal_during_a_restart_ends_both_daemons))
