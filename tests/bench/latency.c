/* How long sound takes to reach a sink's monitor, after a call or after a lost device returns.
 * Also how often that sound drops out. */
#include "daemon/output/output.h"
#include "tests/bench/monitor.h"
#include "tests/bench/openal_game.h"
#include "tests/bench/stalls.h"
#include "tests/support/soundfile.h"

#include <signal.h>
#include <unistd.h>

#define LOW_LATENCY " --block 128"
#define BACKGROUND_LEVEL 0.0005 /* each of the voices that play throughout */
#define CLICK 0.25

enum { CLICKS = 50, BACKGROUND_VOICES = 120, DROPOUT_S = 300 };

static const char *const server_names[] = {[PULSEAUDIO] = "PulseAudio", [PIPEWIRE] = "PipeWire"};

static enum server_kind server_kind;
static struct sound_server server;

static double time_to_sound(double start_s, double level)
{
    double onset_s = listen_for(level, 10).onset_s;
    assert_true(onset_s > 0);
    return (onset_s - start_s) * 1000;
}

/* Returns the number of dropouts between the clicks. The pauses differ, so that the clicks fall all over a
 * period. */
static int time_clicks(struct measurements *results, void (*click)(void *player), void *player)
{
    const double longest_period_s = 1024.0 / RATE;
    int gaps = 0;
    listen_for(INFINITY, 0.5);
    for (int i = 0; i < CLICKS; i++) {
        double start_s = monotonic_s();
        click(player);
        struct listening heard = listen_for(CLICK / 2, 0.5);
        double onset_s = heard.onset_s;
        /* A dropout may swallow a click. */
        if (onset_s > 0)
            measurements_add(results, (onset_s - start_s) * 1000);
        gaps += onset_s == 0 ? 1 : heard.gaps;
        /* OpenAL Soft 1.25 draws a click out to the end of its period, and that must not pass for the next.
         */
        do
            gaps += (heard = listen_for(CLICK / 2, 0.012)).gaps;
        while (heard.onset_s > 0);
        double until_s = monotonic_s() + longest_period_s * fmod(0.618 * results->count, 1);
        gaps += listen_for(INFINITY, until_s - monotonic_s() - 0.002).gaps;
        sleep_until(until_s);
    }
    return gaps;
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

/* The rival takes OpenAL's own PipeWire back end where its version has one, as it would on a desktop. */
static void start_rival(struct openal_game *game)
{
    if (server_kind == PIPEWIRE) {
        sound_server_prepare_libpipewire();
        setenv("ALSOFT_DRIVERS", "pipewire,pulse", 1);
    }
    openal_game_open(game, NULL);
    openal_game_start_loops(game, BACKGROUND_VOICES, openal_game_buffer(constant(BACKGROUND_LEVEL), RATE), 0);
}

static void run_openal(struct measurements *results, int period)
{
    const char *settings = formatted("[general]\nperiod_size=%d\nperiods=3\n", period),
               *path = sandbox_path("tuned.conf");
    file_write(path, settings, period ? strlen(settings) : 0);
    setenv("ALSOFT_CONF", path, 1);
    struct openal_game game;
    start_rival(&game);
    alSourcei(game.shots[0], AL_BUFFER, (ALint)openal_game_buffer(constant(2 * CLICK), 240));
    time_clicks(results, openal_click, &game);
    process_run("pactl list sink-inputs >%s", sandbox_path("rival.streams"));
    /* PulseAudio can abort if a client leaves while the recorder still holds a block of its shared memory. */
    alcDevicePauseSOFT(game.device);
    listen_for(INFINITY, 0.1);
}

static foley_clip start_background(const char *flags)
{
    foley *game = rig_start(flags);
    foley_clip background = steady(game, BACKGROUND_LEVEL, 1);
    for (int i = 0; i < BACKGROUND_VOICES; i++)
        foley_loop(game, AT(background, 0, 0, -1));
    return steady(game, 2 * CLICK, 0.005);
}

static bool start_server(enum server_kind kind)
{
    if (!is_installed(kind == PULSEAUDIO ? "pulseaudio" : "pipewire") ||
        (kind == PIPEWIRE && !output_has_backend(BACKEND_PIPEWIRE)))
        return false;
    server_kind = kind;
    server = sound_server_start(kind);
    if (kind == PIPEWIRE)
        sound_server_choose_natively();
    monitor_open(kind, "first");
    return true;
}

const char *server_name(void)
{
    return server_names[server_kind];
}

void on_each_server(void (*run)(void))
{
    const char *only = getenv("FOLEY_BENCH_SERVER");
    for (enum server_kind kind = PULSEAUDIO; kind <= PIPEWIRE; kind++) {
        if ((!only || strcasecmp(only, server_names[kind]) == 0) && start_server(kind))
            run();
        sound_server_kill(&server);
    }
}

/* The first comparison is the closest, so it gets one more round than the others. */
static void compare_latency(void)
{
    struct measurements *ours = keep(calloc(2, sizeof *ours)), *theirs = keep(calloc(3, sizeof *theirs));
    int gaps[2] = {0};
    const char *version = "";
    for (int round = 0; round < rounds(3); round++) {
        for (int low = 0; low < (round == 1 ? 1 : 2); low++) {
            foley_clip click = start_background(low ? ON_DEVICE LOW_LATENCY : ON_DEVICE);
            gaps[low] += time_clicks(&ours[low], foley_click, &click);
            version = text_at(rig_call("status", "{}"), "mixer.openal");
            stop_foley();
            in_child(run_openal, &theirs[low], low ? BLOCK / 2 : BLOCK);
        }
        if (round != 1)
            in_child(run_openal, &theirs[2], 0);
    }
    bool is_pipewire = server_kind == PIPEWIRE, is_old = strstr(version, " 1.19");
    bool has_detour = is_pipewire && strstr(file_text(sandbox_path("rival.streams")), "pipewire-pulse");
    const char *name = has_detour ? "PipeWire, the rival through libpulse" : server_names[server_kind];
    report(formatted("%s: against the same period", name), "ms", &ours[0], &theirs[0],
           is_pipewire ? 1.25
           : is_old    ? 1.6
                       : 1.4);
    report("  against OpenAL's defaults", "ms", &ours[0], &theirs[2], is_pipewire ? 0.5 : 0.6);
    report("  with" LOW_LATENCY ", against the same period", "ms", &ours[1], &theirs[1], 0);
    report("  with" LOW_LATENCY ", against OpenAL's defaults", "ms", &ours[1], &theirs[2], 0.4);
    note("  Foley's dropouts meanwhile", "%9d, and %d with" LOW_LATENCY, gaps[0], gaps[1]);
}

void bench_latency(void)
{
    on_each_server(compare_latency);
}

static double dropout_s(void)
{
    const char *seconds = getenv("FOLEY_DROPOUT_SECONDS");
    return seconds ? strtod(seconds, NULL) : DROPOUT_S;
}

static void count_dropouts(const char *measure)
{
    stalls_watch();
    listen_for(INFINITY, 2);
    struct listening heard = listen_for(INFINITY, dropout_s());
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
        setenv("PIPEWIRE_NODE", "second", 1);
        monitor_open(server_kind, "second");
        listen_for(INFINITY, 0.5);
        start_rival(&game);
        assert_true(listen_for(BACKGROUND_LEVEL, 10).onset_s > 0);
        count_dropouts("  OpenAL's defaults meanwhile");
        _exit(0);
    }
    return child;
}

