/* The CPU time that mixing 3D voices takes, in the daemon and in the game together. */
#include "daemon/mixer/resamplers.h"
#include "tests/bench/openal_game.h"
#include "tests/support/busy_scene.h"

#include <unistd.h>

/* By the end of the warm-up, every voice has a source and the reverb has filled. */
enum { WARM_FRAMES = FRAME_RATE / 2, TIMED_FRAMES = FRAME_RATE, FRAMES_A_CENSUS = 15 };

#define TIMED_S ((double)TIMED_FRAMES / FRAME_RATE)
/* Each side's level is taken over this long, after the timing. */
#define HEARD_S 0.2

struct cost {
    double daemon, game; /* each in percent of a core */
    double real_voices;  /* on average */
};

/* Runs a game at its frame rate. Without a scene, only the listener moves. Working out where things are is
 * the game's own business, and is not counted. */
static struct cost time_foley(foley *game, struct busy_scene *scene)
{
    struct cost cost = {0};
    double start_s = monotonic_s(), daemon_s = 0;
    for (int frame = 0; frame < WARM_FRAMES + TIMED_FRAMES; frame++) {
        daemon_s = frame == WARM_FRAMES ? process_cpu_s(rig.pid) : daemon_s;
        foley_listener listener = moving_listener(frame);
        if (scene)
            busy_scene_move(scene, (double)frame / FRAME_RATE);
        double before_s = thread_cpu_s();
        if (scene)
            busy_scene_post(scene, game);
        else
            foley_set_listener(game, &listener);
        foley_update(game);
        cost.game += frame >= WARM_FRAMES ? (thread_cpu_s() - before_s) / TIMED_S * 100 : 0;
        if (frame >= WARM_FRAMES && frame % FRAMES_A_CENSUS == FRAMES_A_CENSUS / 2)
            cost.real_voices += rig_status("voices.real") * FRAMES_A_CENSUS / TIMED_FRAMES;
        sleep_until(start_s + (double)(frame + 1) / FRAME_RATE);
    }
    cost.daemon = (process_cpu_s(rig.pid) - daemon_s) / TIMED_S * 100;
    return cost;
}

static double level_db(struct samples output)
{
    return decibels(hypot(samples_rms(output, LEFT), samples_rms(output, RIGHT)) * M_SQRT1_2);
}

static void start_openal(struct openal_game *game, const struct busy_scene *scene, int hrtf)
{
    /* clang-format off */
    const ALCint attributes[] = {
        ALC_FREQUENCY, RATE,
        ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT,
        ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT,
        ALC_HRTF_SOFT, hrtf,
        ALC_MONO_SOURCES, LOOPS + SHOT_SOURCES,
        0};
    /* clang-format on */
    openal_game_open(game, attributes);
    ALCint has_hrtf = 0;
    alcGetIntegerv(game->device, ALC_HRTF_SOFT, 1, &has_hrtf);
    assert_int_equal(has_hrtf, hrtf);
    /* The defaults of this effect are the scene's preset. */
    ALuint effect, slot, buffers[BUSY_CLIPS];
    alGenEffects(1, &effect);
    alEffecti(effect, AL_EFFECT_TYPE, AL_EFFECT_EAXREVERB);
    alGenAuxiliaryEffectSlots(1, &slot);
    alAuxiliaryEffectSloti(slot, AL_EFFECTSLOT_EFFECT, (ALint)effect);
    alGenBuffers(BUSY_CLIPS, buffers);
    for (int i = 0; i < BUSY_CLIPS; i++) {
        struct busy_clip clip = busy_clip(i);
        alBufferData(buffers[i], AL_FORMAT_MONO16, clip.samples, 2 * clip.frames, BUSY_CLIP_RATE);
    }
    for (int i = 0; i < LOOPS; i++) {
        openal_game_set_up_loop(game->loops[i], buffers[i % BUSY_CLIPS], slot);
        alSourcei(game->loops[i], AL_SOURCE_RESAMPLER_SOFT, resamplers_find(RESAMPLER_SINC).chosen);
        alSourcef(game->loops[i], AL_GAIN, scene->emitters[i].gain);
        alSourcef(game->loops[i], AL_PITCH, scene->emitters[i].pitch);
        alSourcef(game->loops[i], AL_SEC_OFFSET, (float)scene->sounds[i].offset);
    }
    alSourcePlayv(LOOPS, game->loops);
    assert_true(openal_succeeded());
}

/* Gives two values: the share of a core in percent, and the level of the mix. It renders a block at a time,
 * at the pace of real time, as the daemon does. */
