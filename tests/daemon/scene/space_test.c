/* Distance, direction, doppler, occlusion and reverb. */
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
    foley_listener listener = {sizeof listener, position,        {0, 0, -1}, {0, 1, 0},
                               velocity,        metres_per_unit, strength,   strength};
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

struct echo {
    double dry, tail;
};

static foley_clip burst(foley *game)
{
    static float noise[480];
    for (uint32_t i = 0, state = 1; i < 480; i++)
        noise[i] = (float)((state = state * 1664525 + 1013904223) >> 8) / (1 << 24) - 0.5f;
    return foley_load_pcm(game, noise, 480, FOLEY_F32, RATE, 1);
}

static struct echo echo_of(foley *game, const foley_sound *sound)
{
    foley_play(game, sound);
    struct samples output = rig_render(1500 * BLOCK_S);
    return (struct echo){samples_rms(samples_part(output, 0, 0.01), LEFT),
                         samples_rms(samples_part(output, 0.3, 0.8), LEFT)};
}

TEST(only_positioned_sounds_feed_the_reverb_and_far_ones_are_wetter)
{
    foley *game = rig_start("");
    foley_clip clip = burst(game);
    assert_near(echo_of(game, AT(clip, 0, 0, -2)).tail, 0, 0);
    foley_set_reverb_preset(game, "cave", 0);
    assert_near(echo_of(game, PLAIN(clip)).tail, 0, 0);
    struct echo near = echo_of(game, AT(clip, 0, 0, -2)), far = echo_of(game, AT(clip, 0, 0, -20));
    assert_true(near.tail > 1e-4 && far.tail < near.tail);
    assert_true(far.tail / far.dry > 2 * near.tail / near.dry);
    assert_near(echo_of(game, WITH(sound_at(clip, 0, 0, -2), s.send = 0.25f)).tail / near.tail, 0.25, 0.03);
    assert_int_equal(rig_status("mixer.reverbs"), 0);
}

TEST(reverb_parameters_override_the_preset_and_off_is_dry)
{
    foley *game = rig_start("");
    const foley_sound *sound = AT(burst(game), 0, 0, -2);
    foley_reverb reverb = FOLEY_REVERB_INIT;
    reverb.preset = "cave";
    foley_set_reverb(game, &reverb, 0);
    double cave = echo_of(game, sound).tail;
    reverb.decay_time = 0.3f;
    foley_set_reverb(game, &reverb, 0);
    assert_between(echo_of(game, sound).tail / cave, 1e-6, 0.1);
    foley_set_reverb_preset(game, "off", 0);
    assert_near(echo_of(game, sound).tail, 0, 0);
    assert_int_equal(foley_set_reverb_preset(game, "cavern", 0), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "forest");
    for (int preset = PRESET_GENERIC; preset_words[preset]; preset++) {
        foley_set_reverb_preset(game, preset_words[preset], 0);
        foley_play(game, sound);
        assert_between(samples_peak(samples_part(rig_render(0.4), 0.02, 0.4)), 1e-5, 1);
    }
}

TEST(reverb_change_does_not_cut_the_old_tail)
{
    foley *game = rig_start("");
    const foley_sound *sound = AT(burst(game), 0, 0, -2);
    foley_set_reverb_preset(game, "hangar", 0);
    foley_play(game, sound);
    rig_render(48 * BLOCK_S);
    double whole = samples_rms(samples_part(rig_render(3750 * BLOCK_S), 0.5, 1), LEFT);
    foley_play(game, sound);
    rig_render(48 * BLOCK_S);
    foley_set_reverb_preset(game, "padded_cell", 0.2);
    foley_play(game, WITH(*sound, s.gain = 0.001f));
    assert_near(samples_rms(samples_part(rig_render(1), 0.5, 1), LEFT) / whole, 1, 0.05);
    assert_int_equal(rig_status("clients.1.voices.real"), 0);
}

TEST(occlusion_muffles_both_paths_and_obstruction_only_the_direct)
{
    foley *game = rig_start("");
    foley_sound sound = sound_at(burst(game), 0, 0, -2);
    foley_set_reverb_preset(game, "cave", 0);
    struct echo open = echo_of(game, &sound);
    struct echo occluded = echo_of(game, WITH(sound, s.occlusion = 1)),
                obstructed = echo_of(game, WITH(sound, s.obstruction = 1));
    assert_between(occluded.dry / open.dry, 0.001, 0.125);
    assert_between(occluded.tail / open.tail, 0.001, 0.125);
    assert_between(obstructed.dry / open.dry, 0.001, 0.125);
    assert_near(obstructed.tail / open.tail, 1, 0.05);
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

TEST(without_effect_sends_sound_plays_dry)
{
    file_write(sandbox_path("openal.conf"), "[general]\nsends=0\n", 18);
    foley *game = rig_start("");
    foley_set_reverb_preset(game, "cave", 0);
    struct echo echo = echo_of(game, AT(burst(game), 0, 0, -2));
    assert_true(echo.dry > 0.05);
    assert_near(echo.tail, 0, 0);
}

RUN_TESTS(RIGGED(falloff_is_reference_over_distance_between_its_clamps),
          RIGGED(games_own_falloff_follows_the_listener_and_can_be_changed),
          RIGGED(turning_moves_the_world_but_not_a_relative_sound),
          RIGGED(doppler_is_within_one_percent_of_the_formula_and_clamped),
          RIGGED(teleport_causes_no_doppler), RIGGED(air_dulls_what_is_far_by_the_metre),
          RIGGED(cone_is_full_inside_and_its_gain_outside),
          RIGGED(positioned_stereo_pans_and_fades_as_its_mono_twin),
          RIGGED(only_positioned_sounds_feed_the_reverb_and_far_ones_are_wetter),
          RIGGED(reverb_parameters_override_the_preset_and_off_is_dry),
          RIGGED(reverb_change_does_not_cut_the_old_tail),
          RIGGED(occlusion_muffles_both_paths_and_obstruction_only_the_direct), RIGGED(occlusion_is_smoothed),
          RIGGED(without_effect_sends_sound_plays_dry))
