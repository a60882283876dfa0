/* The CPU time and the memory that the daemon uses. */
#include "tests/bench/openal_game.h"
#include "tests/bench/scsynth.h"
#include "tests/support/soundfile.h"

#include <unistd.h>

#define SPAN_S 1.5
#define FAINT (1.0 / 8192)

static void post_frame(int frame, foley_clip moving)
{
    static foley_emitter emitters[LOOPS];
    foley_listener listener = moving_listener(frame);
    for (int i = 0; i < LOOPS; i++)
        emitters[i] = moving_emitter(i, frame, moving);
    foley_set_loops(rig.games[0], emitters, moving.id ? LOOPS : 0);
    foley_set_listener(rig.games[0], &listener);
    foley_update(rig.games[0]);
}

/* The daemon's share of a core, in percent, while the game updates at its frame rate. */
static double daemon_load(foley_clip moving)
{
    double start_s = monotonic_s(), cpu_s = 0;
    for (int frame = -FRAME_RATE / 2; frame <= SPAN_S * FRAME_RATE; frame++) {
        sleep_until(start_s + 0.5 + (double)frame / FRAME_RATE);
        cpu_s = frame ? cpu_s : process_cpu_s(rig.pid);
        post_frame(frame, moving);
    }
    return (process_cpu_s(rig.pid) - cpu_s) / SPAN_S * 100;
}

/* As daemon_load, but on the manual clock, which never sheds voices. The result includes the cost of one
 * `advance` request for each block.
 */
static double stepped_daemon_load(foley_clip moving)
{
    double start_s = monotonic_s(), cpu_s = 0;
    int blocks = (int)(SPAN_S / BLOCK_S);
    for (int number = -blocks / 3, frame = -1000; number < blocks; number++) {
        sleep_until(start_s + SPAN_S / 3 + number * BLOCK_S);
        cpu_s = number ? cpu_s : process_cpu_s(rig.pid);
        if (frame < (int)(number * BLOCK_S * FRAME_RATE))
            post_frame(frame = (int)(number * BLOCK_S * FRAME_RATE), moving);
        foley_wait_advance(rig.games[0], BLOCK, TIMEOUT_S);
    }
    return (process_cpu_s(rig.pid) - cpu_s) / (blocks * BLOCK_S) * 100;
}

static void run_openal(struct measurements *results, int hrtf)
{
    const ALCint attributes[] = {ALC_FREQUENCY,
                                 RATE,
                                 ALC_FORMAT_CHANNELS_SOFT,
                                 ALC_STEREO_SOFT,
                                 ALC_FORMAT_TYPE_SOFT,
                                 ALC_FLOAT_SOFT,
                                 ALC_HRTF_SOFT,
                                 hrtf,
                                 ALC_MONO_SOURCES,
                                 LOOPS + SHOT_SOURCES,
                                 0};
    static struct openal_game game;
    static foley_emitter emitters[LOOPS];
    openal_game_open(&game, attributes);
    ALuint effect, slot;
    alGenEffects(1, &effect);
    alEffecti(effect, AL_EFFECT_TYPE, AL_EFFECT_REVERB);
    alGenAuxiliaryEffectSlots(1, &slot);
    alAuxiliaryEffectSloti(slot, AL_EFFECTSLOT_EFFECT, (ALint)effect);
    for (int resampler = 0; resampler < alGetInteger(AL_NUM_RESAMPLERS_SOFT); resampler++)
        for (int i = 0;
             i < LOOPS && strcmp(alGetStringiSOFT(AL_RESAMPLER_NAME_SOFT, resampler), "11th order Sinc") == 0;
             i++)
            alSourcei(game.loops[i], AL_SOURCE_RESAMPLER_SOFT, resampler);
    openal_game_start_loops(&game, LOOPS, openal_game_buffer(hum_samples(0.01), RATE), slot);
    float block[2 * BLOCK];
    double start_s = monotonic_s(), cpu_s = 0, game_s = 0;
    int blocks = (int)(SPAN_S / BLOCK_S);
    for (int number = -blocks / 3, frame = -1000; number < blocks; number++) {
        sleep_until(start_s + SPAN_S / 3 + number * BLOCK_S);
        cpu_s = number ? cpu_s : process_cpu_s(getpid());
        if (frame < (int)(number * BLOCK_S * FRAME_RATE)) {
            frame = (int)(number * BLOCK_S * FRAME_RATE);
            double before_s = thread_cpu_s();
            foley_listener listener = moving_listener(frame);
            for (int i = 0; i < LOOPS; i++)
                emitters[i] = moving_emitter(i, frame, (foley_clip){0});
            game_s += number > 0 ? thread_cpu_s() - before_s : 0;
            openal_game_frame(&game, &listener, emitters, 0);
        }
        alcRenderSamplesSOFT(game.device, block, BLOCK);
    }
    assert_true(samples_peak((struct samples){block, BLOCK, 2, RATE}) > 0.001);
    measurements_add(results, (process_cpu_s(getpid()) - cpu_s - game_s) / (blocks * BLOCK_S) * 100);
}

