/* A channel's send to an effect slot, and the guide's recipes, on rendered samples. */
#include "tests/support/rig.h"

#include <stdlib.h>

enum { OUTER = 1, INNER, OTHER };
/* A ring modulator turns a tone into two others, so the wet sound and the dry can be told apart. */
enum { TONE_HZ = 2000, RING_HZ = 300, OTHER_RING_HZ = 500 };

#define PEAK 0.2

static void set_effect(foley *game, int slot, foley_effect_type type, const foley_parameter *parameters,
                       uint32_t count)
{
    foley_effect effect = FOLEY_EFFECT_INIT;
    effect.type = (int32_t)type;
    effect.parameters = parameters;
    effect.count = count;
    assert_int_equal(foley_set_effect(game, slot, &effect, 0), FOLEY_OK);
}

static void set_ring(foley *game, int slot, double hz)
{
    set_effect(game, slot, FOLEY_EFFECT_RING_MODULATOR,
               (foley_parameter[]){{"frequency", hz}, {"highpass_cutoff", 0}}, 2);
}

static foley *start_with_ring(void)
{
    foley *game = rig_start("");
    set_ring(game, 1, RING_HZ);
    return game;
}

static struct samples settled(void)
{
    return samples_part(rig_render(0.16), 0.06, 0.16);
}

/* These two are about 1 for a centred tone at full gain. */
static double dry_level(struct samples output)
{
    return samples_level(output, LEFT, TONE_HZ) / (PEAK * CENTRED);
}

static double wet_level(struct samples output, double ring_hz)
{
    return 2 * samples_level(output, LEFT, TONE_HZ + ring_hz) / (PEAK * CENTRED);
}

static foley_voice loop_on(foley *game, int channel)
{
    return foley_loop(game, WITH(sound_of(tone(game, TONE_HZ, 1, PEAK)), s.channel = channel));
}

TEST(wet_and_dry_set_the_mix_of_a_2d_voice)
{
    foley *game = start_with_ring();
    loop_on(game, OUTER);
    rig_render(0.05);
    foley_set_channel_effect(game, OUTER, 1, 1, 1, 0);
    struct samples beside = settled();
    double full = wet_level(beside, RING_HZ);
    assert_near(dry_level(beside), 1, 0.01);
    assert_between(full, 0.9, 1.3);
    foley_set_channel_effect(game, OUTER, 1, 2, 0.25f, 0);
    struct samples mixed = settled();
    assert_near(dry_level(mixed), 0.25, 0.01);
    assert_near(wet_level(mixed, RING_HZ), 2 * full, 0.03);
    foley_set_channel_effect(game, OUTER, -1, 1, 0, 0);
    struct samples plain = settled();
    assert_near(dry_level(plain), 1, 0.01);
    assert_near(wet_level(plain, RING_HZ), 0, 0.001);
}

TEST(insert_replaces_the_sound_of_a_stream)
{
    foley *game = start_with_ring();
    foley_set_channel_effect(game, 0, 1, 0, 0, 0);
    float *samples = keep(calloc(RATE, sizeof(float)));
    for (int i = 0; i < RATE; i++)
        samples[i] = (float)(PEAK * sin(2 * M_PI * TONE_HZ * i / RATE));
    foley_voice stream = foley_stream_pcm(game, NULL, RATE, 1, 1);
    foley_stream_push(game, stream, samples, RATE / 2, FOLEY_F32);
    assert_near(samples_peak(rig_render(0.05)), 0, 0);
    assert_contains(process_run(FOLEYCTL " voices").text, "its channel's dry and wet are both turned down");
    foley_set_channel_effect(game, 0, 1, 1, 0, 0);
    foley_set_channel_lowpass_hz(game, 0, TONE_HZ, 0);
    rig_render(0.05);
    struct samples output = settled();
    assert_near(dry_level(output), 0, 0.001);
    assert_between(wet_level(output, RING_HZ), 0.9 * M_SQRT1_2, 1.3 * M_SQRT1_2);
    assert_contains(process_run(FOLEYCTL " voices").text,
                    "dry 0\n    cut off above 2000 Hz\n    feeds effect 1 at 1\n");
}

