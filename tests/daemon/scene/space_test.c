/* Distance, direction, doppler, air absorption, cones and occlusion. */
#include "tests/support/rig.h"

#define SPEED_OF_SOUND 343.3

static double both_sides(struct samples output, double hz)
{
    return hypot(samples_level(output, LEFT, hz), samples_level(output, RIGHT, hz));
}

/* Plays a sound alone, and returns the part in which it is steady. */
static struct samples alone(foley *game, const foley_sound *sound)
{
    foley_voice voice = foley_loop(game, sound);
    struct samples output = samples_part(rig_render(0.2), 0.1, 0.2);
    foley_stop(game, voice, 0);
    rig_render(0.04);
    return output;
}

static void set_listener(foley *game, foley_vec3 position, foley_vec3 velocity, float metres_per_unit,
                         float strength)
{
    foley_listener listener = {sizeof listener, position, {0, 0, -1}, {0, 1, 0}, velocity,
                               metres_per_unit, strength, strength,   0};
    assert_int_equal(foley_set_listener(game, &listener), FOLEY_OK);
}

static const foley_vec3 still = {0, 0, 0};

TEST(falloff_is_reference_over_distance_between_its_clamps)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, 100, 1, 0.5);
    double near = both_sides(alone(game, AT(clip, 0, 0, -2)), 100);
    const float distances[] = {0.5f, 4, 20, 60, 500}, gains[] = {1, 0.5f, 0.1f, 2.f / 60, 2.f / 60};
    for (int i = 0; i < 5; i++)
        assert_near(both_sides(alone(game, AT(clip, 0, 0, -distances[i])), 100) / near, gains[i],
                    gains[i] * 0.02);
    assert_near(both_sides(alone(game, WITH(sound_at(clip, 0, 0, -100), s.reference = 10, s.max = 40)), 100) /
                    near,
                0.25, 0.005);
    assert_near(both_sides(alone(game, WITH(sound_at(clip, 0, 0, -19), s.cull = 20)), 100) / near,
                0.5 * 2 / 19, 0.002);
    assert_near(samples_peak(alone(game, WITH(sound_at(clip, 0, 0, -20), s.cull = 20))), 0, 0);
}

TEST(each_model_follows_its_formula_and_gives_full_gain_where_it_has_none)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, 100, 1, 0.1);
    double full = both_sides(alone(game, AT(clip, 0, 0, -2)), 100);
    const struct {
        foley_model model;
        float reference, max, rolloff, distance;
        double gain;
    } cases[] = {{FOLEY_MODEL_INVERSE, 2, 10, 1, 40, 0.05},
                 {FOLEY_MODEL_INVERSE, 2, 10, 1, 0.5f, 4},
                 {FOLEY_MODEL_INVERSE, 2, 10, 2, 0.5f, 1},
                 {FOLEY_MODEL_INVERSE_CLAMPED, 0, 10, 1, 5, 1},
                 {FOLEY_MODEL_LINEAR, 2, 10, 0.5f, 14, 0.25},
                 {FOLEY_MODEL_LINEAR, 2, 10, 1, 14, 0},
                 {FOLEY_MODEL_LINEAR, 2, 2, 1, 14, 1},
                 {FOLEY_MODEL_LINEAR, 2, INFINITY, 1, 14, 1},
                 {FOLEY_MODEL_LINEAR_CLAMPED, 2, 10, 0.5f, 14, 0.5},
                 {FOLEY_MODEL_LINEAR_CLAMPED, 0, 10, 1, 2.5f, 0.75},
                 {FOLEY_MODEL_LINEAR_CLAMPED, 10, 2, 1, 5, 1},
                 {FOLEY_MODEL_EXPONENT, 2, 4, 2, 8, 0.0625},
                 {FOLEY_MODEL_EXPONENT, 0, 4, 2, 8, 1},
                 {FOLEY_MODEL_EXPONENT_CLAMPED, 2, 4, 2, 8, 0.25},
                 {FOLEY_MODEL_EXPONENT_CLAMPED, 2, 4, 2, 1, 1},
                 {FOLEY_MODEL_NONE, 2, 60, 1, 50, 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const foley_sound *sound =
            WITH(sound_at(clip, 0, 0, -cases[i].distance), s.model = (int32_t)cases[i].model,
                 s.reference = cases[i].reference, s.max = cases[i].max, s.rolloff = cases[i].rolloff);
        assert_near(both_sides(alone(game, sound), 100) / full, cases[i].gain, cases[i].gain * 0.01);
    }
    const foley_sound *flat = WITH(sound_of(clip), s.model = FOLEY_MODEL_LINEAR, s.max = 3);
    assert_near(both_sides(alone(game, flat), 100), 0.1, 0.001);
}

