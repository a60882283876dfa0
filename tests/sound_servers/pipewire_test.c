/* The PipeWire back end, tested by recording the monitors of a private PipeWire's sinks. */
#include "tests/support/fake_card.h"
#include "tests/support/side_by_side.h"
#include "tests/support/sound_server.h"

#include <signal.h>

#define LEVEL (0.5 * CENTRED)
#define NULL_SINK \
    "factory.name=support.null-audio-sink media.class=Audio/Sink object.linger=true audio.position=[FL FR]"

enum { SERVER, WIREPLUMBER, PULSE_SERVICE };

static struct sound_server start_pipewire(void)
{
#ifndef HAVE_PIPEWIRE
    skip();
#endif
    struct sound_server server = sound_server_start(PIPEWIRE);
    sound_server_choose_natively();
    return server;
}

static foley_voice start_tone(foley *game)
{
    foley_voice voice = foley_loop(game, PLAIN(tone(game, 1000, 1, 0.5)));
    foley_update(game);
    return voice;
}

static bool plays_tone(const char *recording)
{
    foley_update(rig.games[0]);
    struct samples output = sound_server_heard(recording, 0.05);
    return output.frames == RATE / 20 && fabs(samples_level(output, LEFT, 1000) - LEVEL) < 0.005;
}

static const char *output_text(const char *field)
{
    return text_at(rig_call("status", "{}"), formatted("output.%s", field));
}

static bool output_has(const char *field, const char *value)
{
    return strcmp(output_text(field), value) == 0;
}

static void run(const char *command)
{
    struct outcome outcome = process_run("%s", command);
    if (outcome.status != 0)
        fail_msg("%s: %s", command, outcome.text);
}

/* Returns the number by which the sink is removed. */
static long add_sink(const char *name, const char *properties, const char *flags)
{
    struct outcome added =
        process_run("pactl load-module module-null-sink sink_name=%s rate=48000 \"sink_properties='%s'\" %s",
                    name, properties, flags);
    assert_int_equal(added.status, 0);
    return strtol(added.text, NULL, 10);
}

static void make_default(const char *sink)
{
    AWAIT(
        process_run("pactl set-default-sink %s && pactl get-default-sink | grep -x %s", sink, sink).status ==
        0);
}

static bool has_stream(void)
{
    return strstr(process_run("pactl list sink-inputs").text, "Foley");
}

TEST(stream_is_named_for_desktop_mixers_and_status_has_pipewires_figures)
{
    start_pipewire();
    const char *recording = sound_server_record("first");
    start_tone(rig_start(ON_DEVICE));
    AWAIT(plays_tone(recording) && output_has("state", "playing"));
    assert_string_equal(output_text("backend"), "pipewire");
    const char *streams = process_run("pactl list sink-inputs").text;
    assert_contains(streams, "application.name = \"Foley\"");
    assert_contains(streams, "application.icon_name = \"applications-games\"");
    assert_non_null(strcasestr(streams, "media.role = \"game\""));
    assert_contains(process_run(FOLEYCTL " status").text, "pipewire");

    /* On a busy machine the queue comes and goes. */
    run("pw-metadata -n settings 0 clock.force-quantum 2048");
    json_t *status;
    AWAIT((status = rig_call("status", "{}"),
           number_at(status, "output.period") == 2048 &&
               fabs(number_at(status, "output.latency") - 0.0015 -
                    (2048 + BLOCK * number_at(status, "output.queue")) / RATE) < 0.0006));

    double xruns = rig_status("output.xruns");
    kill(rig.pid, SIGSTOP);
    const char *gap = sound_server_record("second");
    AWAIT(sound_server_heard(gap, 1).frames > RATE / 5);
    kill(rig.pid, SIGCONT);
    AWAIT(rig_status("output.xruns") > xruns);
    xruns = rig_status("output.xruns");
    assert_true(rig_status("underruns") >= xruns);
}

/* The recording lags a little behind the place that the game is told. */
static bool is_in_place(const char *recording, foley_voice voice)
{
    foley_voice_info info = FOLEY_VOICE_INFO_INIT;
    foley_update(rig.games[0]);
    foley_get_voice(rig.games[0], voice, &info);
    struct samples output = sound_server_heard(recording, 0.01);
    return output.frames && heard_position(output, -1) > 0 &&
           fabs(info.position - heard_position(output, -1)) < 0.2;
}

static void await_in_place(foley_voice voice)
{
    const char *recording = sound_server_record("first");
    AWAIT(is_in_place(recording, voice));
    AWAIT(output_has("state", "playing") && output_has("device", "first"));
}