TEST(insert_that_is_set_with_a_play_holds_from_the_first_frame)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, TONE_HZ, 1, PEAK);
    foley_effect muted = FOLEY_EFFECT_INIT;
    muted.type = FOLEY_EFFECT_EQUALIZER;
    muted.gain = 0;
    foley_set_effect(game, 1, &muted, 0);
    foley_set_channel_effect(game, 0, 1, 1, 0, 0);
    foley_play(game, PLAIN(clip));
    assert_near(samples_peak(rig_render(0.05)), 0, 1e-6);
    foley_set_channel_effect(game, 0, -1, 0, 0, 0);
    assert_near(dry_level(settled()), 1, 0.01);
}

TEST(insert_follows_distance_and_every_gain)
{
    foley *game = start_with_ring();
    foley_set_channel_effect(game, OUTER, 1, 1, 0, 0);
    foley_sound sound = *WITH(sound_at(tone(game, TONE_HZ, 1, PEAK), 0, 0, -2), s.channel = OUTER, s.air = 0);
    foley_voice voice = foley_loop(game, &sound);
    double near = wet_level(settled(), RING_HZ);
    assert_between(near, 0.7, 1);
    foley_set_position(game, voice, (foley_vec3){0, 0, -8}, sound.velocity);
    assert_near(wet_level(settled(), RING_HZ) / near, 0.25, 0.005);
    foley_set_channel_gain(game, OUTER, 0.5f, 0);
    foley_set_gain(game, voice, 0.5f, 0);
    assert_near(wet_level(settled(), RING_HZ) / near, 0.0625, 0.002);
    foley_set_occlusion(game, voice, 0, 1, 0.01);
    assert_between(wet_level(settled(), RING_HZ) / near, 0.001, 0.0625 / 8);
}

TEST(effect_covers_the_channels_within_and_comes_back_after_a_restart)
{
    foley *game = start_with_ring();
    set_ring(game, 2, OTHER_RING_HZ);
    foley_set_channel_effect(game, OUTER, 1, 1, 0.5f, 0);
    loop_on(game, INNER);
    assert_near(wet_level(settled(), RING_HZ), 0, 0.001);
    foley_set_channel_parent(game, INNER, OTHER);
    foley_set_channel_parent(game, OTHER, OUTER);
    double full = wet_level(settled(), RING_HZ);
    assert_between(full, 0.9, 1.3);

    foley_set_channel_effect(game, INNER, 2, 0.5f, 0.5f, 0);
    foley_set_channel_effect(game, OTHER, 1, 0.75f, 1, 0);
    for (int restarts = 0; restarts < 2; restarts++) {
        if (restarts) {
            rig_outage(0.1);
            rig_start("");
        }
        struct samples output = settled();
        assert_near(dry_level(output), 0.25, 0.01);
        assert_near(wet_level(output, RING_HZ), full, 0.02);
        assert_near(wet_level(output, OTHER_RING_HZ), full / 2, 0.02);
    }
}

TEST(effect_fades_in_and_out_even_across_a_restart)
{
    foley *game = start_with_ring();
    loop_on(game, 0);
    rig_render(0.05);
    for (int slot = 1; slot >= -1; slot -= 2) {
        foley_set_channel_effect(game, 0, slot, 1, 0, 10);
        struct samples start = settled();
        assert_near(dry_level(start), slot > 0 ? 1 : 0, 0.02);
        assert_near(wet_level(start, RING_HZ), slot > 0 ? 0 : 1.1, slot > 0 ? 0.02 : 0.2);
        rig_outage(4.73);
        rig_start("");
        foley_set_channel_effect(game, 0, slot, 1, 0, 10);
        struct samples middle = settled();
        assert_near(dry_level(middle), 0.5, 0.02);
        assert_near(wet_level(middle, RING_HZ), 0.55, 0.1);
        rig_outage(5);
        rig_start("");
    }
}

