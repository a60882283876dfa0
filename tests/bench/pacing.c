/* How long a game with no library thread takes to load many small clips, and to have them again after a
 * restart, at several frame rates. */
#include "tests/bench/bench.h"
#include "tests/support/library_view.h"
#include "tests/support/soundfile.h"

enum { CLIP_FRAMES = 480, TARGET_S = 3, PACING_ROUNDS = 2 };

struct pacing {
    struct measurements load_s, restore_s, update_ms;
};

static void run_until_loaded(foley *game, int frame_rate, struct pacing *results)
{
    double longest_s = 0;
    for (double frame_s = monotonic_s();; sleep_until(frame_s += 1.0 / frame_rate)) {
        double before_s = thread_cpu_s();
        foley_update(game);
        longest_s = fmax(longest_s, thread_cpu_s() - before_s);
        if (library_sent_clips(game) == LIMIT_CLIPS && !library_unanswered_clips(game))
            break;
    }
    measurements_add(&results->update_ms, longest_s * 1000);
    assert_int_equal(rig_status("clients.1.clips"), LIMIT_CLIPS);
}

static void measure(bool from_files, int frame_rate, struct pacing *results)
{
    static const int16_t samples[CLIP_FRAMES];
    foley *game = rig_start(ON_NULL);
    double start_s = monotonic_s();
    for (int i = 0; i < LIMIT_CLIPS; i++)
        if (from_files)
            foley_load_file(game, sandbox_path("small.wav"));
        else
            foley_load_pcm(game, samples, CLIP_FRAMES, FOLEY_S16, 48000, 1);
    run_until_loaded(game, frame_rate, results);
    measurements_add(&results->load_s, monotonic_s() - start_s);
    rig_outage(0);
    start_s = monotonic_s();
    rig_start_daemon(ON_NULL);
    run_until_loaded(game, frame_rate, results);
    measurements_add(&results->restore_s, monotonic_s() - start_s);
    stop_foley();
}

void bench_many_clips(void)
{
    static struct pacing results;
    const int frame_rates[] = {240, FRAME_RATE, 15};
    soundfile_save(&(struct soundfile){.frames = CLIP_FRAMES}, sandbox_path("small.wav"));
    for (int from_files = 0; from_files < 2; from_files++)
        for (size_t i = 0; i < sizeof frame_rates / sizeof *frame_rates; i++) {
            memset(&results, 0, sizeof results);
            for (int round = 0; round < rounds(PACING_ROUNDS); round++)
                measure(from_files, frame_rates[i], &results);
            double load_s = measurements_quantile(&results.load_s, 0.5);
            double restore_s = measurements_quantile(&results.restore_s, 0.5);
            char row[80];
            snprintf(row, sizeof row, "16,384 clips from %s, at %d Hz", from_files ? "files" : "memory",
                     frame_rates[i]);
            note(row, "%9.2f s, restored in %.2f s, longest update %.1f ms; < %d s: %s", load_s, restore_s,
                 measurements_quantile(&results.update_ms, 0.5), TARGET_S,
                 fmax(load_s, restore_s) < TARGET_S ? "met" : "MISSED");
        }
}