TEST(sound_returns_in_place_after_pipewire_or_wireplumber_restarts)
{
    struct sound_server server = start_pipewire();
    foley *game = rig_start(ON_DEVICE);
    AWAIT(output_has("state", "playing"));
    foley_voice voice = foley_loop(game, PLAIN(ruler(game, 20)));
    await_in_place(voice);

    process_end(server.pids[WIREPLUMBER], SIGKILL);
    AWAIT(strstr(output_text("problem"), "WirePlumber"));
    /* A real card's sink belongs to WirePlumber, so it goes and comes back with it. */
    run("pactl unload-module $(pactl list short modules | awk '/sink_name=first / { print $1 }')");
    server.pids[WIREPLUMBER] = sound_server_start_wireplumber();
    add_sink("first", "device.description=first", "");
    /* WirePlumber can overlook a sink that appears while it starts, until the choice of default changes. */
    AWAIT(process_run("pactl set-default-sink second; pactl set-default-sink first; sleep 0.1; "
                      "pactl get-default-sink | grep -x first")
              .status == 0);
    await_in_place(voice);

    sound_server_kill(&server);
    AWAIT(strstr(output_text("problem"), "is PipeWire running?"));
    assert_int_equal(process_run(FOLEYCTL " status --check").status, 1);
    assert_int_equal(foley_wait_voice(game, foley_play(game, PLAIN(steady(game, 0.1, 0.5))), TIMEOUT_S),
                     FOLEY_OK);
    start_pipewire();
    await_in_place(voice);
    assert_string_equal(output_text("backend"), "pipewire");
}

TEST(default_is_followed_and_a_chosen_device_is_kept_and_returned_to)
{
    start_pipewire();
    long headset = add_sink("usb", "device.description=Headset", "");
    start_tone(rig_start(ON_DEVICE));
    AWAIT(output_has("device", "first"));
    make_default("usb");
    AWAIT(output_has("device", "Headset"));
    /* PipeWire does not pass on a change of default that comes while another client, such as pactl, connects.
     */
    AWAIT(strstr(process_run(FOLEYCTL " devices").text, "* 1  Headset") ||
          (make_default("first"), make_default("usb"), false));

    rig_call("output", "{'device': 'Headset'}");
    AWAIT(strstr(process_run("pactl list sink-inputs").text, "target.object") &&
          strstr(process_run("pw-link -l").text, "foley"));
    make_default("second");
    const char *second = sound_server_record("second"), *usb = sound_server_record("usb");
    AWAIT(plays_tone(usb) && sound_server_heard(usb, 1).frames > RATE / 4);
    assert_true(samples_peak(sound_server_heard(second, 60)) == 0);

    run(formatted("pactl unload-module %ld", headset));
    AWAIT(plays_tone(second) && output_has("device", "second"));
    assert_contains(output_text("problem"), "Headset");
    add_sink("usb", "device.description=Headset", "");
    usb = sound_server_record("usb");
    AWAIT(plays_tone(usb) && !plays_tone(second) && output_has("problem", ""));
    assert_string_equal(output_text("device"), "Headset");
}

static const char *sorted_names(void)
{
    return process_run(FOLEYCTL " devices | cut -c 6- | sort").text;
}

TEST(device_that_was_chosen_through_openal_is_the_same_one)
{
    start_pipewire();
    add_sink("one", "device.description=\\\"Twin speakers\\\"", "");
    add_sink("other", "device.description=\\\"Twin speakers\\\"", "");
    const char *recording = sound_server_record("other");
    start_tone(rig_start(ON_DEVICE " --backend openal"));
    AWAIT(process_run(FOLEYCTL " device 'Twin speakers #2'").status == 0);
    AWAIT(plays_tone(recording));
    assert_string_equal(output_text("backend"), "openal");
    const char *names;
    AWAIT(strstr(names = sorted_names(), "Twin"));
    assert_int_equal(rig_kill(SIGTERM), 0);
    AWAIT(!plays_tone(recording));

    rig_start(ON_DEVICE " --backend pipewire");
    AWAIT(plays_tone(recording) && output_has("device", "Twin speakers #2"));
    AWAIT(strcmp(sorted_names(), names) == 0);
    rig_call("output", "{'device': 'one'}");
    AWAIT(output_has("device", "Twin speakers") && !plays_tone(recording));
}

/* A frame that is lost or repeated would show as a step. A busy machine causes those too, so this waits for a
 * stretch of several cycles that has none. */
