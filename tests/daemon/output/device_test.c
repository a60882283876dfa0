/* The device output under a hung sound server. Each test stops a real server with SIGSTOP, at one of the
 * things that the daemon can be doing with it. */
#include "daemon/output/output.h"
#include "protocol/base/clock.h"
#include "tests/support/side_by_side.h"
#include "tests/support/sound_server.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#define TONE_S 0.3

/* The daemon needs under 3 s. This leaves room for a busy machine, and is still well short of the 30 s after
 * which libpulse gives up by itself. */
enum { PROMPT_S = 10 };

enum moment { PLAYING, LISTING, CLOSING, OPENING, STARTING };

static const char *const flags = ON_DEVICE " --rest 0.1";

struct fixture {
    pid_t server;
    const char *recording;
    foley *game;
    foley_clip clip;
    foley_voice voice;
};

static int64_t frames_recorded(const struct fixture *fixture)
{
    struct stat status = {0};
    stat(fixture->recording, &status);
    return status.st_size / (2 * (int64_t)sizeof(float));
}

/* The tone must last, since a stream that the hang has broken still plays what it had been given. */
static bool has_played_tone_since(const struct fixture *fixture, int64_t first_frame)
{
    foley_update(fixture->game);
    if ((double)(frames_recorded(fixture) - first_frame) < TONE_S * RATE)
        return false;
    struct samples output = sound_server_heard(fixture->recording, TONE_S);
    return fabs(samples_rms(output, LEFT) * M_SQRT2 - 0.5 * CENTRED) < 0.02 &&
           fabs(samples_pitch(output, LEFT) - 1000) < 50;
}

static void await_tone(const struct fixture *fixture)
{
    int64_t first_frame = frames_recorded(fixture);
    AWAIT(has_played_tone_since(fixture, first_frame));
}

static const char *problem_of(foley *game)
{
    foley_status status = FOLEY_STATUS_INIT;
    foley_update(game);
    foley_get_status(game, &status);
    return formatted("%s", status.connected ? status.problem : "");
}

/* The tone is not at its own pitch, so that it goes through OpenAL and not through the mixer's direct sum. */
static void start_tone(struct fixture *fixture)
{
    fixture->voice = foley_loop(fixture->game, WITH(sound_of(fixture->clip), s.pitch = 2));
    foley_update(fixture->game);
}

static void stop_tone(struct fixture *fixture)
{
    foley_stop(fixture->game, fixture->voice, 0);
    foley_update(fixture->game);
}

static void reconnect_wire(void)
{
    session_close(&rig.wire);
    assert_true(session_open(&rig.wire, NULL, "wire"));
    rig.wire.timeout_s = PROMPT_S;
}

static bool output_is(const char *state)
{
    return strcmp(text_at(rig_call("status", "{}"), "output.state"), state) == 0;
}

static struct fixture start_playing(enum server_kind kind, int process)
{
    struct fixture fixture = {.server = sound_server_start(kind).pids[process]};
    fixture.recording = sound_server_record("first");
    fixture.game = rig_start(flags);
    fixture.clip = tone(fixture.game, 500, 1, 0.5);
    start_tone(&fixture);
    await_tone(&fixture);
    return fixture;
}

static void hang(struct fixture *fixture, enum moment moment)
{
    reconnect_wire();
    if (moment == OPENING) {
        stop_tone(fixture);
        AWAIT(output_is("resting"));
    }
    if (moment == STARTING)
        rig_kill(SIGTERM);
    kill(fixture->server, SIGSTOP);
    if (moment == STARTING)
        rig_start(flags);
    if (moment == LISTING)
        rig_call("devices", "{}");
    if (moment == CLOSING) {
        stop_tone(fixture);
        AWAIT(rig_status("mixer.load") == 0);
    }
    if (moment == CLOSING || moment == OPENING)
        start_tone(fixture);
}

static void assert_device_is_blamed(const struct fixture *fixture, const char *name)
{
    AWAIT(strstr(problem_of(fixture->game), "sound device"));
    struct outcome check = process_run(FOLEYCTL " status --check >/dev/null");
    assert_int_equal(check.status, 1);
    assert_contains(check.text, formatted("sound device %s", name));
    assert_contains(check.text, "stopped or hung?");
    assert_null(strstr(check.text, "foleyd does not answer"));
    foley_voice shot = foley_play(fixture->game, PLAIN(steady(fixture->game, 0.001, 0.05)));
    assert_int_equal(foley_wait_voice(fixture->game, shot, PROMPT_S), FOLEY_OK);
}

static bool has_restored(const struct fixture *fixture)
{
    foley_update(fixture->game);
    return rig_status("voices.real") + rig_status("voices.virtual") == 1;
}

static double time_restart(const struct fixture *fixture)
{
    double start_s = monotonic_s();
    assert_int_equal(process_run(FOLEYCTL " restart").status, 0);
    reconnect_wire();
    AWAIT(has_restored(fixture));
    return monotonic_s() - start_s;
}

static double time_exit(void)
{
    double start_s = monotonic_s();
    assert_int_equal(rig_kill(SIGTERM), 0);
    return monotonic_s() - start_s;
}

