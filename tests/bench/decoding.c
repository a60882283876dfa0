/* How fast the decoder processes load, and what one client's slow files cost the others. */
#include "daemon/decode/decoder.h"
#include "daemon/decode/samples.h"
#include "tests/bench/bench.h"
#include "tests/support/decoders.h"
#include "tests/support/soundfile.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <unistd.h>

/* Does what a game would that decoded its own sounds, with the same code and libraries, on one thread. */
static void load_in_process(const glob_t *files)
{
    for (size_t i = 0; i < files->gl_pathc; i++) {
        struct media_input input = {
            .name = "", .fd = open(files->gl_pathv[i], O_RDONLY | O_CLOEXEC), .length = -1};
        struct fault fault;
        struct decoder *decoder = decoder_open(&input, &fault);
        assert_non_null(decoder);
        const struct format *format = decoder_format(decoder);
        int frame_bytes = format->channels * decoder_sample_bytes(decoder);
        char *next = keep(malloc((size_t)(format->frames * frame_bytes)));
        float samples[4096];
        for (int64_t got; (got = decoder_read(decoder, samples, 4096 / format->channels));
             next += got * frame_bytes)
            samples_pack(samples, (size_t)(got * format->channels), decoder_sample_bytes(decoder), next);
        decoder_close(decoder);
        close(input.fd);
    }
}

static double ms_since(double start_s)
{
    return (monotonic_s() - start_s) * 1000;
}

/* Each round has a new daemon, so its time includes the start of the decoder process. That decodes on
 * several cores and the rival on one, so the CPU time is given too. */
void bench_game_sounds(void)
{
    static struct measurements ours, theirs, our_cpu, their_cpu;
    const char *corpus = getenv("FOLEY_CORPUS");
    glob_t files = {0};
    if (!corpus || glob(formatted("%s/game/*.ogg", corpus), 0, NULL, &files) != 0) {
        note("loading a game's sounds", "skipped: FOLEY_CORPUS names no folder with game/*.ogg");
        return;
    }
    for (int round = 0; round < rounds(2 * ROUNDS); round++) {
        foley *game = rig_start(ON_NULL);
        sleep_until(monotonic_s() + 0.1);
        double cpu_s = process_cpu_s(rig.pid) + thread_cpu_s(), start_s = monotonic_s();
        for (size_t i = 0; i < files.gl_pathc; i++)
            foley_load_file(game, files.gl_pathv[i]);
        assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
        measurements_add(&ours, ms_since(start_s));
        cpu_s = process_cpu_s(rig.pid) + thread_cpu_s() - cpu_s;
        measurements_add(&our_cpu, (cpu_s + process_cpu_s(await_decoder(NULL))) * 1000);
        assert_int_equal(next_event(game, FOLEY_EVENT_ERROR).type, FOLEY_EVENT_NONE);
        stop_foley();
        cpu_s = thread_cpu_s();
        start_s = monotonic_s();
        load_in_process(&files);
        measurements_add(&their_cpu, (thread_cpu_s() - cpu_s) * 1000);
        measurements_add(&theirs, ms_since(start_s));
    }
    report(formatted("loading %zu game sounds, against one thread of the game", files.gl_pathc), "ms", &ours,
           &theirs, 1.3);
    report("  the CPU time that it takes", "ms", &our_cpu, &their_cpu, 0);
    globfree(&files);
}

/* Ogg files may be joined end to end, which is far quicker than encoding a long one. */
static const char *save_long_opus(const char *name, int minutes, double peak)
{
    soundfile_save(&(struct soundfile){SOUNDFILE_OPUS, .channels = 2, .frames = 60 * RATE, .peak = peak},
                   sandbox_path("minute.opus"));
    assert_int_equal(process_run("for i in $(seq %d); do cat %s; done >%s", minutes,
                                 sandbox_path("minute.opus"), sandbox_path(name))
                         .status,
                     0);
    return sandbox_path(name);
}