TEST(insert_with_an_empty_slot_lets_the_sound_through)
{
    foley *game = rig_start("");
    foley_set_channel_effect(game, 0, 1, 1, 0, 0);
    loop_on(game, 0);
    assert_near(dry_level(settled()), 1, 0.01);
    set_ring(game, 1, RING_HZ);
    assert_near(dry_level(settled()), 0, 0.001);
    foley_set_effect(game, 1, NULL, 0.44);
    assert_near(dry_level(settled()), 0.25, 0.03);
    rig_render(0.3);
    assert_near(dry_level(settled()), 1, 0.01);
}

TEST(voices_of_an_insert_are_metered_and_stolen_by_how_loud_they_are)
{
    foley *game = start_with_ring();
    foley_set_channel_effect(game, 0, 1, 1, 0, 0);
    foley_limit_channel(game, 0, 2, FOLEY_STEAL_QUIETEST, 0);
    foley_clip clip = tone(game, TONE_HZ, 1, PEAK);
    foley_loop(game, PLAIN(clip));
    double loud = wet_level(settled(), RING_HZ);
    assert_near(rig_status("clients.1.channels.0.level"), PEAK, 0.01);
    foley_voice quiet = foley_loop(game, WITH(sound_of(clip), s.gain = 0.01f));
    rig_render(BLOCK_S);
    foley_loop(game, WITH(sound_of(clip), s.gain = 0.01f));
    assert_near(wet_level(settled(), RING_HZ), loud, 0.03);
    assert_int_equal(end_of(game, quiet), FOLEY_END_STOLEN);

    foley_loop(game, WITH(sound_at(clip, 0, 0, -1e6f), s.max = 1e9f));
    rig_render(BLOCK_S);
    assert_contains(process_run(FOLEYCTL " voices").text, "too far away");
}

TEST(channels_have_the_first_claim_on_a_voices_six_sends)
{
    foley *game = rig_start("");
    foley_sound sound = sound_at(tone(game, TONE_HZ, 1, PEAK / 4), 0, 0, -1);
    for (int slot = 0; slot < 8; slot++)
        set_ring(game, slot, 100 * (slot + 1));
    for (int i = 0; i < FOLEY_SENDS; i++)
        sound.sends[i].effect = 4 + i;
    for (int channel = 0; channel < 3; channel++) {
        foley_set_channel_parent(game, channel, channel + 1);
        foley_set_channel_effect(game, channel, 1 + channel, 1, 1, 0);
    }
    foley_voice voice = foley_loop(game, &sound);
    struct samples output = settled();
    for (int slot = 0; slot < 8; slot++)
        assert_near(wet_level(output, 100 * (slot + 1)), slot >= 1 && slot <= 6 ? 0.21 : 0, 0.05);
    foley_event error = next_event(game, FOLEY_EVENT_ERROR);
    assert_true(error.voice.id == voice.id && error.result == FOLEY_ERROR_QUOTA);
    assert_contains(error.message, "at most 6 effects");
    assert_contains(process_run(FOLEYCTL " voices").text, "does not feed effect 0");

    foley_set_effect(game, 2, NULL, 0);
    assert_near(wet_level(settled(), 800), 0.21, 0.05);
    assert_int_equal(next_event(game, FOLEY_EVENT_ERROR).type, FOLEY_EVENT_NONE);
}

TEST(bad_settings_are_refused_by_name)
{
    foley *game = rig_start("");
    assert_int_equal(foley_set_channel_effect(game, 0, FOLEY_EFFECT_SLOTS, 1, 1, 0), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "slot: 16");
    assert_int_equal(foley_set_channel_lowpass_hz(game, 0, 0.05f, 0), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "hz: 0.05");
    assert_int_equal(foley_set_channel_effect(game, 0, 1, 5, 1, 0), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "wet");
    assert_int_equal(foley_set_channel_effect(game, 64, 1, 1, 1, 0), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "channel");
    assert_contains(rig_refusal("channel", "{'channel': 0, 'effect': -2}"), "effect");
    assert_contains(rig_refusal("channel", "{'channel': 0, 'dry': -0.1}"), "dry");
}