static void await_clean_tone(int period)
{
    AWAIT(fabs(rig_status("output.period") - period) <= 1);
    const char *recording = sound_server_record("first");
    double long_s = fmax(0.03, 3.0 * period / RATE);
    struct samples output;
    AWAIT((output = sound_server_heard(recording, long_s),
           output.frames >= (int64_t)(long_s * RATE) &&
               fabs(samples_rms(output, LEFT) * M_SQRT2 - LEVEL) < 0.01 &&
               fabs(samples_pitch(output, LEFT) - 1000) < 10 &&
               samples_largest_step(output) < 1.05 * LEVEL * 2 * M_PI * 1000 / RATE));
}

TEST(tone_is_whole_at_any_quantum_and_rate)
{
    start_pipewire();
    start_tone(rig_start(ON_DEVICE));
    await_clean_tone(BLOCK);
    const int quanta[] = {64, 8192, 512};
    for (size_t i = 0; i < sizeof quanta / sizeof *quanta; i++) {
        run(formatted("pw-metadata -n settings 0 clock.force-quantum %d", quanta[i]));
        await_clean_tone(quanta[i]);
    }
    /* A cycle now takes no whole number of blocks, and not always the same number of frames. */
    run("pw-metadata -n settings 0 clock.force-rate 44100");
    await_clean_tone(512 * RATE / 44100);
}

static bool hears_headphones(bool headphones, int channels)
{
    json_t *status = rig_call("status", "{}");
    return flag_at(status, "hrtf.headphones") == headphones && flag_at(status, "hrtf.active") == headphones &&
           number_at(status, "output.device_channels") == channels;
}

static void start_positioned_tone(void)
{
    foley *game = rig_start(ON_DEVICE);
    foley_loop(game, AT(tone(game, 1000, 1, 0.5), 1, 0, 0));
    foley_update(game);
}

/* pipewire-pulse 1.4 crashes on a card that has no profiles, so this test ends it, and its sinks with it. */
TEST(headphone_socket_is_followed_while_playing)
{
    process_end(start_pipewire().pids[PULSE_SERVICE], SIGKILL);
    pid_t card = fake_card_start();
    const char *id;
    AWAIT(*(
        id = process_run("pw-cli ls Device | sed -n 's/^\\s*id \\([0-9]*\\),.*/\\1/p' | tr -d '\\n'").text));
    run(formatted("pw-cli create-node adapter '{ " NULL_SINK " node.name=laptop device.id=%s "
                  "card.profile.device=" FAKE_CARD_OUTPUT " }'",
                  id));
    start_positioned_tone();
    AWAIT(output_has("state", "playing") && hears_headphones(false, 2));
    kill(card, SIGUSR1);
    AWAIT(hears_headphones(true, 2));
    kill(card, SIGUSR1);
    AWAIT(hears_headphones(false, 2));
    process_end(card, SIGKILL);
}

TEST(headset_and_its_layout_are_followed_into_a_call)
{
    start_pipewire();
    add_sink("music", "device.form-factor=headset", "");
    add_sink("call", "device.form-factor=headset", "channels=1 channel_map=mono");
    start_positioned_tone();
    AWAIT(output_has("state", "playing") && hears_headphones(false, 2));
    make_default("music");
    AWAIT(hears_headphones(true, 2));
    make_default("call");
    AWAIT(hears_headphones(false, 1));
    const char *recording = sound_server_record("call");
    AWAIT(samples_level(sound_server_heard(recording, 0.05), LEFT, 1000) > 0.1);
}

static bool is_resting(void)
{
    return output_has("state", "resting") && !has_stream();
}

/* A busy machine may lose a cycle, or take too long to start the stream, so this is tried until it holds. */
static bool wakes_with_whole_sound(foley *game, foley_clip clip)
{
    const char *recording = sound_server_record("first");
    foley_wait_voice(game, foley_play(game, PLAIN(clip)), TIMEOUT_S);
    AWAIT(is_resting() && samples_peak(sound_server_heard(recording, 0.01)) == 0);
    struct samples output = sound_server_heard(recording, 60);
    int64_t onset = samples_onset(output, 1e-5);
    return onset >= 0 && heard_position(output, onset) < 0.002 &&
           samples_last(output, 1e-5) - onset > 0.045 * RATE;
}

TEST(rest_removes_the_stream_and_the_sound_that_ends_it_is_whole)
{
    start_pipewire();
    foley *game = rig_start(ON_DEVICE " --rest 0.2 --block 1024");
    AWAIT(is_resting());
    assert_string_equal(output_text("device"), "first");
    AWAIT(process_run(FOLEYCTL " status --check").status == 0);
    foley_clip clip = ruler(game, 0.05);
    AWAIT(wakes_with_whole_sound(game, clip));
}

