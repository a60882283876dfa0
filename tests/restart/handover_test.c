/* `foleyctl restart` hands the sound over to a new daemon. The game does nothing about it, and hears nothing.
 */
#include "protocol/base/clock.h"
#include "tests/support/library_view.h"
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define MINUS_80_DB 1e-4

enum { FED_FRAMES = 2 * RATE };

/* The state of the game that `play_scene` plays. */
static struct scene {
    foley *game;
    foley_voice music, fed, faded, stopped, stream;
    foley_clip shot;
    size_t pushed;
    int ends, beats, disconnections;
    uint64_t order; /* a hash of the beats' numbers, in the order in which they came */
} scene;

static void take_events(void)
{
    for (foley_event event = FOLEY_EVENT_INIT; foley_poll_event(scene.game, &event);) {
        assert_int_not_equal(event.type, FOLEY_EVENT_ERROR);
        scene.ends += event.type == FOLEY_EVENT_ENDED;
        scene.disconnections += event.type == FOLEY_EVENT_DISCONNECTED;
        scene.beats += event.type == FOLEY_EVENT_BEAT;
        if (event.type == FOLEY_EVENT_BEAT)
            scene.order = scene.order * 31 + (uint64_t)(event.bar * 4 + event.beat);
    }
}

/* Runs `foleyctl restart`, and calls `each_frame` until that has returned. */
static void restart(void (*each_frame)(void))
{
    pid_t pid = process_start("%s restart >>%s 2>&1", FOLEYCTL, sandbox_path("log"));
    siginfo_t ended = {0};
    AWAIT((each_frame(), waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT), ended.si_pid));
    if (process_end(pid, 0) != 0)
        fail_msg("%s", rig_log());
}

static void update(void)
{
    foley_update(scene.game);
}

static void feed(void)
{
    static float samples[FED_FRAMES];
    for (int i = 0; samples[1] == 0 && i < FED_FRAMES; i++)
        samples[FED_FRAMES - 1 - i] = (float)(0.05 * sin(0.11 * i));
    scene.pushed += foley_stream_push(scene.game, scene.fed, samples + scene.pushed,
                                      FED_FRAMES - scene.pushed, FOLEY_F32);
}

static void begin_plain_scene(foley *game)
{
    soundfile_save(&(struct soundfile){.rate = RATE, .frames = 2 * RATE}, sandbox_path("a.wav"));
    rig_call("trim", "{'client': 'game', 'channel': 1, 'gain': 0.5}");
    foley_duck(game, 1, 2, 0.3f, 0.2f, 0.4f);
    scene.shot = tone(game, 911, 0.25, 0.05);
    scene.music = foley_loop(game, WITH(sound_of(tone(game, 331, 0.37, 0.1)), s.channel = 1, s.tempo = 700));
    scene.stream =
        foley_stream_file(game, WITH(sound_of((foley_clip){0}), s.gain = 0.1f), sandbox_path("a.wav"));
    scene.fed = foley_stream_pcm(game, NULL, RATE, 1, 0.5);
    scene.faded = foley_loop(game, WITH(sound_of(tone(game, 1201, 0.1, 0.05)), s.fade = 0.4));
    scene.stopped = foley_loop(game, WITH(sound_of(tone(game, 1733, 0.1, 0.05)), s.pan = -0.5f));
    foley_voice queue = foley_queue(game, PLAIN(scene.shot));
    for (int i = 0; i < 3; i++)
        foley_enqueue(game, queue, tone(game, 2000 + 100 * i, 0.17, 0.05));
    foley_voice first = foley_play(game, WITH(sound_of(scene.shot), s.at = 0.301, s.channel = 2));
    foley_play(game, WITH(sound_of(scene.shot), s.after = first, s.when_virtual = FOLEY_VIRTUAL_END));
    foley_schedule_fade(game, scene.faded, FOLEY_PROPERTY_PAN, 1, 0.3, foley_at_time(0.5));
    foley_schedule_stop(game, scene.stream, 0.3, foley_at_time(0.7));
}

