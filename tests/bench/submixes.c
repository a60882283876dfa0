/* What a submix for each client costs, and what several cores give back. */
#include "tests/bench/bench.h"

#include <sched.h>

enum { CLIENTS = 4, VOICES_EACH = 64, TIMED_BLOCKS = 200 };

static void start_voices(foley *game, int count)
{
    foley_clip clip = tone(game, 220, 0.1, 0.002);
    for (int i = 0; i < count; i++)
        foley_loop(game, WITH(sound_at(clip, (float)(i % 8) - 4, 0, -2), s.pitch = 1.01f + (float)i / 640));
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
}

/* Returns the wall time of a block in milliseconds, with the daemon on these cores. */
static double block_ms(const char *cores, struct measurements *cpu_ms)
{
    rig.prefix = formatted("taskset -c %s", cores);
    start_voices(rig_start("--voices 256 --hrtf on"), VOICES_EACH);
    for (int client = 1; client < CLIENTS; client++)
        start_voices(rig_game("other"), VOICES_EACH);
    rig_render(20 * BLOCK_S);
    double cpu_s = process_cpu_s(rig.pid), start_s = monotonic_s();
    foley_wait_advance(rig.games[0], TIMED_BLOCKS * BLOCK, TIMEOUT_S);
    double took_s = monotonic_s() - start_s;
    measurements_add(cpu_ms, (process_cpu_s(rig.pid) - cpu_s) * 1000 / TIMED_BLOCKS);
    assert_int_equal(rig_status("voices.real"), CLIENTS * VOICES_EACH);
    assert_true(samples_peak(rig_output(TIMED_BLOCKS * BLOCK)) > 0.001);
    stop_foley();
    return took_s * 1000 / TIMED_BLOCKS;
}

void bench_cores(void)
{
    static struct measurements two, one, two_cpu, one_cpu;
    cpu_set_t allowed;
    int cores[2], count = 0;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int core = 0; core < CPU_SETSIZE && count < 2; core++)
        if (CPU_ISSET(core, &allowed))
            cores[count++] = core;
    if (count < 2) {
        note("two cores against one", "skipped: there is only one");
        return;
    }
    for (int round = 0; round < ROUNDS; round++) {
        measurements_add(&two, block_ms(formatted("%d,%d", cores[0], cores[1]), &two_cpu));
        measurements_add(&one, block_ms(formatted("%d", cores[0]), &one_cpu));
    }
    report("a block of 4 x 64 HRTF voices on two cores, against on one", "ms", &two, &one, 0.65);
    /* A ratio above 1 here means that the two cores slow each other, as two threads of one real core do. */
    report("  the CPU time of that block", "ms", &two_cpu, &one_cpu, 0);
}

static double memory_mib(void)
{
    return process_memory_kib(rig.pid) / 1024;
}

static void play_for(double seconds)
{
    sleep_until(monotonic_s() + seconds);
}

void bench_crowd(void)
{
    static foley *games[LIMIT_CLIENTS];
    rig_start_daemon(ON_NULL " --voices 256 --rest 1");
    session_close(&rig.wire);
    double idle_mib = memory_mib();
    for (int i = 0; i < LIMIT_CLIENTS; i++)
        start_voices(games[i] = foley_open("one of many", NULL), 1);
    play_for(2);
    double panned_mib = memory_mib();
    for (int i = 0; i < LIMIT_CLIENTS; i += 2) {
        foley_set_hrtf(games[i], FOLEY_HRTF_ON);
        foley_set_reverb_preset(games[i], "cave", 0);
        foley_update(games[i]);
    }
    play_for(4);
    note("memory of 256 clients that play in 3D", "%9.1f MiB, and %.1f when half ask for HRTF and reverb",
         panned_mib, memory_mib());
    for (int i = 0; i < LIMIT_CLIENTS; i++)
        foley_close(games[i]);
    play_for(3);
    note("  once they have gone", "%9.1f MiB, against %.1f before they came", memory_mib(), idle_mib);
}
