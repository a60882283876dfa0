/* A crash under systemd, for which tests/support/supervisor.h stands in. */
#include "client-lib/src/model/model.h"
#include "tests/support/library_view.h"
#include "tests/support/sound_server.h"
#include "tests/support/supervisor.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ON_NULL "--output null"

/* Waits as a game would, which goes on with its frames. */
#define PLAY_UNTIL(condition) AWAIT((foley_update(rig.games[0]), (condition)))

static int teardown(void **state)
{
    supervisor_stop();
    return rig_teardown(state);
}

#define SUPERVISED(name) cmocka_unit_test_setup_teardown(name, sandbox_setup, teardown)

static foley_voice start_sound(const char *flags)
{
    supervisor_start(flags);
    foley *game = rig_game("game");
    foley_voice voice = foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    return voice;
}

static bool has_thread(pid_t pid, const char *name)
{
    return process_run("grep -qx %s /proc/%d/task/*/comm", name, (int)pid).status == 0;
}

/* Returns a spare other than `old`, once it is watching the daemon. */
static pid_t await_spare(pid_t old)
{
    pid_t spare;
    PLAY_UNTIL((spare = supervisor_spare_pid()) && spare != old && has_thread(spare, "foley-vigil"));
    return spare;
}

/* The supervisor must not hear of the death before the spare has, however busy the machine is. */
static void crash_into(pid_t spare)
{
    supervisor_pause(true);
    kill(supervisor_main_pid(), SIGKILL);
    AWAIT(strcmp(file_text(formatted("/proc/%d/comm", (int)spare)), "foleyd\n") == 0);
    supervisor_pause(false);
    AWAIT(supervisor_main_pid() == spare);
}

static bool is_heard_at(double gain)
{
    if (process_run(FOLEYCTL " record --seconds 0.02 %s", sandbox_path("heard.wav")).status != 0)
        return false;
    struct samples heard = samples_read(sandbox_path("heard.wav"), 0);
    return heard.frames && fabs((double)heard.values[0] - gain * 0.5 * CENTRED) < 0.001;
}

static int count_events(foley_event_type type)
{
    int count = 0;
    while (next_event(rig.games[0], type).type != FOLEY_EVENT_NONE)
        count++;
    return count;
}

/* The copies keep the daemon's sockets open, as freeing a great deal of memory does. Where the system forbids
 * this, the sockets just close sooner. */
static void hold_descriptors(pid_t pid, int copies[], int count)
{
    int process = (int)syscall(SYS_pidfd_open, pid, 0);
    for (int fd = 0; fd < count; fd++)
        copies[fd] = (int)syscall(SYS_pidfd_getfd, process, fd, 0);
    close(process);
}

TEST(spare_takes_over_and_one_frame_of_the_game_restores_the_sound)
{
    enum { HELD = 64 };
    int copies[HELD];
    start_sound(ON_NULL);
    pid_t spare = await_spare(0);
    assert_int_equal(count_events(FOLEY_EVENT_CONNECTED), 1);
    hold_descriptors(supervisor_main_pid(), copies, HELD);
    crash_into(spare);
    foley_update(rig.games[0]);
    AWAIT(is_heard_at(1));
    for (int i = 0; i < HELD; i++)
        close(copies[i]);
    assert_int_equal(foley_wait_loaded(rig.games[0], TIMEOUT_S), FOLEY_OK);
    assert_int_equal(count_events(FOLEY_EVENT_CONNECTED), 1);
    assert_int_equal(supervisor_starts(), 1);
    assert_contains(rig_log(), "has died, and its spare takes over");
}

TEST(spare_has_the_latest_settings_and_is_a_whole_daemon_afterwards)
{
    start_sound(ON_NULL);
    pid_t spare = await_spare(0);
    assert_int_equal(process_run(FOLEYCTL " volume 0.5").status, 0);
    crash_into(spare = await_spare(spare));
    PLAY_UNTIL(is_heard_at(0.5));

    pid_t command = process_start(FOLEYCTL " restart >/dev/null");
    PLAY_UNTIL(supervisor_main_pid() != spare && kill(spare, 0) != 0);
    assert_int_equal(process_end(command, 0), 0);
    crash_into(await_spare(0));
    PLAY_UNTIL(is_heard_at(0.5));
    assert_int_equal(supervisor_starts(), 1);
}

TEST(idle_daemon_has_no_spare_and_a_stopped_one_leaves_none)
{
    foley_voice voice = start_sound(ON_NULL " --rest 0.1");
    foley *game = rig.games[0];
    pid_t spare = await_spare(0);
    foley_stop(game, voice, 0);
    PLAY_UNTIL(kill(spare, 0) != 0);

    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    spare = await_spare(0);
    supervisor_pause(true);
    kill(supervisor_main_pid(), SIGTERM);
    AWAIT(kill(spare, 0) != 0);
    assert_null(strstr(rig_log(), "spare"));
}

/* A stream gets its volume from the server as it is made, so an older spare would undo the user's change. */
static void check_replacement_on(enum server_kind kind)
{
#ifndef HAVE_PULSE
    skip();
#endif
    sound_server_start(kind);
    if (kind == PIPEWIRE)
        sound_server_choose_natively();
    start_sound(ON_DEVICE);
    pid_t spare = await_spare(0);
    const char *mute_first =
        "pactl list short sink-inputs | cut -f1 | head -1 | xargs -I ID pactl set-sink-input-mute ID 1";
    assert_string_equal(process_run("%s", mute_first).text, "");
    await_spare(spare);
}

TEST(spare_is_replaced_when_pulseaudio_mutes_the_stream)
{
    check_replacement_on(PULSEAUDIO);
}

TEST(spare_is_replaced_when_pipewire_mutes_the_stream)
{
    check_replacement_on(PIPEWIRE);
}

TEST(game_restores_again_if_the_next_daemon_is_not_like_the_last)
{
    start_sound(ON_NULL " --spare off --resampler linear");
    count_events(FOLEY_EVENT_CONNECTED);
    assert_int_equal(process_run("mkdir -p %s && echo 'rate = 44100' >%s", sandbox_path("foley"),
                                 sandbox_path("foley/foley.conf"))
                         .status,
                     0);
    kill(supervisor_main_pid(), SIGKILL);
    PLAY_UNTIL(count_events(FOLEY_EVENT_CONNECTED) == 1);
    assert_int_equal(library_model(rig.games[0])->context.daemon.rate, 44100);
    PLAY_UNTIL(is_heard_at(1));
    assert_int_equal(supervisor_starts(), 2);
}

RUN_TESTS(SUPERVISED(spare_takes_over_and_one_frame_of_the_game_restores_the_sound),
          SUPERVISED(spare_has_the_latest_settings_and_is_a_whole_daemon_afterwards),
          SUPERVISED(idle_daemon_has_no_spare_and_a_stopped_one_leaves_none),
          SUPERVISED(spare_is_replaced_when_pulseaudio_mutes_the_stream),
          SUPERVISED(spare_is_replaced_when_pipewire_mutes_the_stream),
          SUPERVISED(game_restores_again_if_the_next_daemon_is_not_like_the_last))