void bench_mixing(void)
{
    static struct measurements ours[2], theirs[2];
    for (int round = 0; round < 6 * ROUNDS; round++) {
        int hrtf = round % 2;
        foley *game = rig_start(hrtf ? "--voices 256 --hrtf on" : ON_NULL " --voices 256");
        foley_set_reverb_preset(game, "generic", 0);
        double load = (hrtf ? stepped_daemon_load : daemon_load)(tone(game, 220, 1, 0.01));
        bool whole = rig_status("voices.real") == LOOPS && rig_status("mixer.sheddings") == 0;
        assert_true(samples_peak(hrtf ? rig_output(0) : record_foley(0.05)) > 0.001);
        stop_foley();
        /* A round in which voices were shed did less work. It counts for neither side, since a shared machine
         * is slow for seconds at a time. */
        if (!whole)
            continue;
        measurements_add(&ours[hrtf], load);
        in_child(run_openal, &theirs[hrtf], hrtf);
    }
    report("CPU for 256 moving voices with reverb, against bare OpenAL", "%", &ours[0], &theirs[0], 1.25);
    note("  rounds in which no voice was shed", "%9d of %d", ours[0].count, 3 * ROUNDS);
    report("  with HRTF", "%", &ours[1], &theirs[1], 1.25);
}

static double voices_heard(struct samples output)
{
    double sum = 0;
    for (int64_t i = 0; i < output.frames; i++)
        sum += samples_at(output, i, LEFT);
    return sum / (FAINT * CENTRED);
}

void bench_loops(void)
{
    static struct measurements ours, theirs;
    const char *file = sandbox_path("loop.wav"), *heard = sandbox_path("jack.wav");
    if (!is_installed("scsynth") || !is_installed("jack_rec"))
        return;
    save_steady(file, FAINT, 1);
    for (int round = 0; round < 3; round++) {
        foley *game = rig_start(ON_NULL " --voices 256");
        foley_clip clip = foley_load_file(game, file);
        for (int i = 0; i < LOOPS; i++)
            foley_loop(game, PLAIN(clip));
        foley_wait_loaded(game, TIMEOUT_S);
        sleep_until(monotonic_s() + 0.3);
        double cpu_s = process_cpu_s(rig.pid);
        sleep_until(monotonic_s() + SPAN_S);
        measurements_add(&ours, (process_cpu_s(rig.pid) - cpu_s) / SPAN_S * 100);
        assert_near(voices_heard(record_foley(0.1)) / 4800, LOOPS, 0.5);
        stop_foley();

        struct scsynth server = scsynth_start(file);
        scsynth_play(&server, true, LOOPS);
        sleep_until(monotonic_s() + 0.3);
        cpu_s = process_cpu_s(server.pid);
        sleep_until(monotonic_s() + SPAN_S);
        measurements_add(&theirs, (process_cpu_s(server.pid) - cpu_s) / SPAN_S * 100);
        process_end(scsynth_record(heard, 1), 0);
        assert_near(voices_heard(samples_part(samples_read(heard, 0), 0.5, 0.6)) / 4800, LOOPS, 0.5);
        scsynth_stop(&server);
    }
    report("CPU for 256 plain loops, against scsynth", "%", &ours, &theirs, 0.75);
}