static void act_in_plain_scene(int act)
{
    foley *game = scene.game;
    feed();
    foley_play(game, PLAIN(scene.shot));
    if (act == 1)
        foley_stop(game, scene.stopped, 0);
    else if (act == 2)
        foley_set_gain(game, scene.faded, 0.2f, 0.5);
    else if (act == 3)
        foley_play(game, WITH(sound_of(scene.shot), s.sync = scene.music, s.quantize = FOLEY_ON_BAR));
    else if (act == 4)
        foley_crossfade(game, scene.faded, foley_loop(game, PLAIN(scene.shot)), 0.4);
}

/* Plays a scene on a daemon of its own, and returns all its sound. `between` comes before each act. */
static struct samples play_scene(void (*begin)(foley *game), void (*act)(int act), int acts,
                                 void (*between)(void))
{
    scene = (struct scene){.game = rig_start("--state none")};
    begin(scene.game);
    for (int i = 0; i < acts; i++) {
        act(i);
        rig_render(0.151);
        between();
        take_events();
    }
    rig_render(0.3);
    take_events();
    struct samples output = rig_output(0);
    rig_close_game(scene.game);
    assert_int_equal(rig_kill(SIGTERM), 0);
    return output;
}

static void hand_over(void)
{
    restart(update);
}

static void assert_alike(struct samples one, struct samples other, double ratio)
{
    assert_int_equal(one.frames, other.frames);
    double most = ratio * samples_peak(one);
    assert_true(most > 0);
    for (int64_t i = 0; i < one.frames * one.channels; i++)
        if (fabs((double)(one.values[i] - other.values[i])) > most)
            fail_msg("at %.4f s, %g is not %g; the largest difference is %.1f dB",
                     (double)i / one.channels / RATE, (double)other.values[i], (double)one.values[i],
                     decibels(samples_difference(one, other) / samples_peak(one)));
}

TEST(plain_sound_and_its_events_are_as_without_the_restarts)
{
    struct samples undisturbed = play_scene(begin_plain_scene, act_in_plain_scene, 7, update);
    struct scene expected = scene;
    assert_alike(undisturbed, play_scene(begin_plain_scene, act_in_plain_scene, 7, hand_over), MINUS_80_DB);
    assert_true(expected.beats > 10 && expected.ends > 10);
    assert_int_equal(scene.beats, expected.beats);
    assert_int_equal(scene.order, expected.order);
    assert_int_equal(scene.ends, expected.ends);
    assert_int_equal(scene.disconnections, 0);
}

static void begin_scene_with_effects(foley *game)
{
    foley_effect echo = FOLEY_EFFECT_INIT;
    echo.type = FOLEY_EFFECT_ECHO;
    foley_set_effect(game, 1, &echo, 0);
    foley_set_channel_effect(game, 1, 1, 1, 1, 0);
    foley_area area = {sizeof area, {0, 0, 0}, 20, {0, 0, 0}, 1};
    foley_reverb cave = FOLEY_REVERB_INIT;
    cave.preset = "cave";
    foley_make_zone(game, &area, &cave);
    scene.shot = tone(game, 500, 0.05, 0.2);
    foley_play(game, AT(scene.shot, 1, 0, -2));
    foley_play(game, WITH(sound_of(scene.shot), s.channel = 1));
}

/* The loop comes after the first restart, so until then all that there is to hear is tails. */
static void act_in_scene_with_effects(int act)
{
    if (act == 2)
        foley_loop(scene.game, AT(tone(scene.game, 300, 0.1, 0.1), -2, 0, -1));
}

TEST(tails_ring_on_and_a_voice_keeps_its_place_in_space)
{
    struct samples undisturbed = play_scene(begin_scene_with_effects, act_in_scene_with_effects, 3, update);
    struct samples restarted = play_scene(begin_scene_with_effects, act_in_scene_with_effects, 3, hand_over);
    assert_alike(samples_part(undisturbed, 0.151, 0.3), samples_part(restarted, 0.151, 0.3), 0.001);
    for (int window = 30; window < 74; window++)
        for (int side = LEFT; side <= RIGHT; side++) {
            double from_s = 0.01 * window, to_s = from_s + 0.01;
            assert_near(decibels(samples_rms(samples_part(restarted, from_s, to_s), side) /
                                 samples_rms(samples_part(undisturbed, from_s, to_s), side)),
                        0, 1.5);
        }
}

