/* What the daemon holds when it is idle, and how its time and memory grow with what it is given. */
#include "tests/bench/bench.h"
#include "tests/support/decoders.h"
#include "tests/support/soundfile.h"

/* Returns the memory that these processes would need if they were alone: what is private to each, and the
 * pages of each file once. PSS would charge a part of the daemon's libraries to this benchmark, which uses
 * them too.
 */
static double resident_mib(const pid_t *pids, int count)
{
    const char *paths = "";
    for (int i = 0; i < count; i++)
        paths = formatted("%s /proc/%d/smaps", paths, (int)pids[i]);
    struct outcome sum =
        process_run("awk '/^[0-9a-f]+-/ { part = $3 FS $4 FS $5 } /^Rss:/ { rss = $2 }"
                    " /^Anonymous:/ { kib += $2; if (rss - $2 > most[part]) most[part] = rss - $2 }"
                    " END { for (part in most) kib += most[part]; print kib }' %s",
                    paths);
    assert_int_equal(sum.status, 0);
    return strtod(sum.text, NULL) / 1024;
}

static double wakeups(pid_t pid)
{
    return strtod(
        process_run("cat /proc/%d/task/*/status | awk '/ctxt_switches/ { n += $2 } END { print n }'",
                    (int)pid)
            .text,
        NULL);
}

/* The client has played a file, as nearly every game has. Its decoder process counts if that is still there.
 */
void bench_idle(void)
{
    static struct measurements ours, theirs, both;
    if (!is_installed("pipewire") || !is_installed("wireplumber"))
        return;
    struct sound_server server = sound_server_start(PIPEWIRE);
    sound_server_choose_natively();
    foley *game = rig_start(ON_DEVICE);
    save_steady(sandbox_path("shot.wav"), 0.1, 0.1);
    foley_wait_voice(game, foley_play(game, PLAIN(foley_load_file(game, sandbox_path("shot.wav")))),
                     TIMEOUT_S);
    process_start("pactl subscribe >/dev/null");
    sleep_until(monotonic_s() + 4);
    double before = wakeups(rig.pid);
    sleep_until(monotonic_s() + 8);
    double rate = (wakeups(rig.pid) - before) / 8;
    pid_t pids[] = {server.pids[0], server.pids[1], server.pids[2], rig.pid, decoder_holding(NULL)};
    int foley_count = pids[server.count + 1] ? 2 : 1;
    measurements_add(&ours, resident_mib(pids + server.count, foley_count));
    measurements_add(&theirs, resident_mib(pids, server.count));
    measurements_add(&both, resident_mib(pids, server.count + foley_count));
    report("idle memory, against the PipeWire processes that Foley runs on", "MiB", &ours, &theirs, 1);
    report("  Foley and PipeWire together, as on a desktop, against PipeWire", "MiB", &both, &theirs, 0);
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
    double cpu_s = process_cpu_s(rig.pid), kib = process_memory_kib(rig.pid);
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
         (process_cpu_s(rig.pid) - cpu_s) * 1e6 / count, (process_memory_kib(rig.pid) - kib) / count);
    stop_foley();
}

void bench_growth(void)
{
    const char *things[] = {"voices", "clips", "clients", "streams"};
    for (int i = 0; i < 8; i++)
        measure_growth(things[i / 2], (i < 4 ? 1000 : 10) * (i % 2 ? 10 : 1));
}