static void run_openal(struct measurements *results, int hrtf)
{
    enum { HEARD_BLOCKS = (int)(HEARD_S * RATE) / BLOCK };
    static struct openal_game game;
    static float heard[HEARD_BLOCKS][2 * BLOCK];
    struct busy_scene *scene = busy_scene_open(NULL);
    start_openal(&game, scene, hrtf);
    const int warm = WARM_FRAMES * RATE / FRAME_RATE / BLOCK, timed = (int)(TIMED_S / BLOCK_S);
    double start_s = monotonic_s(), uncounted_s = 0;
    for (int block = 0, frame = -1; block < warm + timed; block++) {
        uncounted_s = block == warm ? process_cpu_s(getpid()) : uncounted_s;
        if (frame < (int)(block * BLOCK_S * FRAME_RATE)) {
            double before_s = thread_cpu_s();
            busy_scene_move(scene, (double)++frame / FRAME_RATE);
            uncounted_s += thread_cpu_s() - before_s;
            openal_game_frame(&game, &scene->listener, scene->emitters, 0);
        }
        alcRenderSamplesSOFT(game.device, heard[0], BLOCK);
        sleep_until(start_s + (block + 1) * BLOCK_S);
    }
    measurements_add(results, (process_cpu_s(getpid()) - uncounted_s) / (timed * BLOCK_S) * 100);
    alcRenderSamplesSOFT(game.device, heard, HEARD_BLOCKS * BLOCK);
    measurements_add(results, level_db((struct samples){(float *)heard, HEARD_BLOCKS * BLOCK, 2, RATE}));
}

struct mixing_results {
    struct measurements cost, game, level_db;
    int sheddings, shed_rounds;
    double fewest_voices;
};

/* A daemon that sheds voices does less than the rival. So its cost is scaled up to the whole scene. That errs
 * against Foley, because the voices that it sheds are its cheapest. */
static void mix_with_foley(struct mixing_results *results, const char *flags)
{
    foley *game = rig_start(formatted(ON_NULL " --voices 256 --resampler sinc %s", flags));
    struct busy_scene *scene = busy_scene_open(game);
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    struct cost cost = time_foley(game, scene);
    int sheddings = (int)rig_status("mixer.sheddings");
    measurements_add(&results->cost, cost.daemon * BUSY_VOICES / cost.real_voices + cost.game);
    measurements_add(&results->game, cost.game);
    measurements_add(&results->level_db, level_db(record_foley(HEARD_S)));
    results->sheddings += sheddings;
    results->shed_rounds += sheddings > 0;
    results->fewest_voices = fmin(results->fewest_voices, cost.real_voices);
    stop_foley();
}

static void note_details(struct mixing_results *ours, struct measurements *their_db)
{
    double our_level_db = measurements_quantile(&ours->level_db, 0.5),
           their_level_db = measurements_quantile(their_db, 0.5);
    note("    libfoley's part of that", "%9.3g", measurements_quantile(&ours->game, 0.5));
    note("    sheddings", "%9d in %d of %d rounds; the worst round mixed %.0f voices", ours->sheddings,
         ours->shed_rounds, ours->cost.count, ours->fewest_voices);
    note("    level of the mix", "%9.1f %9.1f dB", our_level_db, their_level_db);
    assert_near(our_level_db, their_level_db, 3);
}

static void compare_mixing(const char *measure, bool hrtf, double target)
{
    struct mixing_results *ours = keep(calloc(2, sizeof *ours)), *in_full = ours + 1;
    struct measurements *theirs = keep(calloc(3, sizeof *theirs)), *their_db = theirs + 1, *both = theirs + 2;
    ours->fewest_voices = in_full->fewest_voices = BUSY_VOICES;
    for (int round = 0; round < rounds(ROUNDS); round++) {
        mix_with_foley(ours, hrtf ? "--hrtf on" : "--hrtf off");
        both->count = 0;
        in_child(run_openal, both, hrtf);
        measurements_add(theirs, both->values[0]);
        measurements_add(their_db, both->values[1]);
        mix_with_foley(in_full, hrtf ? "--hrtf on --tiers off" : "--hrtf off --tiers off");
    }
    report(measure, "%", &ours->cost, theirs, target);
    note_details(ours, their_db);
    report("  with --tiers off, which mixes every voice in full", "%", &in_full->cost, theirs, 0);
    note_details(in_full, their_db);
}

void bench_mixing(void)
{
    compare_mixing("CPU for 256 moving voices with reverb, against bare OpenAL", false, 0.9);
    compare_mixing("the same with HRTF, against bare OpenAL with HRTF", true, 0.55);
}

void bench_virtual(void)
{
    static struct measurements loads[2];
    for (int round = 0; round < 2 * rounds(ROUNDS); round++) {
        foley *game = rig_start(ON_NULL);
        foley_clip clip = tone(game, 220, 1, 0.01);
        for (int i = 0; i < (round % 2 ? 128 : 10000); i++) {
            float radius = i < 128 ? 8 : 20 + (float)(i % 100);
            foley_loop(game, AT(clip, radius * cosf((float)i), 0, radius * sinf((float)i)));
        }
        foley_wait_loaded(game, TIMEOUT_S);
        struct cost cost = time_foley(game, NULL);
        measurements_add(&loads[round % 2], cost.daemon + cost.game);
        assert_true(cost.real_voices == 128 && samples_peak(record_foley(0.05)) > 0.001);
        stop_foley();
    }
    report("CPU for 10,000 still voices, against their 128 real ones", "%", &loads[0], &loads[1], 2);
}