/* Each shot is a step of the same height that lasts to the end, so the level counts the shots. */
#define SHOT_LEVEL 0.0001

enum { MOST_SHOTS = 120 }; /* They must all be real. */

static int shots;

static void shoot(void)
{
    static double next_s;
    if (monotonic_s() >= next_s && shots < MOST_SHOTS) {
        next_s = monotonic_s() + 0.004;
        shots += foley_play(scene.game, WITH(sound_of(scene.shot), s.pan = 1, s.repeat = 0)).id != 0;
    }
    update();
}

/* Checks that each shot is heard once. Returns whether they also all sound on without a break. */
static bool shoot_through_a_restart(void)
{
    scene = (struct scene){.game = rig_start("--clock real")};
    shots = 0;
    scene.shot = steady(scene.game, SHOT_LEVEL, 0.1);
    foley_play(scene.game, WITH(sound_of(ruler(scene.game, 40)), s.pan = -1));
    assert_int_equal(foley_wait_loaded(scene.game, TIMEOUT_S), FOLEY_OK);
    restart(shoot);
    for (double until_s = monotonic_s() + 0.2; monotonic_s() < until_s; await_pause())
        update();
    take_events();
    struct samples output = rig_output(0);
    assert_int_equal(scene.disconnections + scene.ends, 0);
    /* A machine that stalls makes a daemon skip, and then the sound is rightly not whole. */
    if (strstr(rig_log(), "skip"))
        skip();
    bool is_unbroken = true;
    int64_t first = samples_onset(output, 0.01) + 1, last = output.frames - 1;
    for (int64_t frame = first; frame <= last; frame++) {
        assert_near(samples_at(output, frame, LEFT) - samples_at(output, frame - 1, LEFT), 0.02 / RATE, 1e-7);
        double level = samples_at(output, frame, RIGHT);
        assert_between(level / SHOT_LEVEL, -0.5, shots + 0.5);
        is_unbroken &= level > samples_at(output, frame - 1, RIGHT) - 0.9 * SHOT_LEVEL;
    }
    assert_near(samples_at(output, last, RIGHT) / SHOT_LEVEL, shots, 0.01);
    rig_close_game(scene.game);
    assert_int_equal(rig_kill(SIGTERM), 0);
    return is_unbroken;
}

/* If a thread is held up for a block just at the switch, the newest shots reach the new daemon too late, and
 * break off until they do. That is rare, while a fault in the handover would show in every try. */
TEST(on_the_real_clock_what_the_game_does_meanwhile_is_heard_once)
{
    for (int tries = 1; !shoot_through_a_restart(); tries++)
        if (tries == 3)
            fail_msg("shots broke off in each of %d restarts", tries);
}

TEST(frozen_game_and_socket_client_are_disconnected_and_hold_up_nobody)
{
    scene = (struct scene){.game = rig_start("")};
    foley *frozen = rig_game("frozen");
    foley_loop(scene.game, PLAIN(tone(scene.game, 400, 0.1, 0.2)));
    foley_loop(frozen, PLAIN(tone(frozen, 1000, 0.1, 0.2)));
    rig_render(0.10025);
    hand_over();
    assert_contains(rig_log(), "frozen (pid");
    assert_null(session_call(&rig.wire, "clock", json_object()));
    assert_near(settled_level(1000), 0.2, 0.002);
    assert_near(settled_level(400), 0.2, 0.002);
    assert_between(samples_largest_step(rig_output(0)), 0, 0.03);
    take_events();
    assert_int_equal(scene.disconnections, 0);
    assert_int_equal(next_event(frozen, FOLEY_EVENT_DISCONNECTED).type, FOLEY_EVENT_DISCONNECTED);
}

