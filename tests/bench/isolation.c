/* What one client's worst behaviour does to a steady tone in another client, on the real clock. */
#include "tests/bench/bench.h"
#include "tests/bench/stalls.h"
#include "tests/support/heavy_batches.h"
#include "tests/support/other_process.h"

#define TONE_LEVEL 0.5

/* One row of the benchmark. */
struct offence {
    const char *name;
    const char *flags; /* These are added to the daemon's. */
    void (*commit)(struct session *offender);
    /* Prints the row, from what reached the sound server's sink during the offence and for a second after. */
    void (*judge)(const char *name, struct samples heard, double underruns);
};

static void reparent(struct session *offender)
{
    send_batch(offender, nested_channels(NULL, 0));
    send_batch(offender, reparentings());
}

static void play_under_nested_limits(struct session *offender)
{
    send_steady_clip(offender, 1, 1e-7f, 1);
    send_batch(offender, nested_channels("quietest", 1024));
    send_batch(offender, starts("play", 1, LIMIT_VOICES, "{'channel': 63}"));
}

/* The shot is on the left, so the right shows what happens to the tone. */
static void play_loud_shot(struct session *offender)
{
    send_steady_clip(offender, 1, 1, 0.01);
    send_batch(offender, starts("play", 1, 1, "{'gain': 16, 'pan': -1}"));
}

static void switch_hrtf(struct session *offender)
{
    send_steady_clip(offender, 1, 1e-7f, 1);
    send_batch(offender, starts("loop", 1, 16, "{'position': [1, 0, 0]}"));
    for (int i = 0; i < 60; i++) {
        session_send(offender, false, "hrtf", json_pack("{ss}", "mode", i % 2 ? "off" : "on"), -1);
        sleep_until(monotonic_s() + 0.03);
    }
}

static void judge_level(const char *name, struct samples heard, double underruns, double most_db)
{
    double lowest_db = 0, step = 0;
    int64_t low_frames = 0;
    for (int64_t frame = 1; frame < heard.frames; frame++) {
        double now = samples_at(heard, frame, RIGHT), db = decibels(fabs(now) / (TONE_LEVEL * CENTRED));
        lowest_db = fmin(lowest_db, db);
        low_frames += db < -0.5;
        step = fmax(step, fabs(now - samples_at(heard, frame - 1, RIGHT)));
    }
    double low_ms = 1000.0 * (double)low_frames / heard.rate;
    note(name, "%9.2f dB at the lowest, %.0f ms below -0.5 dB, largest step %.4f, %.0f underruns: %s",
         lowest_db, low_ms, step, underruns,
         lowest_db >= -most_db && low_ms <= 150 && step < 0.01 ? "met" : "MISSED");
}

static void judge_at_most_6_db(const char *name, struct samples heard, double underruns)
{
    judge_level(name, heard, underruns, 6);
}

static void judge_untouched(const char *name, struct samples heard, double underruns)
{
    judge_level(name, heard, underruns, 0.01);
}

static void judge_gaps(const char *name, struct samples heard, double underruns)
{
    double gap_ms = 1000.0 * (double)samples_longest_gap(heard, TONE_LEVEL * CENTRED / 2) / heard.rate;
    note(name, "%9.4g ms gap, %.0f underruns, most work %.2f budgets; no gap: %s", gap_ms, underruns,
         rig_status("mixer.work_high_water") / rig_status("mixer.work_budget"),
         gap_ms > 0 ? "MISSED" : "met");
}

static const struct offence offences[] = {
    {"another client plays a 10 ms shot at gain 16", "", play_loud_shot, judge_at_most_6_db},
    {"another client switches its HRTF wish every 30 ms", "", switch_hrtf, judge_untouched},
    {"another client sends 37,000 re-parentings", "", reparent, judge_gaps},
    {"another client sends 16,384 plays under nested limits", "", play_under_nested_limits, judge_gaps},
};

static void measure(const struct offence *offence, const char *recording)
{
    foley *game = rig_start(formatted(ON_DEVICE " %s", offence->flags));
    foley_loop(game, PLAIN(steady(game, TONE_LEVEL, 1)));
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    struct session offender;
    assert_true(session_open_from_another_process(&offender, "offender"));
    sleep_until(monotonic_s() + 1.5);
    double start_s = monotonic_s(), underruns = rig_status("underruns");
    stalls_watch();
    offence->commit(&offender);
    sleep_until(monotonic_s() + 1);
    struct stalls stalls = stalls_finish();
    offence->judge(offence->name, sound_server_heard(recording, monotonic_s() - start_s),
                   rig_status("underruns") - underruns);
    if (stalls.count)
        note("  meanwhile", "the machine itself stalled %d times", stalls.count);
    session_close(&offender);
    stop_foley();
}

void bench_isolation(void)
{
    if (!is_installed("pulseaudio"))
        return;
    sound_server_choose();
    sound_server_start(PULSEAUDIO);
    const char *recording = sound_server_record("first");
    for (size_t i = 0; i < sizeof offences / sizeof *offences; i++)
        measure(&offences[i], recording);
}
