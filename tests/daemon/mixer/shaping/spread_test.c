/* Sounds with size: `spread`, `radius` and `width`, on rendered samples, with and without HRTF. */
#include "tests/support/rig.h"

#include <stdlib.h>
#include <sys/param.h>

/* The noise repeats after PERIOD_BLOCKS, so every stretch of that length has the same power. */
enum { PERIOD_BLOCKS = 8, PERIOD = PERIOD_BLOCKS * BLOCK };
enum { LEFT_HZ = 1000, RIGHT_HZ = 1200 };

static const char *const modes[] = {"--hrtf off", "--hrtf on"};

static foley_clip load(foley *game, const float *samples, size_t frames, int rate, int channels)
{
    foley_clip clip = foley_load_pcm(game, samples, frames, FOLEY_F32, rate, channels);
    assert_int_equal(foley_wait_loaded(game, 10), FOLEY_OK);
    return clip;
}

/* Noise that is a little dull, as a river's is. `shared` of it is the same in every channel. */
static foley_clip river(foley *game, int channels, float shared)
{
    float *samples = keep(calloc(PERIOD, (size_t)channels * sizeof(float))), dull[2] = {0};
    uint32_t state = 1;
    for (int i = 0; i < PERIOD * channels; i++) {
        int side = i % channels;
        dull[side] =
            0.8f * dull[side] + (float)((state = state * 1664525 + 1013904223) >> 8) / (1 << 24) - 0.5f;
        samples[i] = 0.1f * (side ? shared * dull[0] + sqrtf(1 - shared * shared) * dull[1] : dull[0]);
    }
    return load(game, samples, PERIOD, RATE, channels);
}

static foley_clip two_tones(foley *game, int rate)
{
    float *samples = keep(calloc((size_t)rate, 2 * sizeof(float)));
    for (int i = 0; i < 2 * rate; i++)
        samples[i] = (float)(0.2 * sin(2 * M_PI * (i % 2 ? RIGHT_HZ : LEFT_HZ) * (i >> 1) / rate));
    return load(game, samples, (size_t)rate, rate, 2);
}

static foley *start_in_mode(int mode)
{
    if (mode)
        rig_outage(0);
    foley *game = rig_start(modes[mode]);
    foley_stop_all(game, 0);
    return game;
}

static struct samples settled(void)
{
    struct samples output = rig_render(3 * PERIOD_BLOCKS * BLOCK_S);
    return samples_part(output, 2 * PERIOD_BLOCKS * BLOCK_S, 3 * PERIOD_BLOCKS * BLOCK_S);
}

static double power_db(struct samples output)
{
    return decibels(hypot(samples_rms(output, LEFT), samples_rms(output, RIGHT)));
}

/* Returns the right ear's share of the power. */
static double rightness(struct samples output)
{
    double left = samples_rms(output, LEFT), right = samples_rms(output, RIGHT);
    return right * right / (left * left + right * right);
}

/* Returns how much louder a tone is in the left ear. */
static double leftward_db(struct samples output, double hz)
{
    return decibels((samples_level(output, LEFT, hz) + 1e-9) / (samples_level(output, RIGHT, hz) + 1e-9));
}

TEST(spread_opens_a_point_to_all_around_at_a_steady_level)
{
    for (int mode = 0; mode < 2; mode++) {
        foley *game = start_in_mode(mode);
        foley_voice voice = foley_loop(game, AT(river(game, 1, 0), 1, 0, 0));
        struct samples point = settled();
        double last = rightness(point);
        assert_between(last, 0.8, 1);
        for (int quarters = 1; quarters <= 4; quarters++) {
            foley_set_spread(game, voice, (float)quarters / 4, 0);
            struct samples output = settled();
            assert_between(rightness(output), 0.499, last - 0.005);
            assert_near(power_db(output), power_db(point), mode ? 3 : 0.5);
            last = rightness(output);
        }
        assert_near(last, 0.5, 0.001);
    }
}

struct walk {
    double largest_swing; /* This is the most that `rightness` changes from one step to the next. */
    double dip_db;        /* The level falls this far below the lower of those at the two ends. */
    double first, last;   /* These are the `rightness` at the two ends. */
};

/* Walks from one edge of a sound with a radius of 10 to the other, past its centre by `miss`. */
static struct walk walk_through(foley *game, const foley_sound *sound, foley_vec3 way, float miss)
{
    enum { STEPS = 21 };
    struct walk walk = {0};
    double levels_db[STEPS], lowest_db = INFINITY;
    foley_voice voice = foley_loop(game, WITH(*sound, s.positioned = 1, s.reference = 20));
    for (int step = -1; step < STEPS; step++) {
        float along = (float)MAX(step, 0) - 10;
        foley_listener listener = FOLEY_LISTENER_INIT;
        listener.position = (foley_vec3){along * way.x + miss * way.z, 0, along * way.z + miss * way.x};
        foley_set_listener(game, &listener);
        struct samples output = rig_render(PERIOD_BLOCKS * BLOCK_S);
        if (step < 0)
            continue;
        if (step)
            walk.largest_swing = MAX(walk.largest_swing, fabs(rightness(output) - walk.last));
        walk.last = rightness(output);
        walk.first = step ? walk.first : walk.last;
        levels_db[step] = power_db(output);
        lowest_db = MIN(lowest_db, levels_db[step]);
    }
    walk.dip_db = MIN(levels_db[0], levels_db[STEPS - 1]) - lowest_db;
    foley_stop(game, voice, 0);
    return walk;
}