TEST(law_that_would_overflow_gives_a_finite_gain)
{
    foley *game = rig_start("");
    const foley_sound *sound =
        WITH(sound_at(tone(game, 100, 1, 0.5), 0, 0, -1e-3f), s.model = FOLEY_MODEL_EXPONENT,
             s.rolloff = 1000, s.direction.z = -1, s.cone_inner = s.cone_outer = 10);
    foley_voice voice = foley_loop(game, sound);
    assert_near(samples_peak(rig_render(0.1)), 0, 0);
    assert_between(number_at(rig_call("voices", "{}"), "0.gains.distance"), 1, 1e10);
    foley_set_sound(game, voice, WITH(*sound, s.cone_gain = 1, s.max_gain = 0.5f), 0);
    assert_between(samples_peak(samples_part(rig_render(0.3), 0.2, 0.3)), 0.1, 0.25);
}

TEST(report_of_a_voice_shows_the_clamp_as_a_factor)
{
    foley *game = rig_start("");
    foley_sound sound = sound_at(tone(game, 100, 1, 0.5), 0, 0, -20);
    foley_voice voice = foley_loop(game, &sound);
    const struct {
        float gain, min_gain, max_gain;
        double factor;
    } cases[] = {{1, 0, 1, 1}, {20, 0, 1, 0.5}, {1, 0.3f, 1, 3}, {0, 0.3f, 1, 0.3}, {1, 0, 0, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        foley_set_sound(game, voice,
                        WITH(sound, s.gain = cases[i].gain, s.min_gain = cases[i].min_gain,
                             s.max_gain = cases[i].max_gain),
                        0);
        rig_render(0.05);
        assert_near(number_at(rig_call("voices", "{}"), "0.gains.clamp"), cases[i].factor, 1e-4);
    }
    assert_contains(text_at(rig_call("voices", "{}"), "0.why"), "max_gain");
}

TEST(gain_is_limited_after_distance_and_before_the_channel)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, 100, 1, 0.5);
    double full = both_sides(alone(game, AT(clip, 0, 0, -2)), 100);
    foley_set_channel_gain(game, 0, 0.5f, 0);
    const struct {
        float gain, min_gain, max_gain;
        double heard;
    } cases[] = {{5, 0, 1, 0.5}, {20, 0, 1, 1}, {1, 0.3f, 1, 0.3}, {0, 0.3f, 1, 0.3}, {1, 0.8f, 0.4f, 0.4}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const foley_sound *sound = WITH(sound_at(clip, 0, 0, -20), s.gain = cases[i].gain,
                                        s.min_gain = cases[i].min_gain, s.max_gain = cases[i].max_gain);
        assert_near(both_sides(alone(game, sound), 100) / full, 0.5 * cases[i].heard, 0.003);
    }
    assert_near(both_sides(alone(game, WITH(sound_of(clip), s.max_gain = 0.2f)), 100), 0.05, 0.001);
    assert_near(samples_peak(alone(game, WITH(sound_at(clip, 0, 0, -20), s.min_gain = 1, s.cull = 15))), 0,
                0);
}

static float half_at_ten(void *user, float distance)
{
    (void)user;
    return exp2f(-distance / 10);
}

TEST(games_own_falloff_follows_the_listener_and_can_be_changed)
{
    foley *game = rig_start("");
    foley_curve curve = foley_sample_curve(game, half_at_ten, NULL, 100);
    foley_loop(game, WITH(sound_at(tone(game, 100, 1, 0.5), 0, 0, -10), s.curve = curve));
    double at_ten = both_sides(samples_part(rig_render(0.2), 0.1, 0.2), 100);
    set_listener(game, (foley_vec3){0, 0, 20}, still, 1, 1);
    assert_near(both_sides(samples_part(rig_render(0.2), 0.1, 0.2), 100) / at_ten, 0.25, 0.003);
    foley_set_curve(game, curve, (foley_point[]){{20, 1}, {40, 0.5f}}, 2);
    foley_free_curve(game, curve);
    assert_near(both_sides(samples_part(rig_render(0.2), 0.1, 0.2), 100) / at_ten, 1.5, 0.01);
}

