/* The time that the game's own thread spends on a frame, on a one-shot, and on a round trip to the daemon.
 * Also the same frame from C#, and how much later a play is heard through the shared memory than through the
 * socket. */
#include "tests/bench/openal_game.h"

#include <pulse/pulseaudio.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

enum { FRAMES = 90, WARM_FRAMES = 20, SHOT_FRAMES = RATE / 20, TRIPS = 500 };

struct frame {
    foley_listener listener;
    foley_emitter emitters[LOOPS];
    foley_clip clip, shot;
    struct openal_game openal;
    foley_motion motions[LOOPS];
    int ended;
    pa_mainloop *loop;
    pa_context *pulse;
};

/* Measures this thread's CPU time for each frame, in microseconds, less the time that reading the clock
 * takes. */
static void time_frames(struct measurements *results, struct frame *frame, void (*play)(struct frame *frame),
                        int divisor)
{
    double start_s = monotonic_s();
    for (int number = 0; number < WARM_FRAMES + FRAMES; number++) {
        sleep_until(start_s + (double)number / FRAME_RATE);
        frame->listener = moving_listener(number);
        for (int i = 0; i < LOOPS; i++) {
            frame->emitters[i] = moving_emitter(i, number, frame->clip);
            frame->motions[i].position = frame->emitters[i].position;
            frame->motions[i].velocity = frame->emitters[i].velocity;
        }
        thread_cpu_s();
        double idle_s = thread_cpu_s(), before_s = thread_cpu_s();
        play(frame);
        if (number >= WARM_FRAMES)
            measurements_add(results, (thread_cpu_s() - before_s - (before_s - idle_s)) * 1e6 / divisor);
    }
}

static void foley_shots(struct frame *frame)
{
    foley_sound sound = sound_of(frame->shot);
    for (int i = 0; i < SHOTS_A_FRAME; i++)
        frame->clip.id ? foley_play_at(rig.games[0], &sound, frame->emitters[i].position)
                       : foley_play(rig.games[0], &sound);
    foley_update(rig.games[0]);
    for (foley_event event = FOLEY_EVENT_INIT; foley_poll_event(rig.games[0], &event);)
        frame->ended += event.type == FOLEY_EVENT_ENDED;
}

static void foley_frame(struct frame *frame)
{
    foley_set_listener(rig.games[0], &frame->listener);
    foley_set_loops(rig.games[0], frame->emitters, LOOPS);
    foley_shots(frame);
}

static void foley_frame_by_handles(struct frame *frame)
{
    foley_set_listener(rig.games[0], &frame->listener);
    foley_move_voices(rig.games[0], frame->motions, LOOPS);
    foley_shots(frame);
}

static void openal_frame(struct frame *frame)
{
    openal_game_frame(&frame->openal, &frame->listener, frame->emitters, SHOTS_A_FRAME);
}

static void run_openal(struct measurements *results, int variant)
{
    static struct frame frame;
    (void)variant;
    openal_game_open(&frame.openal, NULL);
    frame.openal.shot = openal_game_buffer(hum_samples(0.01), SHOT_FRAMES);
    openal_game_start_loops(&frame.openal, LOOPS, openal_game_buffer(hum_samples(0.01), RATE), 0);
    time_frames(results, &frame, openal_frame, 1);
}

static void start_game(struct frame *frame)
{
    foley *game = rig_start(ON_DEVICE " --voices 320");
    frame->clip = tone(game, 220, 1, 0.01);
    frame->shot = tone(game, 220, 0.05, 0.01);
    frame->ended = 0;
}

static void check_and_stop_game(const struct frame *frame)
{
    assert_true(rig_status("voices.real") >= LOOPS && samples_peak(record_foley(0.05)) > 0.001);
    assert_true(frame->ended >= FRAMES * SHOTS_A_FRAME);
    stop_foley();
}

void bench_frame(void)
{
    static struct measurements ours, by_handles, theirs;
    static struct frame frame;
    if (!is_installed("pulseaudio"))
        return;
    sound_server_start(PULSEAUDIO);
    for (int round = 0; round < rounds(ROUNDS); round++) {
        start_game(&frame);
        time_frames(&ours, &frame, foley_frame, 1);
        check_and_stop_game(&frame);
        in_child(run_openal, &theirs, 0);
        start_game(&frame);
        for (int i = 0; i < LOOPS; i++)
            frame.motions[i].voice =
                foley_loop(rig.games[0], WITH(sound_at(frame.clip, 0, 0, 0), s.gain = 0.5f));
        time_frames(&by_handles, &frame, foley_frame_by_handles, 1);
        check_and_stop_game(&frame);
    }
    report("game's CPU a frame, against OpenAL in the game", "us", &ours, &theirs, 0.15);
    report("  the same through foley_move_voices", "us", &by_handles, &theirs, 0);
    note("  the 90th centile of each", "%9.1f %9.1f", measurements_quantile(&ours, 0.9),
         measurements_quantile(&theirs, 0.9));
}

