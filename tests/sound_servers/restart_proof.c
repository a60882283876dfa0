/* "make check-restarts": restarts at the sinks of both sound servers, by the hundred, with much loaded, and
 * with other settings. Every one must be inaudible, so it needs real-time priority or an idle machine.
 * FOLEY_RESTARTS changes the number in a run. */
#include "tests/support/noise_bed.h"

#include "protocol/base/clock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CLIPS = 100, CLIP_FRAMES = 5000000 / sizeof(float) };

/* A virtual machine can stop altogether for longer than a sink's buffer lasts. A thread on each core, with a
 * priority above that of all sound, counts the times that it was held up for this long. */
#define STALL_S 0.004
static atomic_int stalls;

static void *watch_core(void *unused)
{
    (void)unused;
    static atomic_int next_core;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(next_core++, &cores);
    if (sched_setaffinity(0, sizeof cores, &cores) != 0 ||
        sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){99}) != 0)
        return NULL;
    for (;;) {
        double before_s = monotonic_s();
        usleep(1000);
        stalls += monotonic_s() - before_s > STALL_S;
    }
}

static void watch_cores(void)
{
    pthread_t thread;
    for (long i = 0; i < sysconf(_SC_NPROCESSORS_CONF); i++)
        if (pthread_create(&thread, NULL, watch_core, NULL) == 0)
            pthread_detach(thread);
}

/* Returns false if the machine stalled meanwhile and that could be heard, which says nothing of the daemon.
 */
static bool try_restart(const struct noise_bed *bed, bool level_may_change, struct heard_restart *heard)
{
    static int stalls_seen;
    *heard = noise_bed_restart(bed);
    if (level_may_change) {
        heard->lowest_db -= fmin(heard->after_db, 0);
        heard->highest_db -= fmax(heard->after_db, 0);
    }
    bool has_stalled = stalls != stalls_seen;
    stalls_seen = stalls;
    if (!has_stalled || restart_was_inaudible(*heard))
        return true;
    /* The next restart is judged from a little before it begins. */
    noise_bed_play(bed, 0.3);
    return false;
}

static void start_server(enum server_kind kind)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_cores);
    noise_bed_start_server(kind);
}

static int restarts(int usual)
{
    const char *text = getenv("FOLEY_RESTARTS");
    return text ? (int)strtol(text, NULL, 10) : usual;
}

/* Returns how many were audible. */
static int run_restarts(const struct noise_bed *bed, int count, double pause_s)
{
    struct heard_restart worst = {0};
    double all_shifts_ms = 0;
    int audible = 0, spoilt = 0;
    for (int i = 0; i < count; i++) {
        struct heard_restart heard;
        while (!try_restart(bed, false, &heard))
            assert_in_range(++spoilt, 0, 3 * count);
        if (!restart_was_inaudible(heard))
            print_message("restart %d, audible restart %d: %s\n", i + 1, ++audible, restart_text(heard));
        worst = (struct heard_restart){
            fmin(worst.lowest_db, heard.lowest_db),     fmax(worst.highest_db, heard.highest_db),
            fmax(worst.shift_ms, fabs(heard.shift_ms)), fmax(worst.gap_ms, heard.gap_ms),
            fmax(worst.took_s, heard.took_s),           0};
        all_shifts_ms += heard.shift_ms;
        noise_bed_play(bed, pause_s);
    }
    print_message("the worst of %d: %s; in all, moved by %+.2f ms\n", count, restart_text(worst),
                  all_shifts_ms);
    print_message("%d more were spoilt by a stall of the whole machine\n", spoilt);
    return audible;
}

static void expect_none_audible(int audible)
{
    if (audible)
        fail_msg(
            "%d could be heard:\n%s", audible,
            process_run("grep -Ev 'listening|asks for|handed over|playing on' %s", sandbox_path("log")).text);
}

static void check_running(enum server_kind kind)
{
    start_server(kind);
    struct noise_bed bed = noise_bed_start("");
    expect_none_audible(run_restarts(&bed, restarts(100), 0));
}

static void check_loaded(enum server_kind kind)
{
    start_server(kind);
    struct noise_bed bed = noise_bed_start("");
    float *samples = keep(calloc(CLIP_FRAMES, sizeof(float)));
    for (int i = 0; i < CLIPS; i++) {
        samples[0] = (float)i / CLIPS;
        foley_load_pcm(bed.game, samples, CLIP_FRAMES, FOLEY_F32, RATE, 1);
        assert_int_equal(foley_wait_loaded(bed.game, TIMEOUT_S), FOLEY_OK);
    }
    assert_between(rig_status("memory_bytes"), 500e6, 600e6);
    noise_bed_play(&bed, 1);
    expect_none_audible(run_restarts(&bed, restarts(10), 0));
}

