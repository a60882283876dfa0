/* How long sound takes to reach a PulseAudio sink's monitor, after a call, after the daemon's start, or after
 * a lost device returns. Also how often that sound drops out. */
#include "tests/bench/openal_game.h"
#include "tests/bench/stalls.h"
#include "tests/support/soundfile.h"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOW_LATENCY " --block 128"
#define BACKGROUND_LEVEL 0.0005 /* each of the voices that play throughout */
#define CLICK 0.25

enum { CLICKS = 12, BACKGROUND_VOICES = 120, DROPOUT_S = 300 };

static int monitor_fd = -1;

static void open_monitor(const char *sink)
{
    const char *path = sandbox_path(formatted("%s.fifo", sink));
    if (monitor_fd >= 0)
        close(monitor_fd);
    unlink(path);
    mkfifo(path, 0600);
    process_start("parec -d %s.monitor --raw --format=float32le --rate=48000 --channels=2 "
                  "--latency-msec=5 >%s 2>/dev/null",
                  sink, path);
    monitor_fd = open(path, O_RDONLY | O_CLOEXEC);
}

struct listening {
    double onset_s; /* when the first sample above the level was at the monitor; 0 for none */
    int gaps;       /* times that the sound fell silent */
    int stall_gaps; /* those of them that came just after the machine had stalled */
};

/* Reads the monitor until a sample passes the level or the time is up, and updates the game at least once a
 * millisecond. */
static struct listening listen_for(double level, double seconds)
{
    struct listening heard = {0};
    bool sounding = false;
    for (double until_s = monotonic_s() + seconds; monotonic_s() < until_s && heard.onset_s == 0;) {
        float frames[4096][2];
        ssize_t count = poll(&(struct pollfd){monitor_fd, POLLIN, 0}, 1, 1) > 0
                            ? read(monitor_fd, frames, sizeof frames) / 8
                            : 0;
        double now_s = monotonic_s();
        for (ssize_t i = count - 1; i >= 0; i--)
            heard.onset_s = fabsf(frames[i][0]) > level ? now_s - (double)(count - i) / RATE : heard.onset_s;
        for (ssize_t i = 0; i < count; sounding = frames[i++][0] != 0) {
            heard.gaps += sounding && frames[i][0] == 0;
            heard.stall_gaps += sounding && frames[i][0] == 0 && stalls_just_now();
        }
        if (rig.game_count)
            foley_update(rig.games[0]);
    }
    return heard;
}

static double time_to_sound(double start_s, double level)
{
    double onset_s = listen_for(level, 10).onset_s;
    assert_true(onset_s > 0);
    return (onset_s - start_s) * 1000;
}

static void time_clicks(struct measurements *results, void (*click)(void *player), void *player)
{
    listen_for(INFINITY, 0.7);
    for (int i = 0; i < CLICKS; i++) {
        double start_s = monotonic_s();
        click(player);
        measurements_add(results, time_to_sound(start_s, CLICK / 2));
        listen_for(INFINITY, 0.06 + 0.0037 * i);
    }
}

static void foley_click(void *clip)
{
    foley_play(rig.games[0], WITH(sound_of(*(foley_clip *)clip), s.priority = 1));
    foley_update(rig.games[0]);
}

static void openal_click(void *game)
{
    alSourcePlay(((struct openal_game *)game)->shots[0]);
}

static float *constant(double level)
{
    float *samples = hum_samples(0);
    for (int i = 0; i < RATE; i++)
        samples[i] = (float)level;
    return samples;
}

static void run_openal(struct measurements *results, int period)
{
    const char *settings = formatted("[general]\nperiod_size=%d\nperiods=3\n", period),
               *path = sandbox_path("tuned.conf");
    file_write(path, settings, period ? strlen(settings) : 0);
    setenv("ALSOFT_CONF", path, 1);
    struct openal_game game;
    openal_game_open(&game, NULL);
    openal_game_start_loops(&game, BACKGROUND_VOICES, openal_game_buffer(constant(BACKGROUND_LEVEL), RATE),
                            0);
    alSourcei(game.shots[0], AL_BUFFER, (ALint)openal_game_buffer(constant(2 * CLICK), 240));
    time_clicks(results, openal_click, &game);
}

static foley_clip start_background(const char *flags)
{
    foley *game = rig_start(flags);
    foley_clip background = steady(game, BACKGROUND_LEVEL, 1);
    for (int i = 0; i < BACKGROUND_VOICES; i++)
        foley_loop(game, AT(background, 0, 0, -1));
    return steady(game, 2 * CLICK, 0.005);
}

static bool start_pulse(void)
{
    if (!is_installed("pulseaudio"))
        return false;
    sound_server_start(PULSEAUDIO);
    open_monitor("first");
    return true;
}

