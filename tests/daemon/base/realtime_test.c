/* Real-time priority, from the limits and from the real RTKit on a private D-Bus. RTKit runs only as root, so
 * its tests are skipped for other users. */
#include "daemon/base/realtime.h"
#include "daemon/base/worker.h"
#include "tests/support/side_by_side.h"
#include "tests/support/sound_server.h"
#include "tests/support/soundfile.h"

#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <systemd/sd-bus.h>
#include <unistd.h>

#define ON_REAL_CLOCK "--clock real --output null"
#define RTKIT "org.freedesktop.RealtimeKit1"
#define POLKIT "org.freedesktop.PolicyKit1"

static bool bus_has(const char *name)
{
    sd_bus *bus = NULL;
    bool has = sd_bus_open_system(&bus) >= 0 && sd_bus_get_name_creds(bus, name, 0, NULL) >= 0;
    sd_bus_close_unref(bus);
    return has;
}

static void start_bus(void)
{
    const char *address = formatted("unix:path=%s", sandbox_path("bus"));
    const char *settings =
        formatted("<busconfig><listen>%s</listen><policy context='default'><allow own='*'/>"
                  "<allow send_destination='*'/><allow receive_sender='*'/></policy>"
                  "</busconfig>",
                  address);
    file_write(sandbox_path("bus.conf"), settings, strlen(settings));
    setenv("DBUS_SYSTEM_BUS_ADDRESS", address, 1);
    find_program("dbus-daemon");
    process_start("dbus-daemon --nofork --nosyslog --print-address --config-file %s >%s 2>/dev/null",
                  sandbox_path("bus.conf"), sandbox_path("bus.ready"));
    AWAIT(*file_text(sandbox_path("bus.ready")));
}

static int answer_as_polkit(sd_bus_message *question, void *allows, sd_bus_error *error)
{
    (void)error;
    return sd_bus_reply_method_return(question, "(bba{ss})", *(bool *)allows, false, 0);
}

/* RTKit asks polkit whether a user is logged in at the machine. This stands in for it until the bus ends. */
static void start_polkit(bool allows)
{
    if (fork() == 0) {
        sd_bus *bus;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (sd_bus_open_system(&bus) >= 0 &&
            sd_bus_add_object(bus, NULL, "/org/freedesktop/PolicyKit1/Authority", answer_as_polkit,
                              &allows) >= 0 &&
            sd_bus_request_name(bus, POLKIT, 0) >= 0)
            while (sd_bus_process(bus, NULL) > 0 || sd_bus_wait(bus, UINT64_MAX) >= 0)
                continue;
        _exit(0);
    }
    AWAIT(bus_has(POLKIT));
}

static void need_privilege(void)
{
    if (process_run("chrt --fifo 21 true").status != 0)
        skip();
}

/* Without its canary, this RTKit touches no thread but those that ask it. */
static pid_t start_rtkit(bool allows)
{
    need_privilege();
    if (getuid())
        skip();
    start_bus();
    start_polkit(allows);
    pid_t pid = process_start("%s --no-canary --no-chroot --no-drop-privileges --no-limit-resources",
                              find_installed("/usr/libexec/rtkit-daemon"));
    AWAIT(bus_has(RTKIT));
    return pid;
}

static const char *mixer_text(const char *name)
{
    return text_at(rig_call("status", "{}"), formatted("mixer.%s", name));
}

/* Returns the different priorities that the daemon's threads have whose names match, with a space after
 * each. */
static const char *priorities_of(const char *pattern)
{
    return process_run("cat /proc/%d/task/*/stat 2>/dev/null | awk '$2 ~ /%s/ { print $40 }' | sort -u | "
                       "tr '\\n' ' '",
                       (int)rig.pid, pattern)
        .text;
}

static void check_every_thread(const char *from, const char *shown)
{
    sound_server_start(PULSEAUDIO);
    foley *game = rig_start(ON_DEVICE);
    soundfile_save(&(struct soundfile){SOUNDFILE_VORBIS, RATE, .frames = 3 * RATE}, sandbox_path("tone.ogg"));
    AWAIT(strcmp(mixer_text("realtime_from"), from) == 0);
    foley_stream_file(game, WITH(sound_of((foley_clip){0}), s.repeat = 0), sandbox_path("tone.ogg"));
    foley_update(game);
    /* Under a sanitizer, the daemon may be so slow that it gives the priority up for a moment. */
    AWAIT(strstr(process_run(FOLEYCTL " status").text, shown));
    AWAIT(strcmp(priorities_of("foley-(audio|render)"), "3 ") == 0);
    AWAIT(strstr(priorities_of("foley-device"), "4") && strstr(priorities_of("threaded-ml"), "4"));
    AWAIT(!strstr(priorities_of("alsoft-mixer"), "0"));
    assert_string_equal(priorities_of("foleyd|foley-priority"), "0 ");
    AWAIT(strcmp(process_run("for child in $(cat /proc/%d/task/*/children); do awk '{ print $40 }' "
                             "/proc/$child/task/*/stat; done | sort -u",
                             (int)rig.pid)
                     .text,
                 "0\n") == 0);
}

TEST(limits_give_every_sound_thread_its_priority_and_decoders_none)
{
    need_privilege();
    check_every_thread("limits", "priority comes from the daemon's own limits");
}

TEST(rtkit_gives_every_sound_thread_its_priority_and_decoders_none)
{
    start_rtkit(true);
    refuse_priority_by_limits();
    check_every_thread("rtkit", "priority comes from RTKit");
}

