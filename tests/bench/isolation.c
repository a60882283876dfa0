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

static void judge_gaps(const char *name, struct samples heard, double underruns)
{
    double gap_ms = 1000.0 * (double)samples_longest_gap(heard, TONE_LEVEL * CENTRED / 2) / heard.rate;
    note(name, "%9.4g ms gap, %.0f underruns, most work %.2f budgets; no gap: %s", gap_ms, underruns,
         rig_status("mixer.work_high_water") / rig_status("mixer.work_budget"),
         gap_ms > 0 ? "MISSED" : "met");
}

static const struct offence offences[] = {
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
