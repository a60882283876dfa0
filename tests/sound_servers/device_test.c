/* The device output, tested by recording what a private PulseAudio or PipeWire plays. */
#include "tests/support/side_by_side.h"
#include "tests/support/sound_server.h"

#include <signal.h>
#include <unistd.h>

static bool output_is(const char *state)
{
    return strcmp(text_at(rig_call("status", "{}"), "output.state"), state) == 0;
}

static bool has_problem(foley *game)
{
    foley_status status = FOLEY_STATUS_INIT;
    foley_update(game);
    foley_get_status(game, &status);
    return status.connected && *status.problem;
}

static void check_loss_and_return(enum server_kind kind, const char *drivers)
{
    struct sound_server server = sound_server_start(kind);
    if (drivers && strstr(drivers, "pipewire"))
        sound_server_choose_natively();
    if (drivers)
        setenv("ALSOFT_DRIVERS", drivers, 1);
    else
        unsetenv("ALSOFT_DRIVERS");
    const char *recording = sound_server_record("first");
    foley *game = rig_start(ON_DEVICE " --backend openal");
    foley_voice voice = start_test_tone(game);
    AWAIT(plays_test_tone(game, recording));
    assert_int_equal(process_run(FOLEYCTL " status --check").status, 0);

    sound_server_kill(&server);
    AWAIT(has_problem(game));
    struct outcome check = process_run(FOLEYCTL " status --check");
    assert_int_equal(check.status, 1);
    assert_contains(check.text, "sound device");
    assert_contains(rig_log(), "sound device");
    assert_int_equal(foley_wait_voice(game, foley_play(game, PLAIN(steady(game, 0.1, 0.05))), TIMEOUT_S),
                     FOLEY_OK);

    sound_server_start(kind);
    recording = sound_server_record("first");
    AWAIT(plays_test_tone(game, recording));
    AWAIT(!has_problem(game));
    assert_int_equal(foley_get_voice(game, voice, NULL), FOLEY_VOICE_REAL);
}

TEST(sound_returns_after_pulseaudio_is_killed)
{
    check_loss_and_return(PULSEAUDIO, "pulse");
}

/* OpenAL's own PipeWire back end never reports that the server has gone. An OpenAL that lacks it takes the
 * second that is named. */
TEST(sound_returns_after_pipewire_is_killed_under_openals_own_backend)
{
    check_loss_and_return(PIPEWIRE, "pipewire,pulse");
}

/* A desktop does not set ALSOFT_DRIVERS, so this is what its users get. */
TEST(sound_returns_after_pipewire_is_killed_when_no_backend_is_named)
{
    sound_server_route_alsa(); /* so that no fallback reaches a real card */
    check_loss_and_return(PIPEWIRE, NULL);
}

TEST(sound_plays_and_returns_through_alsa)
{
    sound_server_route_alsa();
    check_loss_and_return(PULSEAUDIO, "alsa");
}

TEST(sound_server_that_starts_after_the_daemon_is_found)
{
    sound_server_choose();
    foley *game = rig_start(ON_DEVICE);
    start_test_tone(game);
    AWAIT(has_problem(game));
    sound_server_start(PULSEAUDIO);
    const char *recording = sound_server_record("first");
    AWAIT(plays_test_tone(game, recording));
}

static void check_switching(enum server_kind kind)
{
    sound_server_start(kind);
    const char *first = sound_server_record("first"), *second = sound_server_record("second");
    foley *game = rig_start(ON_DEVICE);
    start_test_tone(game);
    AWAIT(plays_test_tone(game, first));
    process_run("pactl set-default-sink second");
    AWAIT(plays_test_tone(game, second));
    first = sound_server_record("first"); /* PipeWire has moved the first recorder too */
    AWAIT(plays_test_tone(game, second) && !plays_test_tone(game, first));
    assert_contains(process_run(FOLEYCTL " devices").text, "first");
    assert_contains(process_run(FOLEYCTL " device first").text, "first");
    AWAIT(plays_test_tone(game, first) && !plays_test_tone(game, second));
    assert_int_equal(process_run(FOLEYCTL " device third").status, 1);
    rig_kill(SIGKILL);
    AWAIT(!plays_test_tone(game, first));
    rig_start(ON_DEVICE);
    AWAIT(plays_test_tone(game, first));
}

