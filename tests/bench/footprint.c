/* What the daemon holds when it is idle, and how its time and memory grow with what it is given. */
#include "tests/bench/bench.h"
#include "tests/support/soundfile.h"

static double pss_mib(pid_t pid)
{
    return strtod(strstr(file_text(formatted("/proc/%d/smaps_rollup", (int)pid)), "Pss:") + 4, NULL) / 1024;
}

static double wakeups(pid_t pid)
{
    return strtod(
        process_run("cat /proc/%d/task/*/status | awk '/ctxt_switches/ { n += $2 } END { print n }'",
                    (int)pid)
            .text,
        NULL);
}

void bench_idle(void)
{
    static struct measurements ours, theirs;
    if (!is_installed("pipewire") || !is_installed("wireplumber"))
        return;
    struct sound_server server = sound_server_start(PIPEWIRE);
    foley *game = rig_start(ON_DEVICE);
    foley_wait_voice(game, foley_play(game, PLAIN(steady(game, 0.1, 0.1))), TIMEOUT_S);
    process_start("pactl subscribe >/dev/null");
    sleep_until(monotonic_s() + 4);
    double before = wakeups(rig.pid);
    sleep_until(monotonic_s() + 8);
    double rate = (wakeups(rig.pid) - before) / 8;
    measurements_add(&ours, pss_mib(rig.pid));
    measurements_add(&theirs, pss_mib(server.pids[0]) + pss_mib(server.pids[1]) + pss_mib(server.pids[2]));
    report("idle memory (PSS), against PipeWire's three processes", "MiB", &ours, &theirs, 1);
    note("  wake-ups a second", "%9.2f", rate);
}

/* Creates `count` voices, clips, streams or clients, and prints the daemon's time and memory for each one. */
static void measure_growth(const char *what, int count)
{
    foley *game = rig_start("--output null");
    foley_clip clip = steady(game, 0.001, 0.01);
    foley_loop(game, PLAIN(clip));
    soundfile_save(&(struct soundfile){SOUNDFILE_VORBIS, 44100, 2, 60 * 44100, .hz = 0},
                   sandbox_path("music.ogg"));
    foley_wait_advance(game, BLOCK, TIMEOUT_S);
    double cpu_s = process_cpu_s(rig.pid), kib = (double)process_figure(rig.pid, "RssAnon");
    for (int i = 0; i < count; i++) {
        if (strcmp(what, "voices") == 0)
            foley_loop(game, AT(clip, (float)i, 0, 0));
        else if (strcmp(what, "clips") == 0)
            steady(game, 0.001, 0.01);
        else if (strcmp(what, "streams") == 0)
            foley_stream_file(game, NULL, sandbox_path("music.ogg"));
        else
            rig_game("one of many");
    }
    foley_wait_advance(game, BLOCK, TIMEOUT_S);
    note(formatted("each of %d %s", count, what), "%9.3g us, %.3g KiB",
         (process_cpu_s(rig.pid) - cpu_s) * 1e6 / count,
         ((double)process_figure(rig.pid, "RssAnon") - kib) / count);
    stop_foley();
}

void bench_growth(void)
{
    const char *things[] = {"voices", "clips", "clients", "streams"};
    for (int i = 0; i < 8; i++)
        measure_growth(things[i / 2], (i < 4 ? 1000 : 10) * (i % 2 ? 10 : 1));
}
