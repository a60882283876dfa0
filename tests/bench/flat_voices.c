/* 2D loops and one-shots, against scsynth. Its PlayBuf always interpolates with a cubic, so the daemon runs
 * with --resampler cubic. */
#include "tests/bench/scsynth.h"
#include "tests/support/busy_scene.h"
#include "tests/support/soundfile.h"

#define ON_CUBIC ON_NULL " --resampler cubic"
#define WARM_S 0.3
#define TIMED_S 1.0
/* Every clip has a constant level added to it, so the mean of a recording tells how many voices are in it. */
#define LOOP_BIAS 0.05
#define LOOP_GAIN (1.0f / 32)
#define SHOT_LEVEL (1.0 / 8192)
#define SHOT_S 0.05

/* A burst of one-shots lasts a second, and sends some in each tick. */
enum { TICKS = 200, LOWEST_RATE = 4000, OCTAVES = 6, HALVINGS = 6 };

/* What both sides play. */
struct piece {
    int clip_rate, clip_count;
    const char *files[BUSY_CLIPS];
    struct scsynth_voice voices[LOOPS];
};

/* Resampled voices have the busy scene's pitches. The others play at the mix's own rate. */
static struct piece *new_piece(bool resampled, float gain)
{
    const struct busy_scene *scene = busy_scene_open(NULL);
    struct piece *piece = keep(calloc(1, sizeof *piece));
    piece->clip_rate = resampled ? BUSY_CLIP_RATE : RATE;
    for (int i = 0; i < LOOPS; i++)
        piece->voices[i] = (struct scsynth_voice){
            .step = resampled ? scene->emitters[i].pitch * BUSY_CLIP_RATE / RATE : 1, .gain = gain};
    return piece;
}

static void add_clip(struct piece *piece, int format, const float *samples, int frames)
{
    const char *path = sandbox_path(formatted("clip%d.wav", piece->clip_count));
    soundfile_save(&(struct soundfile){format, piece->clip_rate, .frames = frames, .samples = samples}, path);
    piece->files[piece->clip_count++] = path;
}

static struct piece *loops_piece(bool resampled)
{
    const struct busy_scene *scene = busy_scene_open(NULL);
    struct piece *piece = new_piece(resampled, LOOP_GAIN);
    for (int number = 0; number < BUSY_CLIPS; number++) {
        struct busy_clip clip = busy_clip(number);
        float *samples = keep(calloc((size_t)clip.frames, sizeof(float)));
        for (int i = 0; i < clip.frames; i++)
            samples[i] = (float)(LOOP_BIAS + clip.samples[i] / 32768.0);
        add_clip(piece, SOUNDFILE_WAV, samples, clip.frames);
    }
    for (int i = 0; i < LOOPS; i++) {
        piece->voices[i].buffer = i % BUSY_CLIPS;
        piece->voices[i].start_frame = (int)(scene->sounds[i].offset * BUSY_CLIP_RATE);
    }
    return piece;
}

/* The clip ends with a frame of silence, because PlayBuf holds its last frame until the block is over. */
static struct piece *shots_piece(bool resampled)
{
    struct piece *piece = new_piece(resampled, 1);
    int frames = (int)lround(SHOT_S * piece->clip_rate);
    float *samples = keep(calloc((size_t)frames + 1, sizeof(float)));
    for (int i = 0; i < frames; i++)
        samples[i] = (float)SHOT_LEVEL;
    add_clip(piece, SOUNDFILE_WAV_FLOAT, samples, frames + 1);
    return piece;
}