TEST(listener_walks_through_a_river_with_no_jump_and_no_dip)
{
    const foley_vec3 sideways = {1, 0, 0}, forward = {0, 0, -1};
    for (int mode = 0; mode < 2; mode++) {
        foley *game = start_in_mode(mode);
        foley_clip clips[] = {river(game, 1, 0), river(game, 2, 0), river(game, 2, 1)};
        assert_between(walk_through(game, PLAIN(clips[0]), sideways, 0).largest_swing, 0.3, 1);
        for (size_t i = 0; i < sizeof clips / sizeof *clips; i++) {
            const foley_sound *sound = WITH(sound_of(clips[i]), s.radius = 10, s.width = 1);
            struct walk across = walk_through(game, sound, sideways, 0);
            assert_between(across.first, 0.8, 1);
            assert_between(across.last, 0, 0.2);
            assert_between(across.largest_swing, 0, 0.16);
            assert_between(across.dip_db, 0, mode ? 3 : 1);
            struct walk past = walk_through(game, sound, forward, 0.1f);
            assert_between(past.largest_swing, 0, 0.05);
            assert_between(past.dip_db, 0, 0.5);
        }
    }
}

TEST(doppler_passes_smoothly_through_the_radius)
{
    foley *game = rig_start("");
    foley_sound sound =
        *WITH(sound_at(tone(game, 1000, 1, 0.2), 0, 0, -0.1f), s.velocity.z = 30, s.radius = 10);
    foley_voice voice = foley_loop(game, &sound);
    assert_near(samples_pitch(settled(), LEFT), 1001, 1);
    foley_set_position(game, voice, (foley_vec3){0, 0, -10}, sound.velocity);
    assert_near(samples_pitch(settled(), LEFT), 1096, 1);
}

TEST(wide_sound_keeps_its_left_on_the_left_and_comes_back_after_a_restart)
{
    static const foley_vec3 places[] = {{0, 0, -1}, {0, 0, 1}, {0, 0, 0}};
    for (int mode = 0; mode < 2; mode++) {
        foley *game = start_in_mode(mode);
        foley_sound sound = sound_at(two_tones(game, 44100), 0, 0, -1);
        foley_voice voice = foley_loop(game, &sound);
        assert_near(leftward_db(settled(), LEFT_HZ), 0, 0.5);
        sound.width = 1;
        for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
            sound.position = places[i];
            foley_set_sound(game, voice, &sound, 0);
            struct samples output = settled();
            assert_between(leftward_db(output, LEFT_HZ), mode ? 4 : 12, 200);
            assert_between(leftward_db(output, RIGHT_HZ), -200, mode ? -4 : -12);
        }
        sound.position = (foley_vec3){1, 0, 0};
        foley_set_sound(game, voice, &sound, 0);
        assert_between(leftward_db(settled(), LEFT_HZ), -200, -4);

        sound.spread = 0.5f;
        sound.radius = 2;
        foley_set_sound(game, voice, &sound, 0);
        struct samples before = settled();
        assert_between(leftward_db(before, LEFT_HZ), 2, 200);
        rig_outage(0.1);
        rig_start(modes[mode]);
        struct samples after = settled();
        assert_near(leftward_db(after, LEFT_HZ), leftward_db(before, LEFT_HZ), 0.2);
        assert_near(power_db(after), power_db(before), 0.2);
    }
}

TEST(wide_sound_narrows_beyond_its_radius_and_matches_the_mono_mix)
{
    foley *game = rig_start("");
    foley_sound sound = *WITH(sound_at(two_tones(game, RATE), 0, 0, -4), s.reference = 1000);
    foley_voice voice = foley_loop(game, &sound);
    double mono_db = power_db(settled());
    sound.width = 1;
    sound.radius = 4;
    foley_set_sound(game, voice, &sound, 0);
    assert_between(leftward_db(settled(), LEFT_HZ), 12, 200);
    foley_set_position(game, voice, (foley_vec3){0, 0, -400}, sound.velocity);
    struct samples far = settled();
    assert_near(leftward_db(far, LEFT_HZ), 0.2, 0.15);
    assert_near(power_db(far), mono_db, 0.1);
}