/* The next three are the recipes of "Effects on channels" in docs/effects.md. */

static double level_db(struct samples output, double hz)
{
    return decibels(samples_level(output, LEFT, hz) / (PEAK * CENTRED));
}

/* The harmonics of a man's voice, shaped by the three resonances of an "e". */
static foley_clip vowel(foley *game)
{
    enum { PITCH_HZ = 120, FRAMES = RATE / PITCH_HZ };
    static const double formants_hz[] = {500, 1700, 2600};
    float samples[FRAMES] = {0};
    for (int hz = PITCH_HZ; hz < 5000; hz += PITCH_HZ) {
        double level = 0.06 * PITCH_HZ / hz;
        for (int i = 0; i < 3; i++)
            level /= hypot(1 - pow(hz / formants_hz[i], 2), 100 * hz / pow(formants_hz[i], 2));
        for (int frame = 0; frame < FRAMES; frame++)
            samples[frame] += (float)(level * sin(2 * M_PI * hz * frame / RATE));
    }
    return foley_load_pcm(game, samples, FRAMES, FOLEY_F32, RATE, 1);
}

TEST(radio_voice_is_thin_and_distorted_but_about_as_loud)
{
    foley *game = rig_start("");
    set_effect(game, 1, FOLEY_EFFECT_DISTORTION,
               (foley_parameter[]){
                   {"edge", 0.2}, {"distortion_gain", 0.8}, {"eqcenter", 1500}, {"eqbandwidth", 2000}},
               4);
    foley_set_channel_highpass_hz(game, 0, 400, 0);
    foley_set_channel_lowpass_hz(game, 0, 3000, 0);
    foley_set_channel_effect(game, 0, 1, 1, 0, 0);
    static const double bands[] = {80, 1000, 10000};
    struct samples outputs[3];
    for (int i = 0; i < 3; i++) {
        foley_voice voice = foley_loop(game, PLAIN(tone(game, bands[i], 1, PEAK)));
        outputs[i] = settled();
        foley_stop(game, voice, 0);
    }
    double speech_db = level_db(outputs[1], 1000);
    assert_between(level_db(outputs[1], 3000) - speech_db, -26, -6);
    assert_between(level_db(outputs[0], 80) - speech_db, -200, -20);
    assert_between(level_db(outputs[2], 10000) - speech_db, -200, -20);

    foley_voice speech = foley_loop(game, PLAIN(vowel(game)));
    double on_radio = samples_rms(settled(), LEFT);
    foley_stop(game, speech, 0);
    foley_loop(game, WITH(sound_of(vowel(game)), s.channel = OTHER));
    assert_near(decibels(on_radio / samples_rms(settled(), LEFT)), 0, 3);
}

TEST(underwater_scene_is_dull_and_rings_but_spares_the_menu)
{
    foley *game = rig_start("");
    foley_set_channel_parent(game, INNER, OUTER);
    foley_loop(game, WITH(sound_at(tone(game, 4000, 1, PEAK), -1, 0, 0), s.channel = INNER));
    foley_voice hum = foley_loop(game, WITH(sound_of(tone(game, 150, 1, PEAK)), s.channel = OUTER));
    foley_loop(game, WITH(sound_of(tone(game, 6000, 1, PEAK)), s.channel = OTHER));
    struct samples above = settled();

    foley_effect water = FOLEY_EFFECT_INIT;
    water.type = FOLEY_EFFECT_REVERB;
    water.preset = "underwater";
    foley_set_effect(game, 2, &water, 0);
    foley_set_channel_lowpass_hz(game, OUTER, 500, 0.3);
    foley_set_channel_effect(game, OUTER, 2, 0.2f, 0.7f, 0.3);
    rig_render(0.4);
    struct samples below = settled();
    foley_stop(game, hum, 0);
    struct samples tail = settled();
    assert_between(level_db(below, 4000) - level_db(above, 4000), -200, -35);
    assert_near(level_db(below, 150), 0, 9);
    assert_near(level_db(below, 6000), 0, 0.1);
    assert_between(level_db(tail, 150), -30, 0);

    foley_set_channel_lowpass_hz(game, OUTER, 0, 0.3);
    foley_set_channel_effect(game, OUTER, -1, 0, 1, 0.3);
    rig_render(0.4);
    assert_near(level_db(settled(), 4000), level_db(above, 4000), 0.2);
}