/* Starts a daemon with the piece's clips loaded, and returns a sound for each of its voices. */
static const foley_sound *start_foley(const struct piece *piece, const char *flags)
{
    foley *game = rig_start(flags);
    foley_clip clips[BUSY_CLIPS];
    for (int i = 0; i < piece->clip_count; i++)
        clips[i] = foley_load_file(game, piece->files[i]);
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    foley_sound *sounds = keep(calloc(LOOPS, sizeof *sounds));
    for (int i = 0; i < LOOPS; i++) {
        const struct scsynth_voice *voice = &piece->voices[i];
        sounds[i] = *WITH(sound_of(clips[voice->buffer]), s.gain = voice->gain,
                          s.pitch = voice->step * RATE / (float)piece->clip_rate,
                          s.offset = (double)voice->start_frame / piece->clip_rate);
    }
    return sounds;
}

static double sum_of(struct samples output)
{
    double sum = 0;
    for (int64_t i = 0; i < output.frames; i++)
        sum += samples_at(output, i, LEFT);
    return sum / CENTRED;
}

static void assert_all_loops_are_in(struct samples output)
{
    assert_near(sum_of(output) / (double)output.frames / (LOOP_BIAS * LOOP_GAIN), LOOPS, 1);
}

static double steady_load(pid_t pid)
{
    sleep_until(monotonic_s() + WARM_S);
    double cpu_s = process_cpu_s(pid), start_s = monotonic_s();
    sleep_until(start_s + TIMED_S);
    return (process_cpu_s(pid) - cpu_s) / (monotonic_s() - start_s) * 100;
}

static double foley_loops_load(const struct piece *piece, const char *flags)
{
    const foley_sound *sounds = start_foley(piece, formatted("%s --voices 256", flags));
    for (int i = 0; i < LOOPS; i++)
        foley_loop(rig.games[0], &sounds[i]);
    assert_int_equal(foley_wait_loaded(rig.games[0], TIMEOUT_S), FOLEY_OK);
    double load = steady_load(rig.pid);
    assert_all_loops_are_in(record_foley(0.2));
    stop_foley();
    return load;
}

static double scsynth_loops_load(const struct piece *piece)
{
    const char *heard = sandbox_path("jack.wav");
    struct scsynth server = scsynth_start(piece->files, piece->clip_count);
    scsynth_play(&server, true, piece->voices, LOOPS);
    pid_t recorder = scsynth_record(heard, 1);
    double load = steady_load(server.pid);
    process_end(recorder, 0);
    assert_all_loops_are_in(samples_part(samples_read(heard, 0), 0.5, 1));
    scsynth_stop(&server);
    return load;
}

void bench_loops(void)
{
    static struct measurements ours[2], theirs[2], by_default, in_full;
    if (!is_installed("scsynth") || !is_installed("jack_rec"))
        return;
    for (int resampled = 0; resampled < 2; resampled++) {
        const struct piece *piece = loops_piece(resampled);
        for (int round = 0; round < rounds(resampled ? ROUNDS : 3); round++) {
            measurements_add(&ours[resampled], foley_loops_load(piece, ON_CUBIC));
            measurements_add(&theirs[resampled], scsynth_loops_load(piece));
            if (!resampled || round % 2)
                continue;
            measurements_add(&by_default, foley_loops_load(piece, ON_NULL));
            measurements_add(&in_full, foley_loops_load(piece, ON_CUBIC " --tiers off"));
        }
    }
    report("CPU for 256 resampled 2D loops, against scsynth", "%", &ours[1], &theirs[1], 0.75);
    report("  with Foley's default sinc resampler", "%", &by_default, &theirs[1], 0);
    report("  with the cubic and --tiers off", "%", &in_full, &theirs[1], 0);
    report("CPU for 256 2D loops at the mix's rate, against scsynth", "%", &ours[0], &theirs[0], 0.75);
}

/* One side, which is Foley if it has no `server`. */
struct shooter {
    const struct piece *piece;
    const foley_sound *sounds;
    const struct scsynth *server;
};