#define CSHARP_PROGRAM "build/csharp/bin/Tests/release/Tests.dll"

/* tests/csharp/Children.cs plays foley_frame's scene, and prints the time of each frame. */
static void time_csharp_frames(struct measurements *results)
{
    rig_start_daemon(ON_DEVICE " --voices 320");
    pid_t game = process_start("client-lib/csharp/dotnet.sh " CSHARP_PROGRAM " --child frames %d >%s", FRAMES,
                               sandbox_path("times"));
    AWAIT(rig_status("voices.real") >= LOOPS);
    assert_true(samples_peak(record_foley(0.05)) > 0.001);
    assert_int_equal(process_end(game, 0), 0);
    char *next = file_text(sandbox_path("times"));
    for (int number = 0; number < FRAMES; number++)
        measurements_add(results, strtod(next, &next));
    assert_string_equal(next, "\n");
    stop_foley();
}

void bench_csharp(void)
{
    static struct measurements from_csharp, from_c;
    static struct frame frame;
    if (access(CSHARP_PROGRAM, R_OK) != 0) {
        note(".NET", "skipped: it is not installed; see docs/csharp.md");
        return;
    }
    if (!is_installed("pulseaudio"))
        return;
    sound_server_start(PULSEAUDIO);
    for (int round = 0; round < rounds(ROUNDS); round++) {
        time_csharp_frames(&from_csharp);
        start_game(&frame);
        time_frames(&from_c, &frame, foley_frame, 1);
        check_and_stop_game(&frame);
    }
    report("game's CPU a frame from C#, against the same frame from C", "us", &from_csharp, &from_c, 1.3);
}

static void await_operation(struct frame *frame, pa_operation *operation)
{
    while (pa_operation_get_state(operation) == PA_OPERATION_RUNNING)
        pa_mainloop_iterate(frame->loop, true, NULL);
    pa_operation_unref(operation);
}

static void connect_pulse(struct frame *frame)
{
    sound_server_start(PULSEAUDIO);
    frame->loop = pa_mainloop_new();
    frame->pulse = pa_context_new(pa_mainloop_get_api(frame->loop), "bench");
    pa_context_connect(frame->pulse, NULL, PA_CONTEXT_NOAUTOSPAWN, NULL);
    while (pa_context_get_state(frame->pulse) != PA_CONTEXT_READY)
        pa_mainloop_iterate(frame->loop, true, NULL);
}

static void pulse_shots(struct frame *frame)
{
    for (int i = 0; i < SHOTS_A_FRAME; i++)
        pa_operation_unref(pa_context_play_sample(frame->pulse, "shot", NULL, PA_VOLUME_NORM, NULL, NULL));
    while (pa_mainloop_iterate(frame->loop, false, NULL) > 0)
        continue;
}

static double sum_of(const char *recording)
{
    sleep_until(monotonic_s() + 0.3);
    struct samples output = sound_server_heard(recording, 1000);
    double sum = 0;
    for (int64_t i = 0; i < output.frames; i++)
        sum += samples_at(output, i, LEFT);
    return sum;
}

void bench_one_shot(void)
{
    static struct measurements ours, theirs;
    static struct frame frame;
    if (!is_installed("pulseaudio"))
        return;
    connect_pulse(&frame);
    save_steady(sandbox_path("shot.wav"), 1.0 / 64, 0.05);
    assert_int_equal(process_run("pactl upload-sample %s shot", sandbox_path("shot.wav")).status, 0);
    const char *recording = sound_server_record("first");
    frame.shot = foley_load_file(rig_start(ON_DEVICE " --rest never"), sandbox_path("shot.wav"));
    double heard[2] = {0, 0}, sum = 0;
    for (int round = 0; round < 2 * rounds(ROUNDS); round++) {
        time_frames(round % 2 ? &theirs : &ours, &frame, round % 2 ? pulse_shots : foley_shots,
                    SHOTS_A_FRAME);
        double before = sum;
        sum = sum_of(recording);
        heard[round % 2] +=
            (sum - before) * 64 / SHOT_FRAMES / (rounds(ROUNDS) * (FRAMES + WARM_FRAMES) * SHOTS_A_FRAME);
    }
    report("game's CPU a one-shot, against PulseAudio's sample cache", "us", &ours, &theirs, 0.25);
    note("  share of them in the recording", "%9.3f %9.3f", heard[0] / CENTRED, heard[1]);
}

