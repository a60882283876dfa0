/* Which sounds feed the reverb in slot 0, and what a change of reverb does to its tail. */
#include "tests/support/rig.h"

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

TEST(without_effect_sends_sound_plays_dry)
{
    file_write(sandbox_path("openal.conf"), "[general]\nsends=0\n", 18);
    foley *game = rig_start("");
    foley_set_reverb_preset(game, "cave", 0);
    struct echo echo = echo_of(game, AT(burst(game), 0, 0, -2));
    assert_true(echo.dry > 0.05);
    assert_near(echo.tail, 0, 0);
}

TEST(reverb_sounds_with_a_short_block_that_is_no_multiple_of_four)
{
    foley *game = rig_start("--block 125");
    foley_set_reverb_preset(game, "cave", 0);
    foley_play(game, AT(burst(game), 0, 0, -2));
    assert_true(samples_rms(samples_part(rig_render(0.8), 0.3, 0.8), LEFT) > 1e-4);
    assert_int_equal(rig_status("output.block"), 128);
}

RUN_TESTS(RIGGED(reverb_sounds_with_a_short_block_that_is_no_multiple_of_four),
          RIGGED(only_positioned_sounds_feed_the_reverb_and_far_ones_are_wetter),
          RIGGED(reverb_parameters_override_the_preset_and_off_is_dry),
          RIGGED(reverb_change_does_not_cut_the_old_tail),
          RIGGED(occlusion_muffles_both_paths_and_obstruction_only_the_direct),
          RIGGED(without_effect_sends_sound_plays_dry))