TEST(turning_moves_the_world_but_not_a_relative_sound)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, 500, 1, 0.5);
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.position = (foley_vec3){100, 0, 0};
    listener.forward = (foley_vec3){5, 0, 0};
    foley_set_listener(game, &listener);
    struct samples world = alone(game, AT(clip, 100, 0, -2));
    struct samples relative = alone(game, WITH(sound_at(clip, 2, 0, 0), s.relative = true));
    assert_true(samples_rms(world, LEFT) > 5 * samples_rms(world, RIGHT));
    assert_near(samples_rms(relative, RIGHT) / samples_rms(world, LEFT), 1, 0.01);
}

TEST(doppler_is_within_one_percent_of_the_formula_and_clamped)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, 1000, 1, 0.5);
    const struct {
        float source, listener, metres_per_unit, strength;
        double factor;
    } cases[] = {{50, 0, 1, 1, SPEED_OF_SOUND / (SPEED_OF_SOUND - 50)},
                 {0, -100, 1, 1, (SPEED_OF_SOUND + 100) / SPEED_OF_SOUND},
                 {-60, 100, 1, 1, (SPEED_OF_SOUND - 100) / (SPEED_OF_SOUND + 60)},
                 {5000, 0, 0.01f, 2, SPEED_OF_SOUND / (SPEED_OF_SOUND - 100)},
                 {50, 0, 1, 0, 1},
                 {1000, 0, 1, 1, 4},
                 {0, 1000, 1, 1, 0.25}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        set_listener(game, still, (foley_vec3){0, 0, cases[i].listener}, cases[i].metres_per_unit,
                     cases[i].strength);
        struct samples output = alone(game, WITH(sound_at(clip, 0, 0, -2), s.velocity.z = cases[i].source));
        assert_near(samples_pitch(output, LEFT) / 1000 / cases[i].factor, 1, 0.002);
    }
}

TEST(speed_of_sound_lifts_the_limit_on_doppler_and_a_voice_can_scale_it)
{
    foley *game = rig_start("");
    foley_sound sound = *WITH(sound_at(tone(game, 500, 1, 0.5), 0, 0, -2), s.velocity.z = 80);
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.speed_of_sound = 100;
    foley_set_listener(game, &listener);
    assert_near(samples_pitch(alone(game, &sound), LEFT), 2500, 3);
    assert_near(samples_pitch(alone(game, WITH(sound, s.doppler = 0.25f)), LEFT), 625, 1);
    assert_near(samples_pitch(alone(game, WITH(sound, s.doppler = 0)), LEFT), 500, 1);
}

TEST(teleport_causes_no_doppler)
{
    foley *game = rig_start("");
    foley_voice voice = foley_loop(game, AT(tone(game, 1000, 1, 0.5), 0, 0, -50));
    rig_render(0.1);
    foley_set_position(game, voice, (foley_vec3){0, 0, -3}, still);
    assert_near(samples_pitch(rig_render(0.1), LEFT), 1000, 1);
}

TEST(air_dulls_what_is_far_by_the_metre)
{
    foley *game = rig_start("");
    const foley_sound *far =
        WITH(sound_at(tone(game, 5000, 1, 0.5), 0, 0, -102), s.rolloff = 0, s.max = 1000);
    set_listener(game, still, still, 1, 0);
    double clear = both_sides(alone(game, far), 5000);
    set_listener(game, still, still, 1, 1);
    assert_near(both_sides(alone(game, far), 5000) / clear, pow(0.99426, 100), 0.02);
    set_listener(game, still, still, 3, 1);
    assert_near(both_sides(alone(game, far), 5000) / clear, pow(0.99426, 300), 0.02);
    assert_near(both_sides(alone(game, WITH(*far, s.air = 0.5f)), 5000) / clear, pow(0.99426, 150), 0.02);
}

TEST(cone_is_full_inside_and_its_gain_outside)
{
    foley *game = rig_start("");
    foley_sound sound = *WITH(sound_at(tone(game, 500, 1, 0.5), 0, 0, -2), s.cone_inner = 60,
                              s.cone_outer = 120, s.cone_gain = 0.2f);
    double full = both_sides(alone(game, &sound), 500);
    const double degrees[] = {20, 45, 170}, gains[] = {1, 0.6, 0.2};
    for (int i = 0; i < 3; i++) {
        sound.direction =
            (foley_vec3){(float)sin(degrees[i] * M_PI / 180), 0, (float)cos(degrees[i] * M_PI / 180)};
        assert_near(both_sides(alone(game, &sound), 500) / full, gains[i], 0.005);
    }
}

