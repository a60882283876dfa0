/* How the reverb falls off with distance, against the same scene on plain OpenAL Soft in this process. */
#include "daemon/base/openal.h"
#include "tests/support/rig.h"

#include <AL/efx-presets.h>
#include <float.h>
#include <sys/param.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SPEED_OF_SOUND 343.3f
#define SCENE_S (75 * BLOCK_S) /* whole blocks, so that the next sound starts on the first frame rendered */

enum { BURST_FRAMES = 960 };

static const struct room {
    const char *name;
    EFXEAXREVERBPROPERTIES preset;
} generic = {"generic", EFX_REVERB_PRESET_GENERIC}, cave = {"cave", EFX_REVERB_PRESET_CAVE},
  forest = {"forest", EFX_REVERB_PRESET_FOREST}, padded_cell = {"padded_cell", EFX_REVERB_PRESET_PADDEDCELL},
  underwater = {"underwater", EFX_REVERB_PRESET_UNDERWATER};

struct scene {
    const struct room *room;
    float distance, reference, max, rolloff, metres_per_unit, air, room_rolloff;
};

static struct scene usual(const struct room *room, float distance)
{
    return (struct scene){room, distance, 2, 60, 1, 1, 1, 0};
}

/* A burst of noise. It ends in silence, since newer versions of OpenAL Soft hold a buffer's last sample for a
 * while. */
static const float *burst(void)
{
    static float noise[BURST_FRAMES];
    for (uint32_t i = 0, state = 1; i < BURST_FRAMES - 64; i++)
        noise[i] = (float)((state = state * 1664525 + 1013904223) >> 8) / (1 << 24) - 0.5f;
    return noise;
}

static ALuint make_openal_reverb(struct scene scene)
{
    const EFXEAXREVERBPROPERTIES *preset = &scene.room->preset;
    ALuint effect;
    alGenEffects(1, &effect);
    alEffecti(effect, AL_EFFECT_TYPE, AL_EFFECT_REVERB);
    alEffectf(effect, AL_REVERB_DENSITY, preset->flDensity);
    alEffectf(effect, AL_REVERB_DIFFUSION, preset->flDiffusion);
    alEffectf(effect, AL_REVERB_GAIN, preset->flGain);
    alEffectf(effect, AL_REVERB_GAINHF, preset->flGainHF);
    alEffectf(effect, AL_REVERB_DECAY_TIME, preset->flDecayTime);
    alEffectf(effect, AL_REVERB_DECAY_HFRATIO, preset->flDecayHFRatio);
    alEffectf(effect, AL_REVERB_REFLECTIONS_GAIN, preset->flReflectionsGain);
    alEffectf(effect, AL_REVERB_REFLECTIONS_DELAY, preset->flReflectionsDelay);
    alEffectf(effect, AL_REVERB_LATE_REVERB_GAIN, preset->flLateReverbGain);
    alEffectf(effect, AL_REVERB_LATE_REVERB_DELAY, preset->flLateReverbDelay);
    alEffectf(effect, AL_REVERB_AIR_ABSORPTION_GAINHF, preset->flAirAbsorptionGainHF);
    alEffectf(effect, AL_REVERB_ROOM_ROLLOFF_FACTOR, scene.room_rolloff);
    alEffecti(effect, AL_REVERB_DECAY_HFLIMIT, preset->iDecayHFLimit);
    return effect;
}