static void compare_dropouts(void)
{
    pid_t rival = start_rival_beside();
    start_background(ON_DEVICE);
    assert_true(listen_for(BACKGROUND_LEVEL, 10).onset_s > 0);
    count_dropouts(formatted("dropouts in %g s on %s", dropout_s(), server_names[server_kind]));
    note("  by the daemon's own count", "%9.0f underruns, %.0f of them the device's; queue %.0f at the end",
         rig_status("underruns"), rig_status("output.xruns"), rig_status("output.queue"));
    stop_foley();
    assert_int_equal(process_end(rival, 0), 0);
}

void bench_dropouts(void)
{
    on_each_server(compare_dropouts);
}

/* A real card's sink belongs to WirePlumber, so it goes and comes back with it. */
static double time_wireplumber_restart(void)
{
    process_end(server.pids[1], SIGKILL);
    process_run("pactl unload-module $(pactl list short modules | awk '/sink_name=first / { print $1 }')");
    listen_for(INFINITY, 0.5);
    double start_s = monotonic_s();
    server.pids[1] = sound_server_start_wireplumber();
    process_run(
        "pactl load-module module-null-sink sink_name=first rate=48000 && pactl set-default-sink first");
    monitor_open(PIPEWIRE, "first");
    return time_to_sound(start_s, CLICK / 2);
}