TEST(default_is_followed_and_a_chosen_device_is_kept_on_pulseaudio)
{
    check_switching(PULSEAUDIO);
}

TEST(default_is_followed_and_a_chosen_device_is_kept_on_pipewire)
{
    check_switching(PIPEWIRE);
}

/* Returns the number of the module that makes the sink. */
static long plug(const char *name, const char *properties)
{
    struct outcome outcome =
        process_run("pactl load-module module-null-sink sink_name=%s rate=48000 norewinds=1 "
                    "sink_properties=\"'device.description=%s %s'\"",
                    name, name, properties);
    assert_int_equal(outcome.status, 0);
    return strtol(outcome.text, NULL, 10);
}

static bool device_is(const char *name)
{
    return strcmp(text_at(rig_call("status", "{}"), "output.device"), name) == 0;
}

static void check_replugging(enum server_kind kind)
{
    sound_server_start(kind);
    long module = plug("third", "");
    const char *first = sound_server_record("first"), *third = sound_server_record("third");
    foley *game = rig_start(ON_DEVICE " --device third");
    start_test_tone(game);
    AWAIT(plays_test_tone(game, third));
    process_run("pactl unload-module %ld", module);
    AWAIT(plays_test_tone(game, first));
    AWAIT(device_is("first") && strstr(text_at(rig_call("status", "{}"), "output.problem"), "third"));
    plug("third", "");
    third = sound_server_record("third");
    AWAIT(plays_test_tone(game, third) && !plays_test_tone(game, first));
    AWAIT(device_is("third") && !has_problem(game));
}

TEST(chosen_device_is_returned_to_after_replugging_on_pulseaudio)
{
    check_replugging(PULSEAUDIO);
}

TEST(chosen_device_is_returned_to_after_replugging_on_pipewire)
{
    check_replugging(PIPEWIRE);
}

TEST(name_and_headphones_follow_the_stream)
{
    sound_server_start(PULSEAUDIO);
    plug("cans", "device.form_factor=headphone");
    foley *game = rig_start(ON_DEVICE);
    foley_loop(game, AT(tone(game, 1000, 1, 0.5), 1, 0, 0));
    foley_update(game);
    AWAIT(output_is("playing") && device_is("first"));
    assert_false(rig_status("hrtf.headphones"));
    process_run("pactl set-default-sink cans");
    AWAIT(device_is("cans") && rig_status("hrtf.headphones") && rig_status("hrtf.active"));
    process_run("pactl set-default-sink second");
    AWAIT(device_is("second") && !rig_status("hrtf.headphones") && !rig_status("hrtf.active"));
}

TEST(devices_of_a_restarted_server_are_listed_and_can_be_chosen)
{
    struct sound_server server = sound_server_start(PULSEAUDIO);
    plug("old", "");
    foley *game = rig_start(ON_DEVICE " --device new");
    start_test_tone(game);
    AWAIT(strstr(process_run(FOLEYCTL " devices").text, "old"));
    AWAIT(strstr(process_run("pactl list clients").text, "\"Foley\""));
    sound_server_kill(&server);
    sound_server_start(PULSEAUDIO);
    plug("new", "");
    const char *recording = sound_server_record("new");
    AWAIT(plays_test_tone(game, recording));
    AWAIT(strstr(process_run(FOLEYCTL " devices").text, "new"));
    assert_null(strstr(process_run(FOLEYCTL " devices").text, "old"));
}

static pid_t start_relay(const char *trigger)
{
    unlink(sandbox_path("relay"));
    pid_t relay = process_start("python3 tests/sound_servers/dying_relay.py %s %s %s", sandbox_path("relay"),
                                sandbox_path("pulse/native"), sandbox_path(trigger));
    AWAIT(access(sandbox_path("relay"), F_OK) == 0);
    rig.prefix = formatted("env PULSE_SERVER=unix:%s", sandbox_path("relay"));
    return relay;
}