static void check_problem(const char *problem)
{
    refuse_priority_by_limits();
    foley *game = rig_start(ON_REAL_CLOCK);
    AWAIT(strstr(mixer_text("realtime_problem"), problem));
    assert_false(rig_status("mixer.realtime"));
    assert_contains(process_run(FOLEYCTL " status").text, problem);
    foley_voice shot = foley_play(game, PLAIN(steady(game, 0.1, 0.02)));
    assert_int_equal(foley_wait_voice(game, shot, TIMEOUT_S), FOLEY_OK);
}

TEST(status_says_that_there_is_no_bus)
{
    check_problem("without the system's D-Bus");
}

TEST(status_says_that_rtkit_is_missing)
{
    start_bus();
    check_problem("RTKit is not installed");
}

TEST(status_says_that_rtkit_refused)
{
    start_rtkit(false);
    check_problem("RTKit refused");
}

TEST(hung_rtkit_holds_up_neither_sound_nor_exit)
{
    pid_t rtkit = start_rtkit(true);
    kill(rtkit, SIGSTOP);
    check_problem("RTKit has not answered");
    assert_int_equal(rig_kill(SIGTERM), 0);
    check_problem("RTKit has not answered");
    kill(rtkit, SIGCONT);
    AWAIT(rig_status("mixer.realtime"));
}

/* RTKit takes the priority back when it fears for the machine, as it often does after a suspend. */
TEST(priority_that_was_taken_back_returns_after_a_rest)
{
    start_rtkit(true);
    refuse_priority_by_limits();
    foley *game = rig_start(ON_REAL_CLOCK " --rest 0.05");
    AWAIT(rig_status("mixer.realtime") &&
          strcmp(text_at(rig_call("status", "{}"), "output.state"), "resting") == 0);
    AWAIT((process_run("chrt --all-tasks --other --pid 0 %d", (int)rig.pid), !rig_status("mixer.realtime")));
    foley_loop(game, PLAIN(steady(game, 0.1, 0.02)));
    foley_update(game);
    AWAIT(rig_status("mixer.realtime"));
}

static struct realtime_status own_status(void)
{
    struct realtime_status status;
    realtime_read_status(&status);
    return status;
}

/* Runs without sleeping until its priority is gone, and waits for it to come back. It does so twice, because
 * the kernel's warning must be armed again. */
static void *overload(void *unused)
{
    realtime_ask(REALTIME_MIXING);
    for (int i = 0; i < 2; i++) {
        while (!own_status().way)
            await_pause();
        await_pause();
        while (own_status().way)
            continue;
        if (!strstr(own_status().problem, "overloaded"))
            _exit(1);
    }
    return unused;
}

/* On one core, no other thread can run to handle the warning. */
static int overload_on_one_core(void)
{
    cpu_set_t core = {0};
    CPU_SET(sched_getcpu(), &core);
    sched_setaffinity(0, sizeof core, &core);
    setrlimit(RLIMIT_RTPRIO, &(struct rlimit){0});
    syscall(SYS_capset, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3, 0},
            (struct __user_cap_data_struct[2]){0});
    realtime_start();
    pthread_t thread;
    return worker_start(&thread, "overload", overload, NULL) || pthread_join(thread, NULL);
}

TEST(overload_costs_the_priority_for_a_while_and_not_the_process)
{
    start_rtkit(true);
    pid_t child = fork();
    if (child == 0) {
        alarm(TIMEOUT_S);
        _exit(overload_on_one_core());
    }
    assert_int_equal(process_end(child, 0), 0);
}

static void start_with_lock_limit(int limit_kib)
{
    rig.prefix =
        formatted("ulimit -S -l %d; %s", limit_kib, getuid() ? "" : "setpriv --bounding-set -ipc_lock");
    foley *game = rig_start(ON_REAL_CLOCK);
    foley_voice shot = foley_play(game, AT(steady(game, 0.1, 0.02), 1, 0, 0));
    assert_int_equal(foley_wait_voice(game, shot, TIMEOUT_S), FOLEY_OK);
}

TEST(code_is_locked_as_far_as_the_limit_allows)
{
    start_with_lock_limit(0);
    assert_int_equal(rig_status("mixer.locked_bytes"), 0);
    assert_int_equal(rig_kill(SIGTERM), 0);
    if (process_run("ulimit -S -l 2048").status != 0)
        skip();
    start_with_lock_limit(2048);
    AWAIT(rig_status("mixer.locked_bytes") > 0);
    assert_between(process_figure(rig.pid, "VmLck"), rig_status("mixer.locked_bytes") / 1024, 1536);
}

RUN_TESTS_SIDE_BY_SIDE(RIGGED(overload_costs_the_priority_for_a_while_and_not_the_process),
                       RIGGED(limits_give_every_sound_thread_its_priority_and_decoders_none),
                       RIGGED(rtkit_gives_every_sound_thread_its_priority_and_decoders_none),
                       RIGGED(status_says_that_there_is_no_bus), RIGGED(status_says_that_rtkit_is_missing),
                       RIGGED(status_says_that_rtkit_refused),
                       RIGGED(hung_rtkit_holds_up_neither_sound_nor_exit),
                       RIGGED(priority_that_was_taken_back_returns_after_a_rest),
                       RIGGED(code_is_locked_as_far_as_the_limit_allows))
