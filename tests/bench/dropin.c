/* What an unmodified OpenAL game spends on the drop-in libopenal, against the same game on OpenAL Soft, and
 * how soon the drop-in sends a change. */
#include "protocol/wire/shared_frames.h"
#include "tests/bench/bench.h"
#include "tests/openal/harness.h"

#include <unistd.h>

enum { CLIP_RATE = 44100, FRAMES = 60, WARM_FRAMES = 20, CHANGES = 200 };
/* A variant is a side, plus POLLS if the game also asks for each source's state in each frame. */
enum { POLLS = SIDES };

struct game {
    struct openal *al;
    ALuint sources[LOOPS];
    foley_listener listener;
    foley_emitter emitters[LOOPS];
};

static void open_game(struct game *game, enum openal_side side, int sources)
{
    static int16_t hum[CLIP_RATE];
    for (int i = 0; i < CLIP_RATE; i++)
        hum[i] = (int16_t)(300 * sin(2 * M_PI * 220 * i / CLIP_RATE));
    struct openal *al = game->al = openal_load(side);
    const ALCint attributes[] = {ALC_MONO_SOURCES, LOOPS, ALC_FREQUENCY, RATE, 0};
    assert_true(al->alcMakeContextCurrent(al->alcCreateContext(al->alcOpenDevice(NULL), attributes)));
    ALuint buffer;
    al->alGenBuffers(1, &buffer);
    al->alBufferData(buffer, AL_FORMAT_MONO16, hum, sizeof hum, CLIP_RATE);
    for (int i = 0; i < sources; i++) {
        game->sources[i] = openal_source(al, buffer);
        al->alSourcei(game->sources[i], AL_LOOPING, AL_TRUE);
        al->alSourcef(game->sources[i], AL_REFERENCE_DISTANCE, 2);
    }
    al->alSourcePlayv(sources, game->sources);
    assert_int_equal(al->alGetError(), AL_NO_ERROR);
}

/* Most games do not defer their updates, so this one does not. */
static void play_frame(const struct game *game, bool polls)
{
    struct openal *al = game->al;
    const foley_listener *listener = &game->listener;
    const float orientation[] = {listener->forward.x, listener->forward.y, listener->forward.z, 0, 1, 0};
    al->alListenerfv(AL_POSITION, &listener->position.x);
    al->alListenerfv(AL_VELOCITY, &listener->velocity.x);
    al->alListenerfv(AL_ORIENTATION, orientation);
    for (int i = 0; i < LOOPS; i++) {
        if (polls && openal_source_int(al, game->sources[i], AL_SOURCE_STATE) != AL_PLAYING)
            fail_msg("source %d has stopped", i);
        al->alSourcefv(game->sources[i], AL_POSITION, &game->emitters[i].position.x);
        al->alSourcefv(game->sources[i], AL_VELOCITY, &game->emitters[i].velocity.x);
    }
}

/* Gives three values, in microseconds a frame: the CPU time of the calls, that of the whole process, and that
 * of the process and the daemon together. */
static void run_game(struct measurements *results, int variant)
{
    static struct game game;
    open_game(&game, (enum openal_side)(variant % SIDES), LOOPS);
    double start_s = monotonic_s(), calls_s = 0, process_s = 0, daemon_s = 0;
    for (int frame = -WARM_FRAMES; frame < FRAMES; frame++) {
        sleep_until(start_s + (double)(WARM_FRAMES + frame) / FRAME_RATE);
        process_s = frame == 0 ? process_cpu_s(getpid()) : process_s;
        daemon_s = frame == 0 && rig.pid ? process_cpu_s(rig.pid) : daemon_s;
        game.listener = moving_listener(frame);
        for (int i = 0; i < LOOPS; i++)
            game.emitters[i] = moving_emitter(i, frame, (foley_clip){0});
        double before_s = thread_cpu_s();
        play_frame(&game, variant >= POLLS);
        calls_s += frame >= 0 ? thread_cpu_s() - before_s : 0;
    }
    sleep_until(start_s + (double)(WARM_FRAMES + FRAMES) / FRAME_RATE);
    measurements_add(results, calls_s * 1e6 / FRAMES);
    process_s = process_cpu_s(getpid()) - process_s;
    daemon_s = rig.pid ? process_cpu_s(rig.pid) - daemon_s : 0;
    measurements_add(results, process_s * 1e6 / FRAMES);
    measurements_add(results, (process_s + daemon_s) * 1e6 / FRAMES);
    if (game.al->side == DROP_IN)
        assert_true(rig_status("voices.real") >= LOOPS && samples_peak(record_foley(0.05)) > 0.001);
}

