/* Socket activation and the watchdog, as far as they can be tested without booting systemd. */
#include "tests/support/rig.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(first_connection_starts_the_daemon_and_the_socket_outlives_it)
{
    rig.prefix =
        formatted("systemd-socket-activate -l %s -E ALSOFT_CONF -E HOME -E FOLEY_SOCKET=/dev/null/not-this",
                  sandbox_path("socket"));
    foley *game = rig_start("");
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    assert_near(samples_peak(rig_render(0.1)), 0.5 * CENTRED, 1e-6);
    assert_int_equal(process_run(FOLEYCTL " restart").status, 0);
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    assert_near(samples_peak(rig_render(0.1)), 0.5 * CENTRED, 1e-6);
    assert_int_equal(rig_kill(SIGTERM), 0);
    assert_int_equal(access(sandbox_path("socket"), F_OK), 0);
}

static int count_notices(int fd, const char *notice)
{
    int count = 0;
    for (char text[64] = ""; recv(fd, text, sizeof text - 1, MSG_DONTWAIT) > 0; memset(text, 0, sizeof text))
        count += strcmp(text, notice) == 0;
    return count;
}

static void await_seconds_on_its_clock(double seconds)
{
    double start_s = number_at(rig_call("clock", "{}"), "monotonic");
    AWAIT(number_at(rig_call("clock", "{}"), "monotonic") > start_s + seconds);
}

TEST(watchdog_is_fed_while_mixing_or_resting_and_not_while_the_audio_thread_hangs)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", sandbox_path("notify"));
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(fd, (struct sockaddr *)&address, sizeof address), 0);
    rig.prefix = formatted("env NOTIFY_SOCKET=%s WATCHDOG_USEC=200000", address.sun_path);
    foley *game = rig_start("--clock real --output null --rest 0.01");
    AWAIT(count_notices(fd, "READY=1"));
    AWAIT((count_notices(fd, ""), strcmp(text_at(rig_call("status", "{}"), "output.state"), "resting") == 0));
    for (int feeds = 0; feeds < 3; feeds++)
        AWAIT(count_notices(fd, "WATCHDOG=1"));
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    AWAIT((foley_update(game), count_notices(fd, ""), rig_status("voices.real") == 1));
    AWAIT(count_notices(fd, "WATCHDOG=1"));

    pid_t thread = (pid_t)strtol(
        process_run("grep -l foley-audio /proc/%d/task/*/comm | cut -d/ -f5", (int)rig.pid).text, NULL, 10);
    bool held = ptrace(PTRACE_SEIZE, thread, NULL, NULL) == 0 &&
                ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) == 0 && waitpid(thread, NULL, __WALL) == thread;
    count_notices(fd, "");
    await_seconds_on_its_clock(0.6);
    int feeds = count_notices(fd, "WATCHDOG=1");
    ptrace(PTRACE_DETACH, thread, NULL, NULL);
    close(fd);
    if (!held)
        skip();
    assert_between(feeds, 0, 2);
}

TEST(restart_feeds_the_watchdog_and_names_the_new_main_process)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", sandbox_path("notify"));
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(fd, (struct sockaddr *)&address, sizeof address), 0);
    rig.prefix = formatted("env NOTIFY_SOCKET=%s WATCHDOG_USEC=3600000000", address.sun_path);
    rig_start_daemon("");
    count_notices(fd, "");
    assert_int_equal(process_run(FOLEYCTL " restart").status, 0);
    char notices[2][64] = {"", ""};
    for (int i = 0; i < 2; i++)
        recv(fd, notices[i], sizeof notices[i] - 1, MSG_DONTWAIT);
    assert_string_equal(notices[0], "WATCHDOG=1");
    assert_contains(notices[1], "MAINPID=");
    assert_contains(process_run(FOLEYCTL " status").text,
                    formatted(", pid %s,", strchr(notices[1], '=') + 1));
    close(fd);
}

RUN_TESTS(RIGGED(first_connection_starts_the_daemon_and_the_socket_outlives_it),
          RIGGED(watchdog_is_fed_while_mixing_or_resting_and_not_while_the_audio_thread_hangs),
          RIGGED(restart_feeds_the_watchdog_and_names_the_new_main_process))