/* OpenAL Soft 1.19 plays an equalizer's right side 6 dB too low. */
TEST(both_sides_of_a_wide_sound_follow_its_pitch_filters_and_sends)
{
    foley *game = rig_start("");
    foley_effect flat = FOLEY_EFFECT_INIT;
    flat.type = FOLEY_EFFECT_EQUALIZER;
    foley_set_effect(game, 1, &flat, 0);
    foley_voice voice =
        foley_loop(game, WITH(sound_at(two_tones(game, 22050), 0, 0, 0), s.width = 1, s.pitch = 2));
    struct samples direct = settled();
    foley_set_channel_effect(game, 0, 1, 0.5f, 0, 0);
    rig_render(1);
    struct samples inserted = settled();
    for (int side = LEFT; side <= RIGHT; side++) {
        double hz = 2 * (side == LEFT ? LEFT_HZ : RIGHT_HZ);
        assert_near(samples_level(direct, side, hz), 0.2 * CENTRED, 0.005);
        assert_between(samples_level(inserted, side, hz), 0.24 * 0.2 * CENTRED, 0.52 * 0.2 * CENTRED);
    }
    foley_stop(game, voice, 0);
    assert_between(samples_peak(settled()), 0, 1e-5);
}

/* Each wide voice takes two of OpenAL's sources, so these are more than the pool has. */
TEST(every_voice_can_be_wide_and_leaves_its_sources_clean)
{
    enum { VOICES = 32 };
    foley *game = rig_start("--voices 32");
    foley_clip stereo = two_tones(game, RATE), mono = tone(game, 500, 1, 0.2);
    for (int i = 0; i < VOICES; i++)
        foley_loop(game,
                   WITH(sound_at(stereo, 0.5f, 0, 0), s.width = 1, s.spread = 1, s.gain = 1.0f / VOICES));
    struct samples wide = settled();
    assert_near(samples_level(wide, RIGHT, RIGHT_HZ), 0.2 * CENTRED, 0.002);
    assert_near(samples_level(wide, LEFT, RIGHT_HZ), 0, 0.001);
    foley_stop_all(game, 0);
    rig_render(0.03);
    for (int i = 0; i < VOICES; i++)
        foley_loop(game, WITH(sound_at(mono, -1, 0, 0), s.gain = 1.0f / VOICES));
    struct samples points = settled();
    assert_near(samples_level(points, LEFT, 500), 0.2, 0.002);
    assert_near(samples_rms(points, RIGHT), 0, 1e-4);
}

/* With this many voices, most play in the bed, which can neither spread nor filter them. */
TEST(voices_of_a_crowd_get_their_size_and_cutoffs)
{
    enum { VOICES = 80 };
    foley *game = rig_start("");
    foley_sound sound = *WITH(sound_at(two_tones(game, RATE), 1, 0, 0), s.gain = 1.0f / VOICES);
    foley_voice voices[VOICES];
    for (int i = 0; i < VOICES; i++)
        voices[i] = foley_loop(game, &sound);
    static const struct {
        float spread, width, lowpass_hz;
        double left, right; /* These are the levels of the left channel's tone. */
    } stages[] = {{0, 0, 0, 0, 0.1},          {1, 0, 0, 0.0707, 0.0707}, {0, 0, 0, 0, 0.1},
                  {0, 0, LEFT_HZ, 0, 0.0707}, {0, 0, 0, 0, 0.1},         {1, 1, 0, 0.1414, 0}};
    for (size_t stage = 0; stage < sizeof stages / sizeof *stages; stage++) {
        for (int i = 0; i < VOICES; i++)
            foley_set_sound(game, voices[i],
                            WITH(sound, s.spread = stages[stage].spread, s.width = stages[stage].width), 0);
        foley_set_channel_lowpass_hz(game, 0, stages[stage].lowpass_hz, 0);
        rig_render(0.05);
        struct samples output = settled();
        assert_near(samples_level(output, LEFT, LEFT_HZ), stages[stage].left, 0.003);
        assert_near(samples_level(output, RIGHT, LEFT_HZ), stages[stage].right, 0.003);
    }
}

TEST(size_is_shown_and_bad_ones_are_refused_by_name)
{
    foley *game = rig_start("");
    foley_sound sound = *WITH(sound_at(two_tones(game, RATE), 3, 0, 0), s.radius = 4, s.width = 0.5f);
    foley_voice voice = foley_loop(game, &sound);
    rig_render(BLOCK_S);
    assert_contains(process_run(FOLEYCTL " voices").text, "3.0 away, spread 0.25, width 0.50");
    assert_int_equal(foley_set_spread(game, voice, 1.5f, 0), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "spread");
    assert_int_equal(foley_play(game, WITH(sound, s.radius = -1)).id, 0);
    assert_contains(foley_last_error(), "radius");
    assert_int_equal(foley_play(game, WITH(sound, s.width = 2)).id, 0);
    assert_contains(foley_last_error(), "width");
}

RUN_TESTS(RIGGED(spread_opens_a_point_to_all_around_at_a_steady_level),
          RIGGED(listener_walks_through_a_river_with_no_jump_and_no_dip),
          RIGGED(doppler_passes_smoothly_through_the_radius),
          RIGGED(wide_sound_keeps_its_left_on_the_left_and_comes_back_after_a_restart),
          RIGGED(wide_sound_narrows_beyond_its_radius_and_matches_the_mono_mix),
          RIGGED(both_sides_of_a_wide_sound_follow_its_pitch_filters_and_sends),
          RIGGED(every_voice_can_be_wide_and_leaves_its_sources_clean),
          RIGGED(voices_of_a_crowd_get_their_size_and_cutoffs),
          RIGGED(size_is_shown_and_bad_ones_are_refused_by_name))
