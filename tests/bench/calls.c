/* The time that the game's own thread spends on a frame, on a one-shot, and on a round trip to the daemon. */
#include "tests/bench/openal_game.h"

#include <pulse/pulseaudio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FRAMES = 90, WARM_FRAMES = 20, SHOT_FRAMES = RATE / 20, TRIPS = 500, FRAME_BYTES = 9000 };

struct frame {
    foley_listener listener;
    foley_emitter emitters[LOOPS];
    foley_clip clip, shot;
    struct openal_game openal;
    int sockets[2];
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
        for (int i = 0; i < LOOPS; i++)
            frame->emitters[i] = moving_emitter(i, number, frame->clip);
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
}

static void foley_frame(struct frame *frame)
{
    foley_set_listener(rig.games[0], &frame->listener);
    foley_set_loops(rig.games[0], frame->emitters, LOOPS);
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

/* One read and one write, which is the least that a library on a socket can do in a frame. */
static void bare_frame(struct frame *frame)
{
    char replies[1024];
    recv(frame->sockets[0], replies, sizeof replies, MSG_DONTWAIT);
    send(frame->sockets[0], frame->emitters, FRAME_BYTES, 0);
}

static void time_bare_frames(struct measurements *results, struct frame *frame)
{
    socketpair(AF_UNIX, SOCK_STREAM, 0, frame->sockets);
    pid_t reader = fork();
    if (reader == 0) {
        close(frame->sockets[0]);
        while (recv(frame->sockets[1], frame->emitters, FRAME_BYTES, 0) > 0)
            send(frame->sockets[1], frame->emitters, 300, 0);
        _exit(0);
    }
    close(frame->sockets[1]);
    time_frames(results, frame, bare_frame, 1);
    close(frame->sockets[0]);
    process_end(reader, 0);
}

void bench_frame(void)
{
    static struct measurements ours, theirs, bare;
    static struct frame frame;
    if (!is_installed("pulseaudio"))
        return;
    sound_server_start(PULSEAUDIO);
    for (int round = 0; round < ROUNDS; round++) {
        foley *game = rig_start(ON_DEVICE " --voices 320");
        frame.clip = tone(game, 220, 1, 0.01);
        frame.shot = tone(game, 220, 0.05, 0.01);
        time_frames(&ours, &frame, foley_frame, 1);
        assert_true(rig_status("voices.real") >= LOOPS && samples_peak(record_foley(0.05)) > 0.001);
        stop_foley();
        in_child(run_openal, &theirs, 0);
        time_bare_frames(&bare, &frame);
    }
    report("game's CPU a frame, against OpenAL in the game", "us", &ours, &theirs, 0.15);
    report("  against a bare read and write of the same size", "us", &ours, &bare, 0);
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
    for (int round = 0; round < 2 * ROUNDS; round++) {
        time_frames(round % 2 ? &theirs : &ours, &frame, round % 2 ? pulse_shots : foley_shots,
                    SHOTS_A_FRAME);
        double before = sum;
        sum = sum_of(recording);
        heard[round % 2] +=
            (sum - before) * 64 / SHOT_FRAMES / (ROUNDS * (FRAMES + WARM_FRAMES) * SHOTS_A_FRAME);
    }
    report("game's CPU a one-shot, against PulseAudio's sample cache", "us", &ours, &theirs, 0.1);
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