/* The time includes the making of the sinks and the start of the recorder. */
static double time_server_restart(void)
{
    sound_server_kill(&server);
    sleep_until(monotonic_s() + 0.5 + 0.25 * drand48());
    start_server(server_kind);
    return time_to_sound(server.sinks_s, CLICK / 2);
}

static void note_restarts(const char *name, double (*time_one)(void))
{
    struct measurements *times = keep(calloc(1, sizeof *times));
    for (int round = 0; round < ROUNDS; round++) {
        listen_for(INFINITY, 0.3);
        measurements_add(times, time_one());
    }
    note(formatted("  a restarted %s's sink to sound", name), "%9.4g ms, at worst %.0f",
         measurements_quantile(times, 0.5), measurements_quantile(times, 1));
}

static void time_waking(void)
{
    struct measurements *woken = keep(calloc(1, sizeof *woken));
    foley *game = rig_start(ON_DEVICE " --rest 0.1");
    foley_clip click = steady(game, 2 * CLICK, 0.005);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        listen_for(INFINITY, 0.5);
        double start_s = monotonic_s();
        foley_click(&click);
        measurements_add(woken, time_to_sound(start_s, CLICK / 2));
    }
    note(formatted("play to sound on a resting device of %s", server_names[server_kind]), "%9.4g ms",
         measurements_quantile(woken, 0.5));
    foley_loop(game, PLAIN(click));
    note_restarts(server_names[server_kind], time_server_restart);
    if (server_kind == PIPEWIRE)
        note_restarts("WirePlumber", time_wireplumber_restart);
    stop_foley();
}

void bench_waking(void)
{
    on_each_server(time_waking);
}

/* With its tiers, the daemon would not be overloaded. */
static void overload(void)
{
    rig.prefix = formatted("taskset -c 0 %s", server_kind == PIPEWIRE ? rig.prefix : "");
    foley *game = rig_start(ON_DEVICE " --voices 1024 --hrtf on --tiers off");
    foley_clip background = steady(game, BACKGROUND_LEVEL, 1);
    for (int i = 0; i < 1024; i++)
        foley_loop(game, WITH(sound_at(background, 3, 0, -1), s.pitch = 1.1f));
    stalls_watch();
    int early = listen_for(INFINITY, 3).gaps;
    double underruns = rig_status("underruns");
    struct listening late = listen_for(INFINITY, 10);
    stalls_finish();
    note(formatted("1,024 HRTF voices on one core, on %s", server_names[server_kind]),
         "%9d dropouts in 3 s, then %d in 10 s; cap %.0f, load %.0f%%, queue %.0f", early, late.gaps,
         rig_status("mixer.cap"), 100 * rig_status("mixer.load"), rig_status("output.queue"));
    note("  in those 10 s", "%9.0f underruns, and %d dropouts after a stall of the machine",
         rig_status("underruns") - underruns, late.stall_gaps);
    note("  gaps on the device's side in all", "%9.0f", rig_status("output.xruns"));
    stop_foley();
}

void bench_overload(void)
{
    on_each_server(overload);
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
    if (!start_server(PULSEAUDIO))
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
            (kind == 1 ? flood : load_much)(&unused, TIMEOUT_S);
            _exit(0);
        }
        int gaps = time_clicks(times, foley_click, &click);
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