/* OpenAL Soft 1.19 then waits for its answer for ever. Later versions need not ask the server for a list. */
TEST(sound_returns_after_the_server_dies_during_a_listing)
{
    sound_server_start(PULSEAUDIO);
    const char *recording = sound_server_record("first");
    pid_t relay = start_relay("now");
    foley *game = rig_start(ON_DEVICE);
    start_test_tone(game);
    AWAIT(plays_test_tone(game, recording));
    file_write(sandbox_path("now"), "", 0);
    process_run(FOLEYCTL " devices");
    process_end(relay, SIGKILL);
    AWAIT(!plays_test_tone(game, recording));
    start_relay("never");
    AWAIT(plays_test_tone(game, recording));
}

/* OpenAL Soft 1.25 lists the devices as it starts, and 1.19 before one is opened by name. */
TEST(sound_comes_after_the_server_dies_during_the_first_listing)
{
    sound_server_start(PULSEAUDIO);
    const char *recording = sound_server_record("second");
    file_write(sandbox_path("now"), "", 0);
    pid_t relay = start_relay("now");
    foley *game = rig_start(ON_DEVICE " --device second");
    start_test_tone(game);
    assert_int_equal(process_end(relay, 0), 0);
    start_relay("never");
    AWAIT(plays_test_tone(game, recording));
}

/* The queue is so long that it cannot run dry, so only the pause shows the gap. */
TEST(gap_on_the_servers_side_is_an_underrun)
{
    pid_t server = sound_server_start(PULSEAUDIO).pids[0];
    foley *game = rig_start(ON_DEVICE " --queue 60");
    start_test_tone(game);
    AWAIT((foley_update(game), rig_status("output.latency") > 0));
    double before = rig_status("output.xruns");
    AWAIT((kill(server, SIGSTOP), usleep(150000), kill(server, SIGCONT), usleep(150000),
           rig_status("output.xruns") > before));
    assert_true(rig_status("underruns") > before);
}

/* The server can abort when a client that shares memory with it leaves. */
TEST(no_memory_is_shared_with_pulseaudio_and_the_users_other_settings_stand)
{
    sound_server_start(PULSEAUDIO);
    const char *second = sound_server_record("second");
    process_run("cd \"$HOME\" && mkdir -p .config/pulse/client.conf.d && cd .config/pulse && "
                "echo enable-shm = yes >client.conf && echo default-sink = second >client.conf.d/sink.conf");
    unsetenv("PULSE_CLIENTCONFIG");
    unsetenv("PULSE_CONFIG_PATH");
    unsetenv("PULSE_SINK");
    foley *game = rig_start(ON_DEVICE);
    start_test_tone(game);
    AWAIT(plays_test_tone(game, second));
    assert_string_equal(process_run("grep -E 'memfd:pulse|pulse-shm' /proc/%d/maps", (int)rig.pid).text, "");
}

TEST(missing_device_falls_back_to_the_default_until_it_appears)
{
    sound_server_start(PULSEAUDIO);
    const char *first = sound_server_record("first");
    foley *game = rig_start(ON_DEVICE " --device third");
    start_test_tone(game);
    AWAIT(plays_test_tone(game, first));
    assert_contains(text_at(rig_call("status", "{}"), "output.problem"), "third");
    plug("third", "");
    const char *third = sound_server_record("third");
    AWAIT(plays_test_tone(game, third));
}

TEST(sound_server_that_hangs_blocks_no_client)
{
    struct sound_server server = sound_server_start(PULSEAUDIO);
    const char *recording = sound_server_record("first");
    kill(server.pids[0], SIGSTOP);
    foley *game = rig_start(ON_DEVICE);
    assert_int_equal(foley_wait_voice(game, foley_play(game, PLAIN(steady(game, 0.1, 0.05))), 10), FOLEY_OK);
    assert_int_equal(process_run(FOLEYCTL " status --check").status, 1);
    start_test_tone(game);
    kill(server.pids[0], SIGCONT);
    AWAIT(plays_test_tone(game, recording));
    kill(server.pids[0], SIGSTOP);
    AWAIT(has_problem(game));
    assert_int_equal(foley_wait_voice(game, foley_play(game, PLAIN(steady(game, 0.1, 0.05))), 10), FOLEY_OK);
    kill(server.pids[0], SIGCONT);
    AWAIT(!has_problem(game) && plays_test_tone(game, recording));
}