static struct samples on_openal(struct scene scene)
{
    /* clang-format off */
    const ALCint attributes[] = {ALC_FREQUENCY, RATE, ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT,
                                 ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT, ALC_HRTF_SOFT, ALC_FALSE,
                                 ALC_OUTPUT_LIMITER_SOFT, ALC_FALSE, 0};
    /* clang-format on */
    ALCdevice *device = alcLoopbackOpenDeviceSOFT(NULL);
    ALCcontext *context = alcCreateContext(device, attributes);
    assert_true(context && alcSetThreadContext(context));
    alDistanceModel(AL_INVERSE_DISTANCE_CLAMPED);
    alListenerf(AL_METERS_PER_UNIT, scene.metres_per_unit);
    alSpeedOfSound(SPEED_OF_SOUND / scene.metres_per_unit);
    ALuint effect = make_openal_reverb(scene), slot, buffer, source;
    alGenAuxiliaryEffectSlots(1, &slot);
    alAuxiliaryEffectSloti(slot, AL_EFFECTSLOT_EFFECT, (ALint)effect);
    alGenBuffers(1, &buffer);
    alBufferData(buffer, AL_FORMAT_MONO_FLOAT32, burst(), BURST_FRAMES * sizeof(float), RATE);
    alGenSources(1, &source);
    alSourcei(source, AL_BUFFER, (ALint)buffer);
    /* OpenAL Soft 1.19 holds the reverb at `max`, as Foley does. Later versions let it go on falling. */
    bool holds_at_max = strstr(alGetString(AL_VERSION), "ALSOFT 1.19");
    alSource3f(source, AL_POSITION, 0, 0, holds_at_max ? -scene.distance : -MIN(scene.distance, scene.max));
    alSourcef(source, AL_REFERENCE_DISTANCE, scene.reference);
    alSourcef(source, AL_MAX_DISTANCE, scene.max);
    alSourcef(source, AL_ROLLOFF_FACTOR, scene.rolloff);
    alSourcef(source, AL_AIR_ABSORPTION_FACTOR, scene.air);
    alSource3i(source, AL_AUXILIARY_SEND_FILTER, (ALint)slot, 0, AL_FILTER_NULL);
    alSourcePlay(source);
    int frames = (int)(SCENE_S * RATE);
    float *samples = keep(calloc(2 * (size_t)frames, sizeof(float)));
    for (int done = 0; done < frames; done += BLOCK)
        alcRenderSamplesSOFT(device, samples + 2 * done, MIN(BLOCK, frames - done));
    alDeleteSources(1, &source);
    alDeleteBuffers(1, &buffer);
    alDeleteAuxiliaryEffectSlots(1, &slot);
    alDeleteEffects(1, &effect);
    assert_true(openal_succeeded());
    alcSetThreadContext(NULL);
    alcDestroyContext(context);
    alcCloseDevice(device);
    return (struct samples){samples, frames, 2, RATE};
}

/* Each scene is played by a new game. Closing that game ends its reverb, so no tail reaches the next scene.
 */
static struct samples on_foley_with(struct scene scene, const foley_point *curve, size_t points, float cull)
{
    foley *game = rig_game("scene");
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.metres_per_unit = scene.metres_per_unit;
    listener.air = scene.air;
    foley_reverb reverb = FOLEY_REVERB_INIT;
    reverb.preset = scene.room->name;
    reverb.room_rolloff_factor = scene.room_rolloff;
    assert_int_equal(foley_set_listener(game, &listener), FOLEY_OK);
    assert_int_equal(foley_set_reverb(game, &reverb, 0), FOLEY_OK);
    foley_clip clip = foley_load_pcm(game, burst(), BURST_FRAMES, FOLEY_F32, RATE, 1);
    foley_sound sound = *WITH(sound_at(clip, 0, 0, -scene.distance), s.reference = scene.reference,
                              s.max = scene.max, s.rolloff = scene.rolloff, s.cull = cull);
    if (curve)
        sound.curve = foley_make_curve(game, curve, points);
    assert_true(foley_play(game, &sound).id);
    struct samples output = rig_render(SCENE_S);
    rig_close_game(game);
    AWAIT((rig_render(8 * BLOCK_S), rig_status("mixer.reverbs") == 0));
    return output;
}

static struct samples on_foley(struct scene scene)
{
    return on_foley_with(scene, NULL, 0, 0);
}

static double tail(struct samples output)
{
    output = samples_part(output, 0.03, SCENE_S);
    return hypot(samples_rms(output, LEFT), samples_rms(output, RIGHT));
}

/* The difference between neighbouring frames acts as a high-pass filter. */
static double treble_of_tail(struct samples output)
{
    output = samples_part(output, 0.03, SCENE_S);
    double sum = 0;
    for (int64_t i = 2; i < 2 * output.frames; i++)
        sum += pow(output.values[i] - output.values[i - 2], 2);
    return sqrt(sum);
}

