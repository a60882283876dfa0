/* What a sink's monitor hears when the daemon is killed, and when it is restarted by plan. */
#include "client-lib/src/model/model.h"
#include "tests/bench/monitor.h"
#include "tests/bench/stalls.h"
#include "tests/support/library_view.h"
#include "tests/support/soundfile.h"
#include "tests/support/supervisor.h"

#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define LEAD_HEARD 0.1 /* Only the lead, the one sound that is timed, is this loud. */
#define NOISE_LEVEL 0.25

enum {
    GAME_CLIPS = 108,
    GAME_LOOPS = 64,
    CROWD_LOOPS = 255,
    SMALL_CLIPS = 4000,
    LARGE_CLIPS = 50,
    TARGET_MS = 40
};
enum { KILLS = 4, HANDOVERS = 10, NOISE_FRAMES = RATE, WINDOW_FRAMES = RATE / 100 };

enum lead { PLAIN_LOOP, STREAMED_MUSIC, DECODED_3D_LOOP, NOISE };

struct scene {
    const char *name;
    enum lead lead;
    bool has_game_sounds, has_small_clips, has_large_clips;
    bool has_crowd; /* There are 256 real voices, with reverb and HRTF. */
};

static const struct scene empty_scene = {.name = "a plain loop alone", .lead = PLAIN_LOOP};
static const struct scene game_scene = {
    .name = "streamed music, 108 clips, 64 loops", .lead = STREAMED_MUSIC, .has_game_sounds = true};
static const struct scene crowded_scene = {.name = "a decoded 3D loop, those and 4,000 clips",
                                           .lead = DECODED_3D_LOOP,
                                           .has_game_sounds = true,
                                           .has_small_clips = true};
static const struct scene large_scene = {.name = "streamed music, 108 clips, 64 loops, 500 MB",
                                         .lead = STREAMED_MUSIC,
                                         .has_game_sounds = true,
                                         .has_large_clips = true};
static const struct scene handover_scenes[] = {
    {.name = "108 clips, 64 loops", .lead = NOISE, .has_game_sounds = true},
    {.name = "those and 500 MB", .lead = NOISE, .has_game_sounds = true, .has_large_clips = true},
    {.name = "255 loops, reverb, HRTF", .lead = NOISE, .has_game_sounds = true, .has_crowd = true}};

static float noise[NOISE_FRAMES];

/* Every sample of the noise has the same size, so its level is the same in any window. */
static void make_sounds(void)
{
    for (int i = 0; i < NOISE_FRAMES; i++)
        noise[i] = (float)(drand48() < 0.5 ? NOISE_LEVEL : -NOISE_LEVEL);
    soundfile_save(&(struct soundfile){SOUNDFILE_VORBIS, 44100, .frames = 44100, .peak = 0.6},
                   sandbox_path("effect.ogg"));
    soundfile_save(&(struct soundfile){SOUNDFILE_VORBIS, 44100, 2, 30 * 44100, .peak = 0.6},
                   sandbox_path("music.ogg"));
    soundfile_save(&(struct soundfile){.frames = RATE / 10}, sandbox_path("small.wav"));
    soundfile_save(&(struct soundfile){.channels = 2, .frames = 10000000 / 4}, sandbox_path("large.wav"));
}

static void play_lead(foley *game, enum lead lead)
{
    if (lead == PLAIN_LOOP)
        foley_loop(game, PLAIN(tone(game, 440, 1, 0.6)));
    else if (lead == STREAMED_MUSIC)
        foley_stream_file(game, WITH(sound_of((foley_clip){0}), s.repeat = 0), sandbox_path("music.ogg"));
    else if (lead == DECODED_3D_LOOP)
        foley_loop(game, AT(foley_load_file(game, sandbox_path("effect.ogg")), 0, 0, -1));
    else
        foley_loop(game, PLAIN(foley_load_pcm(game, noise, NOISE_FRAMES, FOLEY_F32, RATE, 1)));
}

static void load_game_sounds(foley *game, size_t loops)
{
    glob_t found = {0};
    const char *corpus = getenv("FOLEY_CORPUS");
    if (corpus)
        glob(formatted("%s/game/*.ogg", corpus), 0, NULL, &found);
    for (size_t i = 0; i < GAME_CLIPS; i++) {
        foley_clip clip =
            foley_load_file(game, i < found.gl_pathc ? found.gl_pathv[i] : sandbox_path("effect.ogg"));
        for (size_t loop = i; loop < loops; loop += GAME_CLIPS)
            foley_loop(game, WITH(sound_at(clip, (float)(loop % GAME_LOOPS) - 32, 0, -3), s.gain = 0.005f));
    }
    globfree(&found);
}

static bool has_all_clips(foley *game)
{
    return library_sent_clips(game) == library_model(game)->clips.count && !library_unanswered_clips(game);
}

/* Plays on until the condition holds. */
#define PLAY_UNTIL(condition) AWAIT((listen_for(INFINITY, 0.01), (condition)))