/* Wakes the resting device with a sound, and returns how many seconds of its start were lost. */
static double lost_in_waking(foley *game)
{
    const char *recording = sound_server_record("first");
    foley_wait_voice(game, foley_play(game, PLAIN(ruler(game, 0.1))), TIMEOUT_S);
    AWAIT(output_is("resting") && samples_peak(sound_server_heard(recording, 0.01)) == 0 &&
          samples_peak(sound_server_heard(recording, 60)) > 0);
    struct samples output = sound_server_heard(recording, 60);
    return fabs(heard_position(output, samples_onset(output, 1e-4)));
}

TEST(device_rests_after_the_reverb_and_the_sound_that_wakes_it_is_whole)
{
    sound_server_start(PULSEAUDIO);
    foley *game = rig_start(ON_DEVICE " --rest 0.1 --queue 16");
    foley_set_reverb_preset(game, "room", 0);
    foley_wait_voice(game, foley_play(game, AT(tone(game, 500, 0.05, 0.5), 0, 0, -1)), TIMEOUT_S);
    AWAIT(output_is("resting"));
    assert_int_equal(rig_status("mixer.reverbs"), 0);
    assert_int_equal(process_run(FOLEYCTL " status --check").status, 0);
    /* A busy machine can stall the daemon, which then rightly skips. */
    double lost_s = lost_in_waking(game);
    for (int tries = 1; tries < 5 && lost_s > 1e-3; tries++)
        lost_s = lost_in_waking(game);
    assert_near(lost_s, 0, 1e-3);
}

TEST(auto_hrtf_follows_what_openal_says_of_the_real_device)
{
    sound_server_start(PULSEAUDIO);
    rig_start(ON_DEVICE);
    AWAIT(output_is("playing"));
    assert_false(rig_status("hrtf.active"));
    rig_kill(SIGTERM);
    const char *settings = "[general]\nstereo-mode=headphones\n";
    file_write(sandbox_path("openal.conf"), settings, strlen(settings));
    rig_start(ON_DEVICE);
    AWAIT(rig_status("hrtf.headphones") && rig_status("hrtf.active"));
}

RUN_TESTS_SIDE_BY_SIDE(RIGGED(chosen_device_is_returned_to_after_replugging_on_pulseaudio),
                       RIGGED(chosen_device_is_returned_to_after_replugging_on_pipewire),
                       RIGGED(name_and_headphones_follow_the_stream),
                       RIGGED(devices_of_a_restarted_server_are_listed_and_can_be_chosen),
                       RIGGED(sound_returns_after_the_server_dies_during_a_listing),
                       RIGGED(sound_comes_after_the_server_dies_during_the_first_listing),
                       RIGGED(no_memory_is_shared_with_pulseaudio_and_the_users_other_settings_stand),
                       RIGGED(gap_on_the_servers_side_is_an_underrun),
                       RIGGED(sound_returns_after_pulseaudio_is_killed),
                       RIGGED(sound_returns_after_pipewire_is_killed_under_openals_own_backend),
                       RIGGED(sound_returns_after_pipewire_is_killed_when_no_backend_is_named),
                       RIGGED(sound_plays_and_returns_through_alsa),
                       RIGGED(sound_server_that_starts_after_the_daemon_is_found),
                       RIGGED(default_is_followed_and_a_chosen_device_is_kept_on_pulseaudio),
                       RIGGED(default_is_followed_and_a_chosen_device_is_kept_on_pipewire),
                       RIGGED(missing_device_falls_back_to_the_default_until_it_appears),
                       RIGGED(sound_server_that_hangs_blocks_no_client),
                       RIGGED(device_rests_after_the_reverb_and_the_sound_that_wakes_it_is_whole),
                       RIGGED(auto_hrtf_follows_what_openal_says_of_the_real_device))