/* Plays the piece's voices in turn, and returns what they add to the sum of a recording. */
static double shoot(const struct shooter *shooter, int count)
{
    double sum = 0;
    for (int left = count; left > 0; left -= LOOPS) {
        int now = left < LOOPS ? left : LOOPS;
        if (shooter->server)
            scsynth_play(shooter->server, false, shooter->piece->voices, now);
        for (int i = 0; i < now; i++) {
            if (!shooter->server)
                foley_play(rig.games[0], &shooter->sounds[i]);
            sum += SHOT_LEVEL * SHOT_S * shooter->piece->clip_rate / shooter->piece->voices[i].step;
        }
    }
    if (!shooter->server)
        foley_update(rig.games[0]);
    return sum;
}

/* After too high a rate, a server may still be busy with the last burst. */
static void await_silence(const struct shooter *shooter)
{
    if (shooter->server) {
        AWAIT(scsynth_is_idle(shooter->server));
        return;
    }
    assert_int_equal(foley_wait_loaded(rig.games[0], TIMEOUT_S), FOLEY_OK);
    AWAIT(rig_status("voices.real") + rig_status("voices.virtual") == 0);
    foley_update(rig.games[0]);
}

/* Plays a second's burst. Returns whether all its one-shots are in the recording, and on time. */
static bool are_all_heard(const struct shooter *shooter, int shots_a_tick)
{
    const char *path = sandbox_path("burst.wav");
    await_silence(shooter);
    pid_t recorder = shooter->server ? scsynth_record(path, 2)
                                     : process_start(FOLEYCTL " record --seconds 1.4 %s >/dev/null", path);
    double start_s = monotonic_s() + (shooter->server ? 0.5 : 0.2), played = 0;
    bool on_time = true;
    for (int tick = 0; tick < TICKS && on_time; tick++) {
        sleep_until(start_s + (double)tick / TICKS);
        played += shoot(shooter, shots_a_tick);
        on_time = monotonic_s() < start_s + 1.05;
    }
    process_end(recorder, 0);
    struct samples output = samples_read(path, 0);
    return on_time && fabs(sum_of(output) / played - 1) < 0.005 &&
           samples_last(output, SHOT_LEVEL / 4) - samples_onset(output, SHOT_LEVEL / 4) < 1.15 * RATE;
}

/* Finds the highest rate that passes to within 7%, by halving a range of octaves, and returns it in thousands
 * a second. A rate gets a second try, since the machine may have stalled. */
static double highest_rate(const struct shooter *shooter)
{
    double octave = 0, best = 0;
    for (int halving = 1; halving <= HALVINGS; halving++) {
        double tried = octave + ldexp(OCTAVES, -halving);
        int shots_a_tick = (int)(LOWEST_RATE * exp2(tried) / TICKS);
        for (int attempt = 0; attempt < 2 && octave < tried; attempt++)
            if (are_all_heard(shooter, shots_a_tick)) {
                octave = tried;
                best = shots_a_tick * TICKS / 1000.0;
            }
    }
    assert_true(best > 0);
    return best;
}

static void compare_rates(const char *measure, bool resampled)
{
    struct measurements *ours = keep(calloc(2, sizeof *ours)), *theirs = ours + 1;
    const struct piece *piece = shots_piece(resampled);
    for (int round = 0; round < rounds(1); round++) {
        const foley_sound *sounds = start_foley(piece, ON_CUBIC " --voices 16384 --rest never");
        measurements_add(ours, highest_rate(&(struct shooter){piece, sounds, NULL}));
        stop_foley();
        struct scsynth server = scsynth_start(piece->files, piece->clip_count);
        measurements_add(theirs, highest_rate(&(struct shooter){piece, NULL, &server}));
        scsynth_stop(&server);
    }
    report(measure, "k", ours, theirs, -2);
}

void bench_rate(void)
{
    if (!is_installed("scsynth") || !is_installed("jack_rec"))
        return;
    compare_rates("resampled one-shots a second, against scsynth", true);
    compare_rates("one-shots a second at the mix's rate, against scsynth", false);
}