void bench_latency(void)
{
    static struct measurements ours[2], theirs[3];
    if (!start_pulse())
        return;
    for (int round = 0; round < 3; round++) {
        for (int low = 0; low < 2; low++) {
            foley_clip click = start_background(low ? ON_DEVICE LOW_LATENCY : ON_DEVICE);
            time_clicks(&ours[low], foley_click, &click);
            stop_foley();
        }
        for (int i = 0; i < 3; i++)
            in_child(run_openal, &theirs[i], i ? 512 >> i : 0);
    }
    report("play to sound, against OpenAL's defaults", "ms", &ours[0], &theirs[0], 0.6);
    report("  against OpenAL at the same period", "ms", &ours[0], &theirs[1], 0);
    report("with" LOW_LATENCY ", against OpenAL's defaults", "ms", &ours[1], &theirs[0], 0.4);
    report("  against OpenAL at the same period", "ms", &ours[1], &theirs[2], 0);
}

static void count_dropouts(const char *measure)
{
    stalls_watch();
    listen_for(INFINITY, 2);
    struct listening heard = listen_for(INFINITY, DROPOUT_S);
    struct stalls stalls = stalls_finish();
    note(measure, "%9d, %d of them after one of the machine's %d stalls (the longest %.0f ms)", heard.gaps,
         heard.stall_gaps, stalls.count, stalls.longest_s * 1000);
}

/* The rival plays on another sink at the same time, so that both meet the same stalls. */
static pid_t start_rival_beside(void)
{
    pid_t child = fork();
    if (child == 0) {
        struct openal_game game;
        setenv("PULSE_SINK", "second", 1);
        openal_game_open(&game, NULL);
        openal_game_start_loops(&game, BACKGROUND_VOICES,
                                openal_game_buffer(constant(BACKGROUND_LEVEL), RATE), 0);
        open_monitor("second");
        assert_true(listen_for(BACKGROUND_LEVEL, 10).onset_s > 0);
        count_dropouts("  OpenAL's defaults meanwhile");
        _exit(0);
    }
    return child;
}

void bench_dropouts(void)
{
    for (int low = 0; low < 2 && (low || start_pulse()); low++) {
        pid_t rival = start_rival_beside();
        start_background(low ? ON_DEVICE LOW_LATENCY : ON_DEVICE);
        assert_true(listen_for(BACKGROUND_LEVEL, 10).onset_s > 0);
        count_dropouts(low ? "dropouts in five minutes with" LOW_LATENCY : "dropouts in five minutes");
        note("  blocks in the queue at the end", "%9.0f", rig_status("output.queue"));
        stop_foley();
        assert_int_equal(process_end(rival, 0), 0);
    }
}

static void load_game_sounds(foley *game)
{
    glob_t found = {0};
    const char *corpus = getenv("FOLEY_CORPUS"), *made = sandbox_path("effect.ogg"),
               *music = sandbox_path("music.ogg");
    if (corpus)
        glob(formatted("%s/game/*.ogg", corpus), 0, NULL, &found);
    soundfile_save(&(struct soundfile){SOUNDFILE_VORBIS, 44100, .frames = 44100}, made);
    soundfile_save(&(struct soundfile){SOUNDFILE_VORBIS, 44100, 2, 30 * 44100, .peak = 0.6}, music);
    for (size_t i = 0; i < 108; i++) {
        foley_clip clip = foley_load_file(game, i < found.gl_pathc ? found.gl_pathv[i] : made);
        if (i < 64)
            foley_loop(game, WITH(sound_at(clip, (float)i - 32, 0, -3), s.gain = 0.02f));
    }
    foley_stream_file(game, WITH(sound_of((foley_clip){0}), s.repeat = 0), music);
    globfree(&found);
}

void bench_restart(void)
{
    static struct measurements times, whole;
    if (!start_pulse())
        return;
    load_game_sounds(rig_start(ON_DEVICE));
    for (int round = 0; round < 2 * ROUNDS; round++) {
        listen_for(INFINITY, 1);
        rig_kill(SIGKILL);
        listen_for(INFINITY, 0.1);
        double start_s = monotonic_s();
        rig.pid = process_start(FOLEYD " 2>/dev/null");
        measurements_add(&times, time_to_sound(start_s, 0.1));
        assert_int_equal(foley_wait_loaded(rig.games[0], TIMEOUT_S), FOLEY_OK);
        measurements_add(&whole, (monotonic_s() - start_s) * 1000);
    }
    note("new daemon's start to the music", "%9.4g ms, at worst %.0f; <= 100: %s",
         measurements_quantile(&times, 0.5), measurements_quantile(&times, 1),
         measurements_quantile(&times, 0.5) <= 100 ? "met" : "MISSED");
    note("  to all 108 clips loaded", "%9.4g ms", measurements_quantile(&whole, 0.5));
}