TEST(cone_dulls_what_faces_away)
{
    foley *game = rig_start("");
    foley_sound sound = *WITH(sound_at(tone(game, 5000, 1, 0.5), 0, 0, -2), s.cone_inner = 60,
                              s.cone_outer = 120, s.cone_gain = 1, s.cone_gain_hf = 0.25f, s.direction.z = 1);
    double facing = both_sides(alone(game, &sound), 5000);
    assert_near(both_sides(alone(game, WITH(sound, s.direction.z = -1)), 5000) / facing, 0.25, 0.01);
}

/* It renders whole blocks, so that each sound starts at the same point of what is measured. */
static double reverb_tail(foley *game, const foley_sound *sound)
{
    foley_play(game, sound);
    return samples_rms(samples_part(rig_render(200 * BLOCK_S), 0.1, 0.3), LEFT);
}

TEST(room_rolloff_lowers_the_reverb_by_the_voices_model)
{
    foley *game = rig_start("");
    foley_set_reverb_preset(game, "room", 0);
    rig_render(20 * BLOCK_S);
    foley_sound sound = *WITH(sound_at(tone(game, 500, 0.05, 0.5), 0, 0, -8), s.rolloff = 0);
    double full = reverb_tail(game, &sound);
    sound.room_rolloff = 2;
    assert_near(reverb_tail(game, &sound) / full, 1.0 / 7, 0.01);
    assert_near(reverb_tail(game, WITH(sound, s.model = FOLEY_MODEL_EXPONENT)) / full, 1.0 / 16, 0.005);
}

TEST(positioned_stereo_pans_and_fades_as_its_mono_twin)
{
    foley *game = rig_start("");
    float *stereo = keep(calloc(2 * RATE, sizeof(float)));
    for (int i = 0; i < RATE; i++)
        stereo[2 * i] = stereo[2 * i + 1] = (float)(0.5 * sin(2 * M_PI * 500 * i / RATE));
    struct samples twin = alone(game, AT(tone(game, 500, 1, 0.5), 3, 0, -6));
    struct samples output = alone(game, AT(foley_load_pcm(game, stereo, RATE, FOLEY_F32, RATE, 2), 3, 0, -6));
    for (int side = LEFT; side <= RIGHT; side++)
        assert_near(decibels(samples_rms(output, side) / samples_rms(twin, side)), 0, 0.1);
}

TEST(occlusion_is_smoothed)
{
    foley *game = rig_start("");
    foley_voice voice = foley_loop(game, AT(steady(game, 0.5, 1), 0, 0, -2));
    double open = samples_at(rig_render(48 * BLOCK_S), 9000, LEFT);
    foley_set_occlusion(game, voice, 1, 0, 0);
    struct samples output = rig_render(0.2);
    assert_near(samples_at(output, 2400, LEFT) / open, pow(2, -1.5), 0.05);
    assert_near(samples_at(output, 9000, LEFT) / open, 0.125, 0.002);
}

RUN_TESTS(RIGGED(falloff_is_reference_over_distance_between_its_clamps),
          RIGGED(games_own_falloff_follows_the_listener_and_can_be_changed),
          RIGGED(turning_moves_the_world_but_not_a_relative_sound),
          RIGGED(doppler_is_within_one_percent_of_the_formula_and_clamped),
          RIGGED(teleport_causes_no_doppler), RIGGED(air_dulls_what_is_far_by_the_metre),
          RIGGED(cone_is_full_inside_and_its_gain_outside),
          RIGGED(positioned_stereo_pans_and_fades_as_its_mono_twin), RIGGED(occlusion_is_smoothed),
          RIGGED(each_model_follows_its_formula_and_gives_full_gain_where_it_has_none),
          RIGGED(law_that_would_overflow_gives_a_finite_gain),
          RIGGED(report_of_a_voice_shows_the_clamp_as_a_factor),
          RIGGED(gain_is_limited_after_distance_and_before_the_channel),
          RIGGED(speed_of_sound_lifts_the_limit_on_doppler_and_a_voice_can_scale_it),
          RIGGED(cone_dulls_what_faces_away), RIGGED(room_rolloff_lowers_the_reverb_by_the_voices_model))