static foley_voice doomed;

/* The frozen game keeps the handover open for a second, in which this finds it under way. */
static void look_in_on_handover(void)
{
    update();
    if (!doomed.id || !library_has_standby(scene.game))
        return;
    for (int frame = 0; frame < 20; frame++, await_pause())
        update();
    foley_event error = next_event(scene.game, FOLEY_EVENT_ERROR);
    json_t *refusal = session_call(&rig.wire, "volume", rig_args("{'gain': 0.5}"));
    if (!library_has_standby(scene.game))
        skip();
    assert_int_equal(error.type, FOLEY_EVENT_NONE);
    assert_int_equal(foley_get_voice(scene.game, doomed, NULL), FOLEY_VOICE_REAL);
    assert_null(refusal);
    assert_contains(rig.wire.fault.message, "being restarted");
    doomed.id = 0;
}

TEST(what_the_new_daemon_cannot_load_fails_only_when_it_has_taken_over)
{
    scene = (struct scene){.game = rig_start("")};
    rig_game("frozen");
    soundfile_save(&(struct soundfile){0}, sandbox_path("a.wav"));
    foley_voice voice = doomed =
        foley_loop(scene.game, PLAIN(foley_load_file(scene.game, sandbox_path("a.wav"))));
    rig_render(0.1);
    assert_contains(rig_refusal("follow", "{'fd': true}"), "socket pair");
    unlink(sandbox_path("a.wav"));
    restart(look_in_on_handover);
    assert_int_equal(doomed.id, 0);
    rig_render(0.1);
    assert_int_equal(end_of(scene.game, voice), FOLEY_END_FAILED);
}

static void configure(const char *text)
{
    file_write(sandbox_path("foley.conf"), text, strlen(text));
}

TEST(change_of_block_is_a_crossfade_in_place)
{
    configure("block = 256\n");
    scene = (struct scene){.game = rig_start(formatted("--config %s", sandbox_path("foley.conf")))};
    foley_play(scene.game, PLAIN(ruler(scene.game, 2)));
    rig_render(0.21);
    configure("block = 512\n");
    hand_over();
    struct samples output = rig_render(0.2);
    for (int64_t frame = 0; frame < output.frames; frame++)
        assert_near(heard_position(output, frame), 0.21 + (double)frame / RATE, 0.002);
}

TEST(change_of_rate_and_speakers_is_no_outage)
{
    configure("rate = 48000\n");
    const char *flags = formatted("--clock real --output null --config %s", sandbox_path("foley.conf"));
    scene = (struct scene){.game = rig_start(flags)};
    foley_voice voice = foley_play(scene.game, PLAIN(ruler(scene.game, 60)));
    assert_int_equal(foley_wait_loaded(scene.game, TIMEOUT_S), FOLEY_OK);
    configure("rate = 44100\nspeakers = 5.1\n");
    hand_over();
    foley_status status = FOLEY_STATUS_INIT;
    AWAIT((update(), foley_get_status(scene.game, &status), status.rate == 44100));
    assert_contains(process_run(FOLEYCTL " voices").text, "real");
    take_events();
    assert_int_equal(scene.disconnections + scene.ends, 0);
    assert_int_equal(foley_get_voice(scene.game, voice, NULL), FOLEY_VOICE_REAL);
}

RUN_TESTS(RIGGED(plain_sound_and_its_events_are_as_without_the_restarts),
          RIGGED(tails_ring_on_and_a_voice_keeps_its_place_in_space),
          RIGGED(on_the_real_clock_what_the_game_does_meanwhile_is_heard_once),
          RIGGED(frozen_game_and_socket_client_are_disconnected_and_hold_up_nobody),
          RIGGED(what_the_new_daemon_cannot_load_fails_only_when_it_has_taken_over),
          RIGGED(change_of_block_is_a_crossfade_in_place), RIGGED(change_of_rate_and_speakers_is_no_outage))