void bench_waking(void)
{
    static struct measurements woken, returned;
    if (!is_installed("pulseaudio"))
        return;
    struct sound_server server = sound_server_start(PULSEAUDIO);
    open_monitor("first");
    foley *game = rig_start(ON_DEVICE " --rest 0.1");
    foley_clip click = steady(game, 2 * CLICK, 0.005);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        listen_for(INFINITY, 0.5);
        double start_s = monotonic_s();
        foley_click(&click);
        measurements_add(&woken, time_to_sound(start_s, CLICK / 2));
    }
    note("play to sound on a resting device", "%9.4g ms", measurements_quantile(&woken, 0.5));
    foley_loop(game, PLAIN(click));
    for (int round = 0; round < ROUNDS; round++) {
        listen_for(INFINITY, 0.3);
        sound_server_kill(&server);
        sleep_until(monotonic_s() + 0.5 + 0.07 * round);
        double start_s = monotonic_s();
        server = sound_server_start(PULSEAUDIO);
        open_monitor("first");
        measurements_add(&returned, time_to_sound(start_s, CLICK / 2));
    }
    note("starting PulseAudio again to sound", "%9.4g ms, at worst %.0f",
         measurements_quantile(&returned, 0.5), measurements_quantile(&returned, 1));
}

void bench_overload(void)
{
    if (!start_pulse())
        return;
    rig.prefix = "taskset -c 0";
    foley *game = rig_start(ON_DEVICE " --voices 1024 --hrtf on");
    foley_clip background = steady(game, BACKGROUND_LEVEL, 1);
    for (int i = 0; i < 1024; i++)
        foley_loop(game, WITH(sound_at(background, 3, 0, -1), s.pitch = 1.1f));
    stalls_watch();
    int early = listen_for(INFINITY, 3).gaps;
    double underruns = rig_status("underruns");
    struct listening late = listen_for(INFINITY, 20);
    stalls_finish();
    note("1,024 HRTF voices on one core",
         "%9d dropouts in 3 s, then %d in 20 s; cap %.0f, load %.0f%%, queue %.0f", early, late.gaps,
         rig_status("mixer.cap"), 100 * rig_status("mixer.load"), rig_status("output.queue"));
    note("  in those 20 s", "%9.0f underruns, and %d dropouts after a stall of the machine",
         rig_status("underruns") - underruns, late.stall_gaps);
}

static void flood(struct measurements *unused, int seconds)
{
    (void)unused;
    foley *game = foley_open("flood", NULL);
    foley_clip clip = steady(game, 1e-7, 0.01);
    for (double until_s = monotonic_s() + seconds; monotonic_s() < until_s; foley_update(game))
        for (int i = 0; i < 2000; i++)
            foley_play(game, WITH(sound_of(clip), s.priority = 1000));
}

static void load_much(struct measurements *unused, int seconds)
{
    (void)unused;
    foley *game = foley_open("loader", NULL);
    for (double until_s = monotonic_s() + seconds; monotonic_s() < until_s;) {
        foley_clip clips[20];
        for (int i = 0; i < 20; i++)
            clips[i] = foley_load_file(game, sandbox_path("big.flac"));
        foley_wait_loaded(game, TIMEOUT_S);
        for (int i = 0; i < 20; i++)
            foley_unload(game, clips[i]);
    }
}

void bench_neighbours(void)
{
    static struct measurements unused;
    if (!start_pulse())
        return;
    soundfile_save(&(struct soundfile){SOUNDFILE_FLAC, .channels = 2, .frames = 55 * RATE},
                   sandbox_path("big.flac"));
    save_steady(sandbox_path("background.wav"), BACKGROUND_LEVEL, 10);
    foley_clip click = start_background(ON_DEVICE);
    foley_stream_file(rig.games[0], WITH(sound_of((foley_clip){0}), s.repeat = 0),
                      sandbox_path("background.wav"));
    const char *names[] = {"with no neighbour", "while a neighbour floods", "while a neighbour loads 200 MB"};
    for (int kind = 0; kind < 3; kind++) {
        struct measurements *times = keep(calloc(2, sizeof *times)), *trips = times + 1;
        double underruns = rig_status("underruns");
        pid_t child = kind ? fork() : -1;
        if (child == 0) {
            (kind == 1 ? flood : load_much)(&unused, 6);
            _exit(0);
        }
        time_clicks(times, foley_click, &click);
        int gaps = 0;
        for (int i = 0; i < 200; i++) {
            gaps += listen_for(INFINITY, 0.01).gaps;
            double start_s = monotonic_s();
            rig_call("sync", "{}");
            measurements_add(trips, (monotonic_s() - start_s) * 1000);
        }
        note(names[kind], "%9.4g ms to sound, %d gaps, %.0f underruns, sync within %.2g ms",
             measurements_quantile(times, 0.5), gaps, rig_status("underruns") - underruns,
             measurements_quantile(trips, 1));
        if (kind)
            process_end(child, SIGKILL);
    }
}