void bench_round_trip(void)
{
    static struct measurements ours, theirs;
    static struct frame frame;
    if (!is_installed("pulseaudio"))
        return;
    connect_pulse(&frame);
    rig_start_daemon(ON_DEVICE);
    for (int trip = 0; trip < 2 * ROUNDS * TRIPS; trip++) {
        bool is_ours = trip / TRIPS % 2;
        double start_s = monotonic_s();
        if (is_ours)
            json_decref(session_call(&rig.wire, "sync", NULL));
        else
            await_operation(&frame, pa_context_stat(frame.pulse, NULL, NULL));
        measurements_add(is_ours ? &ours : &theirs, (monotonic_s() - start_s) * 1e6);
    }
    report("round trip of sync, against PulseAudio's stat", "us", &ours, &theirs, 1);
}

enum { PAIRS = 120, FRAMES_A_PAIR = 4 };

/* The raw client plays a click on the right, through the socket, and at the same moment the game plays one on
 * the left. They take turns to go first. The game's other frames keep the daemon watching its memory. */
static void play_pairs(foley *game, foley_clip click, int first_voice)
{
    double start_s = monotonic_s();
    for (int number = 0; number < PAIRS * FRAMES_A_PAIR; number++) {
        int pair = number / FRAMES_A_PAIR;
        bool plays = number % FRAMES_A_PAIR == FRAMES_A_PAIR - 1;
        json_t *args =
            plays ? rig_args(formatted("{'voice': %d, 'clip': 1, 'pan': 1}", first_voice + pair)) : NULL;
        sleep_until(start_s + (number + fmod(0.618 * pair, 1)) / FRAME_RATE);
        foley_play(game, WITH(sound_of(click), s.pan = -1, s.gain = plays));
        if (plays && pair % 2)
            session_send(&rig.wire, false, "play", args, -1);
        foley_update(game);
        if (plays && pair % 2 == 0)
            session_send(&rig.wire, false, "play", args, -1);
    }
}

static int64_t next_click(struct samples output, int channel, int64_t frame)
{
    while (frame < output.frames && samples_at(output, frame, channel) < 0.1)
        frame++;
    return frame;
}

static void compare_delays(const char *output, const char *flags)
{
    foley *game = rig_start(formatted("%s --rest never", flags));
    foley_clip click = tone(game, 1000, 0.001, 0.5);
    rig_wire_tone(1, 1000, 0.001, 0.5);
    const char *path = sandbox_path("clicks.wav");
    pid_t recorder = process_start(FOLEYCTL " record %s 2>/dev/null >&2", path);
    sleep_until(monotonic_s() + 0.5);
    for (int round = 0; round < rounds(1); round++)
        play_pairs(game, click, 1 + round * PAIRS);
    sleep_until(monotonic_s() + 0.2);
    process_end(recorder, SIGINT);
    struct samples heard = samples_read(path, 0);
    int pairs = 0, later = 0, earlier = 0;
    double sum_ms = 0;
    /* Pairs lie 67 ms apart. A stall of the daemon may swallow one click of a pair, which then does not
     * count. */
    for (int64_t from = 0, left, right; (left = next_click(heard, LEFT, from)) < heard.frames;) {
        right = next_click(heard, RIGHT, from);
        bool is_pair = llabs(left - right) < RATE / 25;
        from = (is_pair ? MAX(left, right) : MIN(left, right)) + BLOCK / 2;
        pairs += is_pair;
        later += is_pair && left > right + BLOCK / 2;
        earlier += is_pair && right > left + BLOCK / 2;
        sum_ms += is_pair ? 1000.0 * (double)(left - right) / RATE : 0;
    }
    assert_between(pairs, 0.9 * rounds(1) * PAIRS, rounds(1) * PAIRS);
    note(formatted("a play through shared memory, against the socket: %s", output),
         "%+.2f ms; of %d plays, %d later and %d earlier", sum_ms / pairs, pairs, later, earlier);
    stop_foley();
}

void bench_play_delay(void)
{
    compare_delays("no device", ON_NULL);
    for (enum server_kind kind = PULSEAUDIO; kind <= PIPEWIRE; kind++) {
        if (!is_installed(kind == PULSEAUDIO ? "pulseaudio" : "pipewire"))
            continue;
        struct sound_server server = sound_server_start(kind);
        if (kind == PIPEWIRE)
            sound_server_choose_natively();
        compare_delays(kind == PULSEAUDIO ? "PulseAudio" : "PipeWire", ON_DEVICE);
        sound_server_kill(&server);
    }
}