/* Plays `rate` one-shots within a second. Returns whether all of them are in the recording, and on time. */
static bool are_all_heard(const struct scsynth *server, foley_clip clip, int rate)
{
    const char *path = sandbox_path("burst.wav");
    pid_t recorder = server ? scsynth_record(path, 2)
                            : process_start(FOLEYCTL " record --seconds 1.6 %s >/dev/null", path);
    double start_s = monotonic_s() + 0.3;
    foley_sound sound = sound_of(clip);
    for (int tick = 0; tick < 200; tick++) {
        sleep_until(start_s + tick / 200.0);
        if (server)
            scsynth_play(server, false, rate / 200);
        for (int i = 0; !server && i < rate / 200; i++)
            foley_play(rig.games[0], &sound);
        if (!server)
            foley_update(rig.games[0]);
    }
    bool on_time = monotonic_s() < start_s + 1.05;
    process_end(recorder, 0);
    foley_update(rig.game_count ? rig.games[0] : NULL);
    struct samples output = samples_read(path, 0);
    int played = rate / 200 * 200;
    return on_time && voices_heard(output) / (0.05 * RATE) > played * 0.995 &&
           samples_last(output, FAINT / 4) - samples_onset(output, FAINT / 4) < 1.15 * RATE;
}

/* Raises the rate until one fails twice in a row. Returns the last rate that passed, in thousands a second.
 */
static double highest_rate(const struct scsynth *server, foley_clip clip)
{
    int best = 0;
    for (int rate = 16000, failures = 0; failures < 2;) {
        failures = are_all_heard(server, clip, rate) ? 0 : failures + 1;
        best = failures ? best : rate / 200 * 200;
        rate = failures ? rate : rate * 9 / 8;
    }
    return best / 1000.0;
}

void bench_rate(void)
{
    static struct measurements ours, theirs;
    const char *file = sandbox_path("shot.wav");
    if (!is_installed("scsynth") || !is_installed("jack_rec"))
        return;
    save_steady(file, FAINT, 0.05);
    for (int round = 0; round < 3; round++) {
        measurements_add(
            &ours,
            highest_rate(NULL, foley_load_file(rig_start(ON_NULL " --voices 16384 --rest never"), file)));
        stop_foley();
        struct scsynth server = scsynth_start(file);
        measurements_add(&theirs, highest_rate(&server, (foley_clip){0}));
        scsynth_stop(&server);
    }
    report("50 ms one-shots a second, all heard, against scsynth", "k", &ours, &theirs, -2);
}

void bench_virtual(void)
{
    static struct measurements loads[2];
    for (int round = 0; round < 2 * ROUNDS; round++) {
        foley *game = rig_start(ON_NULL);
        foley_clip clip = tone(game, 220, 1, 0.01);
        for (int i = 0; i < (round % 2 ? 128 : 10000); i++) {
            float radius = i < 128 ? 8 : 20 + (float)(i % 100);
            foley_loop(game, AT(clip, radius * cosf((float)i), 0, radius * sinf((float)i)));
        }
        foley_wait_loaded(game, TIMEOUT_S);
        measurements_add(&loads[round % 2], daemon_load((foley_clip){0}));
        assert_true(rig_status("voices.real") == 128 && samples_peak(record_foley(0.05)) > 0.001);
        stop_foley();
    }
    report("CPU for 10,000 voices, against their 128 real ones alone", "%", &loads[0], &loads[1], 2);
}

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