static void compare_games(int polls, const char *calls_row, const char *process_row)
{
    static struct measurements calls[SIDES], process[SIDES], whole[SIDES], round;
    for (int side = 0; side < SIDES; side++)
        calls[side].count = process[side].count = whole[side].count = 0;
    for (int turn = 0; turn < SIDES * rounds(ROUNDS); turn++) {
        int side = turn % SIDES;
        if (side == DROP_IN)
            rig_start_daemon(ON_DEVICE " --voices 320");
        round.count = 0;
        in_child(run_game, &round, side + polls);
        if (side == DROP_IN)
            stop_foley();
        measurements_add(&calls[side], round.values[0]);
        measurements_add(&process[side], round.values[1]);
        measurements_add(&whole[side], round.values[2]);
    }
    report(process_row, "us", &process[DROP_IN], &process[REAL], 0.25);
    report(calls_row, "us", &calls[DROP_IN], &calls[REAL], 1);
    report("  with the daemon's, each on its default resampler", "us", &whole[DROP_IN], &whole[REAL], 0);
}

/* The memory through which the drop-in's library sends its changes to the daemon. */
static const struct shared_frames *find_shared_frames(void)
{
    const char *maps = file_text("/proc/self/maps"), *name = strstr(maps, "foley-frames");
    assert_non_null(name);
    const char *line_end = memrchr(maps, '\n', (size_t)(name - maps));
    void *address = NULL;
    assert_int_equal(sscanf(line_end ? line_end + 1 : maps, "%p", &address), 1);
    return address;
}

static void time_writes(struct measurements *results, int variant)
{
    static struct game game;
    (void)variant;
    open_game(&game, DROP_IN, 1);
    AWAIT(rig_status("voices.real") == 1);
    const struct shared_frames *shared = find_shared_frames();
    for (int change = 0; change < CHANGES; change++) {
        sleep_until(monotonic_s() + 0.005 + 0.00013 * (change % 100));
        uint32_t before = shared->batch_bytes_written;
        double start_s = monotonic_s();
        game.al->alSource3f(game.sources[0], AL_POSITION, (float)change + 1, 0, 0);
        while (shared->batch_bytes_written == before && monotonic_s() < start_s + 0.1)
            usleep(20);
        measurements_add(results, (monotonic_s() - start_s) * 1000);
    }
}

void bench_dropin(void)
{
    static struct measurements delays;
    if (!is_installed("pulseaudio"))
        return;
    sound_server_start(PULSEAUDIO);
    compare_games(0, "  its calling thread alone",
                  "an OpenAL game's own CPU a frame, drop-in against OpenAL Soft");
    compare_games(POLLS, "  its calling thread alone", "the same game, polling each source's state");
    rig_start_daemon(ON_NULL);
    in_child(time_writes, &delays, 0);
    double usual_ms = measurements_quantile(&delays, 0.5), slow_ms = measurements_quantile(&delays, 0.95);
    note("drop-in's delay from a call until it is sent: median, 95%", "%9.3g %9.3g ms           <= 2: %s",
         usual_ms, slow_ms, slow_ms <= 2 ? "met" : "MISSED");
}
