#include "tests/support/noise_bed.h"

#include "protocol/base/clock.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PEAK 0.3
#define FRAME_S (1.0 / 60)
/* A restart is judged from this long before it until this long after it. */
#define MARGIN_S 0.25

enum { LOOP_FRAMES = RATE, MATCH_FRAMES = 256, WINDOW_FRAMES = RATE / 100, APLAY_LOOPS = 180 };

void noise_bed_play(const struct noise_bed *bed, double seconds)
{
    for (double until_s = monotonic_s() + seconds; monotonic_s() < until_s; usleep(FRAME_S * 1e6))
        foley_update(bed->game);
}

static bool is_heard(const struct noise_bed *bed)
{
    noise_bed_play(bed, FRAME_S);
    struct samples output = sound_server_heard(bed->recording, MARGIN_S);
    return output.frames == (int64_t)(MARGIN_S * RATE) && samples_longest_gap(output, 1e-4) < 10;
}

void noise_bed_await(const struct noise_bed *bed)
{
    AWAIT(is_heard(bed));
}

static struct noise_bed start_silent(const char *flags)
{
    float *noise = keep(calloc(LOOP_FRAMES + MATCH_FRAMES, sizeof(float)));
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < LOOP_FRAMES + MATCH_FRAMES; i++)
        noise[i] = i < LOOP_FRAMES ? (float)(PEAK * (2 * erand48(seed) - 1)) : noise[i - LOOP_FRAMES];
    struct noise_bed bed = {.recording = sound_server_record("first"), .noise = noise};
    bed.game = rig_start(formatted(ON_DEVICE " %s", flags));
    return bed;
}

static struct noise_bed settle(struct noise_bed bed)
{
    noise_bed_await(&bed);
    /* The noise may have faded in, if it began before the mixer had opened. */
    noise_bed_play(&bed, MARGIN_S);
    return bed;
}

struct noise_bed noise_bed_start(const char *flags)
{
    struct noise_bed bed = start_silent(flags);
    foley_loop(bed.game, PLAIN(foley_load_pcm(bed.game, bed.noise, LOOP_FRAMES, FOLEY_F32, RATE, 1)));
    return settle(bed);
}

struct noise_bed noise_bed_start_in_aplay(void)
{
    struct noise_bed bed = start_silent("");
    FILE *file = fopen(sandbox_path("noise.raw"), "wb");
    assert_non_null(file);
    for (int i = 0; i < APLAY_LOOPS; i++)
        assert_int_equal(fwrite(bed.noise, sizeof(float), LOOP_FRAMES, file), LOOP_FRAMES);
    assert_int_equal(fclose(file), 0);
    process_start(FOLEYCTL " run -- aplay -q -t raw -f FLOAT_LE -r %d %s", RATE, sandbox_path("noise.raw"));
    return settle(bed);
}

/* Returns the frame of the loop that is heard at a frame of the output. */
static int place_at(const struct noise_bed *bed, struct samples output, int64_t frame)
{
    int place = 0;
    float best = 0;
    for (int candidate = 0; candidate < LOOP_FRAMES; candidate++) {
        float match = 0;
        for (int i = 0; i < MATCH_FRAMES; i++)
            match += bed->noise[candidate + i] * samples_at(output, frame + i, LEFT);
        if (match > best) {
            best = match;
            place = candidate;
        }
    }
    return place;
}

static double recorded_s(const struct noise_bed *bed)
{
    struct stat file = {0};
    stat(bed->recording, &file);
    return (double)file.st_size / (2 * sizeof(float) * RATE);
}

static struct heard_restart judge(const struct noise_bed *bed, struct samples output)
{
    struct heard_restart heard = {.gap_ms = 1000.0 * (double)samples_longest_gap(output, 1e-4) / RATE};
    double usual = samples_rms(samples_part(output, 0, MARGIN_S / 2), LEFT);
    assert_between(usual, PEAK / 10, PEAK);
    for (int64_t frame = 0; frame + WINDOW_FRAMES <= output.frames; frame += WINDOW_FRAMES / 10) {
        struct samples window = {output.values + 2 * frame, WINDOW_FRAMES, 2, RATE};
        double level_db = decibels(fmax(samples_rms(window, LEFT) / usual, 1e-6));
        heard.lowest_db = fmin(heard.lowest_db, level_db);
        heard.highest_db = fmax(heard.highest_db, level_db);
    }
    double length_s = (double)output.frames / RATE;
    heard.after_db =
        decibels(samples_rms(samples_part(output, length_s - MARGIN_S / 2, length_s), LEFT) / usual);
    int64_t last = output.frames - MATCH_FRAMES;
    double late = (double)(last - place_at(bed, output, last) + place_at(bed, output, 0));
    heard.shift_ms = 1000 * remainder(late, LOOP_FRAMES) / RATE;
    return heard;
}

static bool has_ended(pid_t pid)
{
    siginfo_t news = {0};
    return waitid(P_PID, (id_t)pid, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid;
}

struct heard_restart noise_bed_restart(const struct noise_bed *bed)
{
    double from_s = recorded_s(bed) - MARGIN_S, start_s = monotonic_s();
    pid_t pid = process_start(FOLEYCTL " restart >%s 2>&1", sandbox_path("restart.log"));
    while (!has_ended(pid))
        noise_bed_play(bed, FRAME_S / 2);
    double took_s = monotonic_s() - start_s;
    if (process_end(pid, 0) != 0)
        fail_msg("%s%s", file_text(sandbox_path("restart.log")), rig_log());
    noise_bed_play(bed, MARGIN_S);
    noise_bed_await(bed);
    struct heard_restart heard = judge(bed, sound_server_heard(bed->recording, recorded_s(bed) - from_s));
    heard.took_s = took_s;
    return heard;
}

bool restart_was_inaudible(struct heard_restart heard)
{
    return heard.lowest_db >= -4 && heard.highest_db <= 4 && fabs(heard.shift_ms) <= 2;
}

const char *restart_text(struct heard_restart heard)
{
    return formatted("%+.1f to %+.1f dB, moved by %+.2f ms, silent for %.0f ms, in %.2f s", heard.lowest_db,
                     heard.highest_db, heard.shift_ms, heard.gap_ms, heard.took_s);
}

/* The servers' main threads carry sound too. They get priority, so that a busy machine makes no gaps there.
 */
struct sound_server noise_bed_start_server(enum server_kind kind)
{
    struct sound_server server = sound_server_start(kind);
    for (int i = 0; i < server.count; i++)
        process_run("chrt --fifo --pid 4 %d", (int)server.pids[i]);
    if (kind == PIPEWIRE)
        sound_server_choose_natively();
    return server;
}

void noise_bed_choose_single_card(void)
{
    sound_server_route_alsa();
    const char *settings =
        formatted("pcm.default { type hooks slave.pcm { type pulse } hooks.0 { type single } }\n"
                  "pcm_hook_type.single { lib \"%s\" install single_card_install }\n",
                  (char *)keep(realpath(BUILD_DIR "/single_card.so", NULL)));
    file_write(sandbox_path("alsa.conf"), settings, strlen(settings));
    setenv("ALSOFT_DRIVERS", "alsa", 1);
}