/* Compares the tail's level and its treble with OpenAL's, and returns the larger difference in decibels. */
static double assert_as_on_openal(struct samples ours, struct scene scene)
{
    struct samples theirs = on_openal(scene);
    double whole = decibels(tail(ours) / tail(theirs));
    double treble = decibels(treble_of_tail(ours) / treble_of_tail(theirs));
    if (!(fabs(whole) < 1.5 && fabs(treble) < 1.5))
        fail_msg("%s at %g: the tail is %.1f dB from OpenAL's, and its treble %.1f dB", scene.room->name,
                 scene.distance, whole, treble);
    return MAX(fabs(whole), fabs(treble));
}

static void assert_all_as_on_openal(const struct scene *scenes, size_t count)
{
    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        double error = assert_as_on_openal(on_foley(scenes[i]), scenes[i]);
        worst = MAX(worst, error);
    }
    print_message("%s: within %.2f dB\n", scenes[0].room->name, worst);
}

TEST(tail_is_openals_at_every_distance_in_rooms_of_every_size)
{
    rig_start("");
    const struct room rooms[] = {generic, cave, forest, padded_cell, underwater};
    for (size_t i = 0; i < COUNT(rooms); i++) {
        const struct scene scenes[] = {usual(&rooms[i], 1), usual(&rooms[i], 2), usual(&rooms[i], 10),
                                       usual(&rooms[i], 50), usual(&rooms[i], 300)};
        assert_all_as_on_openal(scenes, COUNT(scenes));
    }
}

TEST(tail_is_openals_whatever_the_rolloff_the_units_and_the_air)
{
    rig_start("");
    const struct room rooms[] = {generic, cave, forest};
    for (size_t i = 0; i < COUNT(rooms); i++) {
        /* distance, reference, max, rolloff, metres_per_unit, air, room_rolloff */
        const struct scene scenes[] = {
            {&rooms[i], 50, 2, 60, 0, 1, 1, 0},           {&rooms[i], 50, 2, 60, 0.3f, 1, 1, 0},
            {&rooms[i], 50, 2, 60, 3, 1, 1, 0},           {&rooms[i], 50, 2, 60, 1, 1, 0, 0},
            {&rooms[i], 50, 2, 60, 1, 1, 10, 0},          {&rooms[i], 50, 2, 60, 1, 3, 1, 0},
            {&rooms[i], 2000, 80, 4000, 1, 0.025f, 2, 0}, {&rooms[i], 50, 2, 60, 1, 1, 1, 0.5f},
            {&rooms[i], 90, 10, 30, 2, 1, 1, 2},          {&rooms[i], 300, 2, FLT_MAX, 1, 1, 1, 0}};
        assert_all_as_on_openal(scenes, COUNT(scenes));
    }
}

TEST(nothing_changes_beyond_max_or_a_curves_last_point)
{
    rig_start("");
    assert_near(samples_difference(on_foley(usual(&generic, 600)), on_foley(usual(&generic, 60))), 0, 1e-5);
    const foley_point curve[] = {{0, 1}, {100, 0.5f}};
    assert_near(samples_difference(on_foley_with(usual(&generic, 600), curve, 2, 0),
                                   on_foley_with(usual(&generic, 100), curve, 2, 0)),
                0, 1e-5);
}

TEST(curve_that_follows_the_inverse_law_has_its_reverb)
{
    rig_start("");
    const foley_point curve[] = {{2, 1}, {10, 0.2f}, {50, 0.04f}, {60, 2.f / 60}};
    for (size_t i = 0; i < COUNT(curve); i++) {
        struct scene scene = usual(&generic, curve[i].distance);
        assert_as_on_openal(on_foley_with(scene, curve, COUNT(curve), 0), scene);
    }
}