TEST(canyon_gives_a_shout_separate_echoes_that_die_away)
{
    foley *game = rig_start("");
    set_effect(game, 3, FOLEY_EFFECT_ECHO,
               (foley_parameter[]){{"delay", 0.2}, {"lrdelay", 0.3}, {"feedback", 0.4}, {"damping", 0.6}}, 4);
    foley_set_channel_effect(game, 0, 3, 0.4f, 1, 0);
    foley_play(game, AT(tone(game, 500, 0.05, PEAK), 0, 0, -2));
    struct samples output = rig_render(1.1);
    static const double starts_s[] = {0, 0.2, 0.5, 0.7, 1};
    double peaks[5];
    for (int i = 0; i < 5; i++) {
        peaks[i] = samples_peak(samples_part(output, starts_s[i], starts_s[i] + 0.06)) / PEAK;
        assert_between(samples_peak(samples_part(output, starts_s[i] + 0.07, starts_s[i] + 0.1)), 0, 1e-3);
    }
    assert_near(peaks[0], 0.6, 0.05);
    for (int i = 1; i < 3; i++) {
        assert_near(peaks[i], 0.4, 0.1);
        assert_near(peaks[i + 2] / peaks[i], 0.4, 0.1);
    }
}

/* OpenAL's own limit on slots has the same result as overload, which the manual clock never has. */
TEST(insert_that_gets_no_slot_lets_the_sound_through_until_it_gets_one)
{
    process_run("printf 'slots = 1\\n' >%s", sandbox_path("alsoft.conf"));
    rig.prefix = formatted("env ALSOFT_CONF=%s", sandbox_path("alsoft.conf"));
    foley *game = start_with_ring();
    set_ring(game, 2, OTHER_RING_HZ);
    foley_set_channel_effect(game, OUTER, 1, 1, 0, 0);
    foley_set_channel_effect(game, OTHER, 2, 1, 0, 0);
    foley_voice first = foley_loop(game, WITH(sound_of(tone(game, 5000, 1, PEAK)), s.channel = OUTER));
    loop_on(game, OTHER);
    struct samples denied = settled();
    if (rig_status("mixer.effects") > 1)
        skip(); /* Newer versions of OpenAL Soft ignore that limit on a loopback device. */
    assert_near(dry_level(denied), 1, 0.01);
    assert_contains(process_run(FOLEYCTL " voices").text, "effect 2 is not heard");
    foley_stop(game, first, 0);
    rig_render(0.5);
    struct samples output = settled();
    assert_near(dry_level(output), 0, 0.001);
    assert_between(wet_level(output, OTHER_RING_HZ), 0.9, 1.3);
}

RUN_TESTS(RIGGED(insert_that_gets_no_slot_lets_the_sound_through_until_it_gets_one),
          RIGGED(wet_and_dry_set_the_mix_of_a_2d_voice), RIGGED(insert_replaces_the_sound_of_a_stream),
          RIGGED(insert_that_is_set_with_a_play_holds_from_the_first_frame),
          RIGGED(insert_follows_distance_and_every_gain),
          RIGGED(effect_covers_the_channels_within_and_comes_back_after_a_restart),
          RIGGED(effect_fades_in_and_out_even_across_a_restart),
          RIGGED(insert_with_an_empty_slot_lets_the_sound_through),
          RIGGED(voices_of_an_insert_are_metered_and_stolen_by_how_loud_they_are),
          RIGGED(channels_have_the_first_claim_on_a_voices_six_sends),
          RIGGED(bad_settings_are_refused_by_name),
          RIGGED(radio_voice_is_thin_and_distorted_but_about_as_loud),
          RIGGED(underwater_scene_is_dull_and_rings_but_spares_the_menu),
          RIGGED(canyon_gives_a_shout_separate_echoes_that_die_away))