static foley *start_scene(const struct scene *scene, const char *flags)
{
    supervisor_start(flags);
    foley *game = rig_game("game");
    if (scene->has_game_sounds)
        load_game_sounds(game, scene->has_crowd ? CROWD_LOOPS : GAME_LOOPS);
    if (scene->has_crowd)
        foley_set_reverb_preset(game, "generic", 0);
    for (int i = 0; scene->has_small_clips && i < SMALL_CLIPS; i++)
        foley_load_file(game, sandbox_path("small.wav"));
    for (int i = 0; scene->has_large_clips && i < LARGE_CLIPS; i++)
        foley_load_file(game, sandbox_path("large.wav"));
    play_lead(game, scene->lead);
    PLAY_UNTIL(has_all_clips(game));
    assert_true(listen_for(LEAD_HEARD, 10).onset_s > 0);
    return game;
}

static void stop_scene(void)
{
    rig_close_game(rig.games[0]);
    supervisor_stop();
}

static void note_range(const char *measure, struct measurements *times_ms, const char *verdict)
{
    note(measure, "%9.4g ms, from %.0f to %.0f%s", measurements_quantile(times_ms, 0.5),
         measurements_quantile(times_ms, 0), measurements_quantile(times_ms, 1), verdict);
}

struct crash_times {
    struct measurements sound_ms, silence_ms, clips_ms;
};

/* The old daemon's sound is still on its way to the sink after the kill, so the new daemon's is the first
 * that follows a gap. A sound server may drop frames, so the gap is measured by the clock too. */
static void time_crash(struct crash_times *times)
{
    double kill_s = monotonic_s(), loud_s = kill_s, back_s = 0;
    kill(supervisor_main_pid(), SIGKILL);
    for (int quiet_frames = 0; back_s == 0;) {
        assert_true(monotonic_s() < kill_s + TIMEOUT_S);
        struct monitor_chunk chunk;
        monitor_read(&chunk);
        for (int i = 0; i < chunk.count && back_s == 0; i++) {
            double frame_s = chunk.first_s + (double)i / RATE;
            if (fabsf(chunk.frames[i][LEFT]) <= LEAD_HEARD) {
                quiet_frames++;
                continue;
            }
            if (quiet_frames > BLOCK / 2) {
                back_s = frame_s;
                measurements_add(&times->silence_ms,
                                 1000 * fmax((double)quiet_frames / RATE, back_s - loud_s));
            }
            quiet_frames = 0;
            loud_s = frame_s;
        }
    }
    measurements_add(&times->sound_ms, (back_s - kill_s) * 1000);
    PLAY_UNTIL(has_all_clips(rig.games[0]));
    measurements_add(&times->clips_ms, (monotonic_s() - kill_s) * 1000);
}

static void note_cost_of_spare(void)
{
    PLAY_UNTIL(supervisor_spare_pid());
    listen_for(INFINITY, 0.5);
    pid_t spare = supervisor_spare_pid();
    double before_s = process_cpu_s(spare);
    listen_for(INFINITY, 1);
    note("  the spare, while it waits", "%9.1f MiB and %.1f%% of a core", process_memory_kib(spare) / 1024,
         100 * (process_cpu_s(spare) - before_s));
}

static void time_crashes(const struct scene *scene, const char *flags)
{
    bool has_spare = !strstr(flags, "--spare off");
    struct crash_times *times = keep(calloc(1, sizeof *times));
    start_scene(scene, formatted(ON_DEVICE " %s", flags));
    for (int round = 0; round < rounds(KILLS); round++) {
        PLAY_UNTIL(!has_spare || supervisor_spare_pid());
        listen_for(INFINITY, has_spare ? 0.2 : 0.5);
        /* The first kill comes just after a frame of the game, which is the worst moment. */
        monitor_await_phase((double)round / rounds(KILLS));
        time_crash(times);
    }
    bool is_met = measurements_quantile(&times->sound_ms, 1) <= TARGET_MS;
    note_range(formatted("%s: %s", server_name(), *flags ? flags : scene->name), &times->sound_ms,
               has_spare ? formatted("; all <= %d: %s", TARGET_MS, is_met ? "met" : "MISSED") : "");
    note_range("  silence at the sink", &times->silence_ms, "");
    if (scene->has_game_sounds)
        note_range("  until every clip is loaded again", &times->clips_ms, "");
    else
        note_cost_of_spare();
    stop_scene();
}

static void crash_on_server(void)
{
    time_crashes(&empty_scene, "");
    time_crashes(&game_scene, "");
    time_crashes(&game_scene, "--block 128");
    time_crashes(&crowded_scene, "");
}

static void crash_with_500_mb(void)
{
    time_crashes(&large_scene, "");
}

void bench_crash_large(void)
{
    make_sounds();
    on_each_server(crash_with_500_mb);
}