TEST(pipewire_that_hangs_blocks_neither_clients_nor_the_exit)
{
    struct sound_server server = start_pipewire();
    const char *recording = sound_server_record("first");
    foley *game = rig_start(ON_DEVICE " --backend pipewire");
    start_tone(game);
    AWAIT(plays_tone(recording));
    kill(server.pids[SERVER], SIGSTOP);
    AWAIT(strstr(output_text("problem"), "stopped or hung?"));
    assert_int_equal(process_run(FOLEYCTL " status --check").status, 1);
    assert_int_equal(foley_wait_voice(game, foley_play(game, PLAIN(steady(game, 0.1, 0.05))), 10), FOLEY_OK);
    assert_int_equal(rig_kill(SIGTERM), 0);

    rig_start(ON_DEVICE " --backend pipewire");
    AWAIT(strstr(output_text("problem"), "stopped or hung?"));
    kill(server.pids[SERVER], SIGCONT);
    recording = sound_server_record("first");
    AWAIT(plays_tone(recording) && output_has("problem", ""));

    kill(server.pids[SERVER], SIGSTOP);
    AWAIT(output_has("state", "absent"));
    kill(server.pids[SERVER], SIGCONT);
    recording = sound_server_record("first");
    AWAIT(plays_tone(recording) && output_has("state", "playing"));
}

TEST(auto_leaves_the_sound_with_pulseaudio_until_pipewire_serves_it)
{
    struct sound_server pipewire = start_pipewire();
    process_end(pipewire.pids[PULSE_SERVICE], SIGTERM);
    pipewire.count--;
    run("pw-cli create-node adapter '{ " NULL_SINK " node.name=hdmi }'");
    struct sound_server pulseaudio = sound_server_start(PULSEAUDIO);
    sound_server_choose_natively();
    const char *recording = sound_server_record("first");
    start_tone(rig_start(ON_DEVICE));
    AWAIT(plays_tone(recording));
    assert_string_equal(output_text("backend"), "openal");

    sound_server_kill(&pulseaudio);
    AWAIT(output_has("state", "absent"));
    sound_server_kill(&pipewire);
    assert_string_equal(output_text("backend"), "openal");
    start_pipewire();
    recording = sound_server_record("first");
    AWAIT(output_has("backend", "pipewire") && plays_tone(recording));
    AWAIT(strcmp(process_run("pactl list short sink-inputs | wc -l").text, "1\n") == 0);
}

TEST(auto_finds_a_pipewire_that_starts_later_and_obeys_the_environment)
{
    sound_server_choose_natively();
    start_tone(rig_start(ON_DEVICE));
    AWAIT(output_has("state", "absent"));
    start_pipewire();
    const char *recording = sound_server_record("first");
    /* OpenAL's back end may have the daemon restart when it sees pipewire-pulse. */
    AWAIT(plays_tone(recording) && strstr(process_run(FOLEYCTL " status").text, "pipewire"));
    assert_int_equal(rig_kill(SIGTERM), 0);

    setenv("ALSOFT_DRIVERS", "pulse", 1);
    rig_start(ON_DEVICE);
    assert_string_equal(output_text("backend"), "openal");
    assert_int_equal(rig_kill(SIGTERM), 0);
    unsetenv("ALSOFT_DRIVERS");
    setenv("PULSE_SERVER", formatted("unix:%s", sandbox_path("elsewhere")), 1);
    rig_start(ON_DEVICE);
    assert_string_equal(output_text("backend"), "openal");
}

RUN_TESTS_SIDE_BY_SIDE(RIGGED(sound_returns_in_place_after_pipewire_or_wireplumber_restarts),
                       RIGGED(pipewire_that_hangs_blocks_neither_clients_nor_the_exit),
                       RIGGED(tone_is_whole_at_any_quantum_and_rate),
                       RIGGED(auto_leaves_the_sound_with_pulseaudio_until_pipewire_serves_it),
                       RIGGED(default_is_followed_and_a_chosen_device_is_kept_and_returned_to),
                       RIGGED(device_that_was_chosen_through_openal_is_the_same_one),
                       RIGGED(headphone_socket_is_followed_while_playing),
                       RIGGED(headset_and_its_layout_are_followed_into_a_call),
                       RIGGED(rest_removes_the_stream_and_the_sound_that_ends_it_is_whole),
                       RIGGED(auto_finds_a_pipewire_that_starts_later_and_obeys_the_environment),
                       RIGGED(stream_is_named_for_desktop_mixers_and_status_has_pipewires_figures))