/* The loops are too quiet to change the level, but every one of them is mixed. */
static void check_crowded(enum server_kind kind)
{
    start_server(kind);
    struct noise_bed bed = noise_bed_start("--voices 256 --hrtf on");
    foley_clip clip = tone(bed.game, 300, 1, 0.001);
    foley_set_reverb_preset(bed.game, "generic", 0);
    for (int i = 0; i < 255; i++)
        foley_loop(bed.game, WITH(sound_at(clip, 4 * sinf((float)i), 0, 4 * cosf((float)i)),
                                  s.pitch = 0.8f + (float)i / 600));
    noise_bed_play(&bed, 1);
    assert_int_equal(rig_status("voices.real"), 256);
    /* Each old daemon has the time to let its reverb die away before the next restart. */
    expect_none_audible(run_restarts(&bed, restarts(30), 2));
}

static void check_aplay(enum server_kind kind)
{
    start_server(kind);
    struct noise_bed bed = noise_bed_start_in_aplay();
    expect_none_audible(run_restarts(&bed, restarts(20), 0));
}

static void configure(const char *line)
{
    mkdir(sandbox_path("foley"), 0700);
    file_write(sandbox_path("foley/foley.conf"), line, strlen(line));
}

/* Returns how many of the two restarts were audible. */
static int change_and_change_back(const struct noise_bed *bed, const char *line)
{
    /* PulseAudio's downmix of 5.1 is over 4 dB quieter than stereo, with or without a restart. */
    bool level_may_change = strstr(line, "speakers");
    struct heard_restart there, back;
    for (int spoilt = 0;; spoilt++) {
        assert_in_range(spoilt, 0, 20);
        configure(line);
        bool counts = try_restart(bed, level_may_change, &there);
        configure("");
        if (try_restart(bed, level_may_change, &back) && counts)
            break;
    }
    print_message("to   %-16s %s\nfrom %-16s %s\n", line, restart_text(there), line, restart_text(back));
    return !restart_was_inaudible(there) + !restart_was_inaudible(back);
}

static void check_changes(enum server_kind kind)
{
    const char *lines[] = {"rate = 44100", "block = 128", "block = 1024", "speakers = 5.1", "device = first"};
    start_server(kind);
    /* When PipeWire changes its quantum, the recording of a sink gains or loses a part of a cycle. */
    if (kind == PIPEWIRE)
        assert_int_equal(process_run("pw-metadata -n settings 0 clock.force-quantum %d", BLOCK).status, 0);
    struct noise_bed bed = noise_bed_start("");
    int audible = 0;
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        audible += change_and_change_back(&bed, lines[i]);
    expect_none_audible(audible);
}

#define ON_BOTH(name)             \
    TEST(name##_on_pipewire)      \
    {                             \
        check_##name(PIPEWIRE);   \
    }                             \
    TEST(name##_on_pulseaudio)    \
    {                             \
        check_##name(PULSEAUDIO); \
    }

ON_BOTH(running)
ON_BOTH(loaded)
ON_BOTH(crowded)
ON_BOTH(aplay)
ON_BOTH(changes)

TEST(gap_on_a_card_that_opens_only_once)
{
    start_server(PULSEAUDIO);
    noise_bed_choose_single_card();
    struct noise_bed bed = noise_bed_start("");
    for (int i = 0; i < restarts(10); i++) {
        struct heard_restart heard = noise_bed_restart(&bed);
        print_message("%s\n", restart_text(heard));
        assert_between(heard.gap_ms, 1, 200);
    }
}

RUN_TESTS(RIGGED(running_on_pipewire), RIGGED(running_on_pulseaudio), RIGGED(loaded_on_pipewire),
          RIGGED(loaded_on_pulseaudio), RIGGED(crowded_on_pipewire), RIGGED(crowded_on_pulseaudio),
          RIGGED(aplay_on_pipewire), RIGGED(aplay_on_pulseaudio), RIGGED(changes_on_pipewire),
          RIGGED(changes_on_pulseaudio), RIGGED(gap_on_a_card_that_opens_only_once))