TEST(reverb_fades_to_silence_with_a_curve_and_with_cull)
{
    rig_start("");
    const foley_point curve[] = {{0, 1}, {20, 0}};
    struct scene nearly_there = usual(&cave, 19.99f);
    nearly_there.metres_per_unit = 0.01f;
    assert_between(tail(on_foley_with(nearly_there, curve, 2, 0)) / tail(on_foley(nearly_there)), 0.001,
                   0.06);
    assert_near(samples_peak(on_foley_with(usual(&cave, 20), curve, 2, 0)), 0, 0);
    assert_near(tail(on_foley_with(usual(&cave, 19), NULL, 0, 20)) / tail(on_foley(usual(&cave, 19))), 0.5,
                0.01);
    assert_near(samples_peak(on_foley_with(usual(&cave, 20), NULL, 0, 20)), 0, 0);
}

TEST(huge_and_infinite_distances_mean_no_limit)
{
    rig_start("");
    const float huge[] = {2e9f, FLT_MAX, INFINITY};
    struct samples unlimited = on_foley((struct scene){&generic, 200, 2, 1000, 1, 1, 1, 1});
    struct samples near = on_foley(usual(&generic, 1));
    for (size_t i = 0; i < COUNT(huge); i++) {
        struct samples output =
            on_foley_with((struct scene){&generic, 200, 2, huge[i], 1, 1, 1, 1}, NULL, 0, huge[i]);
        assert_between(samples_peak(output), 0.001, 1);
        assert_near(samples_difference(output, unlimited), 0, 1e-5);
        struct scene everywhere = {&generic, 200, huge[i], huge[i], 1000, 1e6f, 10, 10};
        output = on_foley(everywhere);
        assert_between(samples_peak(output), 0.1, 1);
        assert_near(samples_difference(output, near), 0, 1e-5);
        const foley_point curve[] = {{0, 1}, {huge[i], 0}};
        everywhere.metres_per_unit = 1;
        assert_near(samples_difference(on_foley_with(everywhere, curve, 2, 0), near), 0, 1e-5);
        assert_between(
            samples_peak(on_foley((struct scene){&generic, 1e9f, 1e9f / 2, huge[i], 1000, 1e6f, 10, 0})), 0,
            1);
    }
    foley_clip clip = tone(rig.games[0], 100, 1, 0.5);
    assert_false(foley_play(rig.games[0], WITH(sound_at(clip, 0, 0, -2), s.max = NAN)).id);
    assert_false(foley_play(rig.games[0], WITH(sound_at(clip, 0, 0, -2), s.max = -INFINITY)).id);
}

/* The library lowers such distances before it sends them, so only a raw client brings them to the daemon. */
TEST(infinite_distances_on_the_wire_mean_no_limit)
{
    rig_start("");
    rig_wire_tone(1, 500, 1, 0.5);
    rig_call("listener", "{'air': 0}");
    rig_call("reverb", "{'preset': 'padded_cell', 'room_rolloff_factor': 1}");
    rig_call("loop", "{'voice': 1, 'clip': 1, 'position': [0, 0, -2]}");
    double near = samples_rms(samples_part(rig_render(1), 0.8, 1), LEFT);
    rig_call("set",
             "{'voice': 1, 'position': [0, 0, -900], 'reference': 1e300, 'max': 1e300, 'cull': 1e300}");
    assert_near(samples_rms(samples_part(rig_render(1), 0.8, 1), LEFT) / near, 1, 0.05);
    rig_call("set", "{'voice': 1, 'reference': 2, 'send': 0}");
    double far = samples_rms(samples_part(rig_render(1), 0.8, 1), LEFT);
    rig_call("set", "{'voice': 1, 'max': 450}");
    assert_near(far / samples_rms(samples_part(rig_render(1), 0.8, 1), LEFT), 0.5, 0.05);
}

RUN_TESTS(RIGGED(tail_is_openals_at_every_distance_in_rooms_of_every_size),
          RIGGED(tail_is_openals_whatever_the_rolloff_the_units_and_the_air),
          RIGGED(nothing_changes_beyond_max_or_a_curves_last_point),
          RIGGED(curve_that_follows_the_inverse_law_has_its_reverb),
          RIGGED(reverb_fades_to_silence_with_a_curve_and_with_cull),
          RIGGED(huge_and_infinite_distances_mean_no_limit),
          RIGGED(infinite_distances_on_the_wire_mean_no_limit))