static void check_hang(enum server_kind kind, int process, enum moment moment)
{
    struct fixture fixture = start_playing(kind, process);
    hang(&fixture, moment);
    assert_device_is_blamed(&fixture, moment == STARTING ? "" : "\"first\"");
    kill(fixture.server, SIGCONT);
    await_tone(&fixture);
    AWAIT(!*problem_of(fixture.game));

    hang(&fixture, moment);
    double restart_s = time_restart(&fixture);
    assert_device_is_blamed(&fixture, "");
    kill(fixture.server, SIGCONT);
    await_tone(&fixture);

    hang(&fixture, moment);
    double exit_s = time_exit();
    print_message("restarted in %.2f s, and exited in %.2f s\n", restart_s, exit_s);
    assert_between(restart_s, 0, PROMPT_S);
    assert_between(exit_s, 0, PROMPT_S);
}

#define HANG_TEST(name, kind, process, moment) \
    TEST(name)                                 \
    {                                          \
        check_hang(kind, process, moment);     \
    }

HANG_TEST(pulseaudio_hangs_in_play, PULSEAUDIO, 0, PLAYING)
HANG_TEST(pulseaudio_hangs_in_listing, PULSEAUDIO, 0, LISTING)
HANG_TEST(pulseaudio_hangs_in_closing, PULSEAUDIO, 0, CLOSING)
HANG_TEST(pulseaudio_hangs_in_opening, PULSEAUDIO, 0, OPENING)
HANG_TEST(pulseaudio_hangs_before_the_daemon_starts, PULSEAUDIO, 0, STARTING)
HANG_TEST(pipewire_hangs_in_play, PIPEWIRE, 0, PLAYING)
HANG_TEST(pipewire_hangs_in_listing, PIPEWIRE, 0, LISTING)
HANG_TEST(pipewire_hangs_in_closing, PIPEWIRE, 0, CLOSING)
HANG_TEST(pipewire_hangs_in_opening, PIPEWIRE, 0, OPENING)
HANG_TEST(pipewire_hangs_before_the_daemon_starts, PIPEWIRE, 0, STARTING)
HANG_TEST(pipewires_pulse_service_hangs_in_listing, PIPEWIRE, 2, LISTING)

/* Each daemon leaves connections in the server's backlog. Once that is full, OpenAL is turned away at once,
 * and takes another backend for the life of its process. */
TEST(sound_returns_after_many_restarts_under_a_hung_server)
{
    struct fixture fixture = start_playing(PULSEAUDIO, 0);
    hang(&fixture, PLAYING);
    for (int i = 0; i < 5; i++)
        time_restart(&fixture);
    assert_device_is_blamed(&fixture, "");
    kill(fixture.server, SIGCONT);
    await_tone(&fixture);
}

/* After 30 s libpulse gives up, and so OpenAL takes another backend, though pipewire-pulse is still there. */
TEST(sound_returns_after_a_hang_that_outlasts_libpulse)
{
    /* The tests above take a sanitizer through the same code without the long wait. */
    if (SANITIZED)
        skip();
    struct fixture fixture = start_playing(PIPEWIRE, 0);
    hang(&fixture, STARTING);
    double until_s = monotonic_s() + 30 + PROMPT_S;
    while (!strstr(rig_log(), "restarting") && monotonic_s() < until_s) {
        foley_update(fixture.game);
        usleep(100000);
    }
    kill(fixture.server, SIGCONT);
    await_tone(&fixture);
}

static void count_call(void *calls)
{
    ++*(atomic_int *)calls;
}

/* Returns how often the output called its owner after it had been closed. */
static int close_while_hung(pid_t server)
{
    static atomic_int calls;
    struct output_config config = {.kind = OUTPUT_DEVICE,
                                   .backend = BACKEND_OPENAL,
                                   .device = "",
                                   .rate = RATE,
                                   .channels = 2,
                                   .block_frames = BLOCK,
                                   .queue_blocks = MIN_QUEUE_BLOCKS,
                                   .wake = count_call,
                                   .changed = count_call,
                                   .owner = &calls};
    output_prepare_process(&config);
    struct output *output = output_open(&config, &(struct fault){0});
    for (struct output_status status = {0}; status.state != OUTPUT_PLAYING; await_pause())
        output_status(output, &status);
    kill(server, SIGSTOP);
    free(output_list_devices(output));
    output_close(output);
    calls = 0;
    kill(server, SIGCONT);
    while (process_run("grep -q foley-device /proc/%d/task/*/comm", (int)getpid()).status == 0)
        await_pause();
    return calls;
}

/* In a process of its own, since OpenAL's settings and a thread's abandonment both last for a process. */
TEST(abandoned_device_thread_leaves_its_owner_alone)
{
    pid_t server = sound_server_start(PULSEAUDIO).pids[0], child = fork();
    if (child == 0) {
        alarm(TIMEOUT_S);
        _exit(close_while_hung(server));
    }
    assert_int_equal(process_end(child, 0), 0);
}

RUN_TESTS_SIDE_BY_SIDE(RIGGED(sound_returns_after_a_hang_that_outlasts_libpulse),
                       RIGGED(sound_returns_after_many_restarts_under_a_hung_server),
                       RIGGED(pulseaudio_hangs_in_play), RIGGED(pulseaudio_hangs_in_listing),
                       RIGGED(pulseaudio_hangs_in_closing), RIGGED(pulseaudio_hangs_in_opening),
                       RIGGED(pulseaudio_hangs_before_the_daemon_starts), RIGGED(pipewire_hangs_in_play),
                       RIGGED(pipewire_hangs_in_listing), RIGGED(pipewire_hangs_in_closing),
                       RIGGED(pipewire_hangs_in_opening), RIGGED(pipewire_hangs_before_the_daemon_starts),
                       RIGGED(pipewires_pulse_service_hangs_in_listing),
                       RIGGED(abandoned_device_thread_leaves_its_owner_alone))