void bench_crash(void)
{
    make_sounds();
    on_each_server(crash_on_server);
}

static void crash_without_spare(void)
{
    time_crashes(&game_scene, "--spare off");
}

void bench_restart(void)
{
    make_sounds();
    on_each_server(crash_without_spare);
}

/* A recording of the monitor's left channel. */
struct take {
    int64_t frames;
    float samples[TIMEOUT_S * RATE];
};

static void record_more(struct take *take)
{
    struct monitor_chunk chunk;
    monitor_read(&chunk);
    assert_true(take->frames + chunk.count <= TIMEOUT_S * RATE);
    for (int i = 0; i < chunk.count; i++)
        take->samples[take->frames++] = chunk.frames[i][LEFT];
}

static void record_for(struct take *take, double seconds)
{
    for (double until_s = monotonic_s() + seconds; monotonic_s() < until_s;)
        record_more(take);
}

/* Returns the frame of the noise with which a window of the recording begins. */
static int place_in_noise(const float *window)
{
    int best = 0;
    float best_match = 0;
    for (int place = 0; place < NOISE_FRAMES; place++) {
        float match = 0;
        for (int i = 0; i < WINDOW_FRAMES / 4; i++)
            match += window[i] * noise[(place + i) % NOISE_FRAMES];
        best = match > best_match ? place : best;
        best_match = fmaxf(match, best_match);
    }
    return best;
}

static double level_db(const float *window)
{
    double power = 0;
    for (int i = 0; i < WINDOW_FRAMES; i++)
        power += (double)(window[i] * window[i]) / WINDOW_FRAMES;
    return 20 * log10(sqrt(power) / (NOISE_LEVEL * CENTRED));
}

struct handover_figures {
    struct measurements command_ms, lowest_db, highest_db, shift_ms;
};

static void time_handover(struct handover_figures *figures, struct take *take)
{
    take->frames = 0;
    listen_for(INFINITY, 0.1);
    record_for(take, 0.05);
    double start_s = monotonic_s();
    pid_t command = process_start(FOLEYCTL " restart >/dev/null");
    for (siginfo_t end = {0}; !end.si_pid; waitid(P_PID, (id_t)command, &end, WEXITED | WNOHANG | WNOWAIT))
        record_more(take);
    measurements_add(&figures->command_ms, (monotonic_s() - start_s) * 1000);
    assert_int_equal(process_end(command, 0), 0);
    record_for(take, 0.15);
    int64_t last = take->frames - WINDOW_FRAMES;
    double lowest_db = 0, highest_db = 0;
    for (int64_t first = 0; first <= last; first += WINDOW_FRAMES / 10) {
        double db = level_db(take->samples + first);
        lowest_db = fmin(lowest_db, db);
        highest_db = fmax(highest_db, db);
    }
    measurements_add(&figures->lowest_db, lowest_db);
    measurements_add(&figures->highest_db, highest_db);
    int64_t shift = place_in_noise(take->samples + last) - place_in_noise(take->samples) - last;
    measurements_add(&figures->shift_ms, 1000 * fabs(remainder((double)shift, NOISE_FRAMES)) / RATE);
}

static void time_handovers(const struct scene *scene)
{
    struct handover_figures *figures = keep(calloc(1, sizeof *figures));
    struct take *take = keep(malloc(sizeof *take));
    foley *game = start_scene(scene, scene->has_crowd ? ON_DEVICE " --voices 256 --hrtf on" : ON_DEVICE);
    stalls_watch();
    for (int round = 0; round < rounds(scene->has_large_clips ? HANDOVERS / 3 : HANDOVERS); round++) {
        time_handover(figures, take);
        PLAY_UNTIL(has_all_clips(game));
    }
    struct stalls stalls = stalls_finish();
    double lowest_db = measurements_quantile(&figures->lowest_db, 0),
           highest_db = measurements_quantile(&figures->highest_db, 1),
           shift_ms = measurements_quantile(&figures->shift_ms, 1);
    note_range(formatted("%s: foleyctl restart, %s", server_name(), scene->name), &figures->command_ms, "");
    note("  the quietest and the loudest 10 ms", "%+9.1f dB, %+.1f dB; within 4: %s", lowest_db, highest_db,
         fmax(-lowest_db, highest_db) <= 4 ? "met" : "MISSED");
    note("  the largest shift of the position", "%9.2f ms; <= 2: %s", shift_ms,
         shift_ms <= 2 ? "met" : "MISSED");
    if (stalls.count)
        note("  stalls of the whole machine meanwhile", "%9d, of up to %.0f ms", stalls.count,
             1000 * stalls.longest_s);
    stop_scene();
}

static void hand_over_on_server(void)
{
    for (size_t i = 0; i < sizeof handover_scenes / sizeof *handover_scenes; i++)
        time_handovers(&handover_scenes[i]);
}

void bench_handover(void)
{
    make_sounds();
    on_each_server(hand_over_on_server);
}