static void measure_slow_seek(void)
{
    foley *game = rig_start(ON_NULL);
    save_steady(sandbox_path("steady.wav"), 0.1, 10);
    foley_stream_file(game, WITH(sound_of((foley_clip){0}), s.repeat = 0), sandbox_path("steady.wav"));
    foley_wait_loaded(game, TIMEOUT_S);
    for (int voice = 1; voice <= 8; voice++)
        send_file(&rig.wire, "stream", save_slow_file(formatted("gsm%d.wav", voice), 100),
                  "{'voice': %d, 'offset': 350000, 'gain': 0.001}", voice);
    struct samples heard = samples_part(record_foley(5), 0.1, 5); /* The stream may only just be starting. */
    note("longest gap in a stream, while a neighbour seeks in GSM", "%9.4g ms",
         1000.0 * (double)samples_longest_gap(heard, 0.01) / RATE);
    double start_s = monotonic_s();
    assert_int_equal(rig_kill(SIGTERM), 0);
    double ended_ms = ms_since(start_s);
    note("  SIGTERM during those eight seeks", "%9.4g ms; <= 1000: %s", ended_ms,
         ended_ms <= 1000 ? "met" : "MISSED");
    rig_close_game(game);
}

static double time_wanted_clip(foley *game, const char *path)
{
    double start_s = monotonic_s();
    foley_clip clip = foley_load_file(game, path);
    foley_play(game, PLAIN(clip));
    while (next_event(game, FOLEY_EVENT_LOADED).clip.id != clip.id) {
        sleep_until(monotonic_s() + 0.0002);
        foley_update(game);
    }
    return ms_since(start_s);
}

static void measure_short_clips(void)
{
    static struct measurements alone, other, own, long_heard;
    const char *music = save_long_opus("music.opus", 10, 0.1), *shot = sandbox_path("shot.wav");
    save_steady(shot, 0.1, 0.3);
    for (int round = 0; round < ROUNDS; round++) {
        measurements_add(&alone, time_wanted_clip(rig_start(ON_NULL), shot));
        foley *game = NULL;
        foley_voice voice = {0};
        double start_s = monotonic_s();
        for (int i = 0; i < 8; i++) {
            game = i % 2 ? game : rig_game("loader");
            voice = foley_play(game, WITH(sound_of(foley_load_file(game, music)), s.offset = 300));
            foley_update(game);
        }
        while (rig_status("voices.real") < 8)
            sleep_until(monotonic_s() + 0.001);
        measurements_add(&long_heard, ms_since(start_s));
        assert_int_not_equal(foley_get_voice(game, voice, NULL), FOLEY_VOICE_ENDED);
        measurements_add(&other, time_wanted_clip(rig_game("fifth"), shot));
        measurements_add(&own, time_wanted_clip(game, shot));
        assert_int_equal(foley_wait_loaded(game, 0), FOLEY_ERROR_TIMEOUT);
        stop_foley();
    }
    report("a 0.3 s WAV among 8 long Opus loads, against alone", "ms", &other, &alone, 0);
    report("  the same in one of the loading games", "ms", &own, &alone, 0);
    note("  until those 8 are heard, from 5 minutes in", "%9.4g ms", measurements_quantile(&long_heard, 0.5));
}

static void measure_refusal(const char *row, const char *path)
{
    rig_start_daemon(ON_NULL);
    double start_s = monotonic_s();
    send_file(&rig.wire, "clip", path, "{'clip': 1}");
    assert_contains(text_at(rig_event("error"), "message"), "stream it");
    note(row, "%9.4g ms", ms_since(start_s));
    stop_foley();
}

void bench_slow_files(void)
{
    measure_slow_seek();
    measure_short_clips();
    measure_refusal("refusing ten hours of Opus as a clip", save_long_opus("silence.opus", 600, 1e-9));
    const char *flac = sandbox_path("silence.flac");
    assert_int_equal(
        process_run(
            "head -c %lld /dev/zero | flac -s -0 -b 4608 --no-md5-sum --force-raw-format --endian=little "
            "--sign=signed --channels=1 --bps=16 --sample-rate=16000 -o %s -",
            36000LL * 16000 * 2, flac)
            .status,
        0);
    measure_refusal("refusing ten hours of FLAC as a clip", flac);
}
