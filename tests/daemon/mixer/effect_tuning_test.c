/* Each type of effect, and what it sounds like to change an effect, a send or a filter. */
#include "tests/support/rig.h"

static void set_effect(foley *game, int slot, foley_effect_type type, const foley_parameter *parameter)
{
    foley_effect effect = FOLEY_EFFECT_INIT;
    effect.type = (int32_t)type;
    effect.parameters = parameter;
    effect.count = parameter != NULL;
    assert_int_equal(foley_set_effect(game, slot, &effect, 0), FOLEY_OK);
}

/* A 2D sound that is heard only through one effect. */
static foley_sound through(foley_clip clip, int slot)
{
    foley_sound sound = sound_of(clip);
    sound.direct_gain = 0;
    sound.sends[0].effect = slot;
    return sound;
}

TEST(every_type_sounds_and_costs_nothing_before_and_after)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, 1000, 0.1, 0.3);
    for (int type = FOLEY_EFFECT_REVERB; type < EFFECT_TYPE_COUNT; type++)
        set_effect(game, type, (foley_effect_type)type, NULL);
    foley_play(game, PLAIN(clip));
    assert_near(samples_level(rig_render(0.1), LEFT, 1000), 0.3 * CENTRED, 1e-4);
    assert_int_equal(rig_status("mixer.effects"), 0);
    for (int type = FOLEY_EFFECT_REVERB; type < EFFECT_TYPE_COUNT; type++) {
        foley_play(game, WITH(through(clip, type), (void)0));
        assert_between(samples_peak(rig_render(0.2)), 1e-3, 1);
        assert_int_equal(rig_status("mixer.effects"), 1);
        struct samples last = rig_render(0.1);
        for (int turns = 0; rig_status("mixer.effects") > 0; turns++) {
            assert_in_range(turns, 0, 20);
            last = rig_render(0.25);
        }
        assert_between(samples_peak(samples_part(last, 0.05, 0.1)), 0, 1e-4);
    }
}

static double settled_step(void)
{
    rig_render(0.45);
    return samples_largest_step(rig_render(0.1));
}

static void check_no_click(double before, const char *what)
{
    int64_t first = rig.frames_read - 1;
    rig_render(0.45);
    double during = samples_largest_step(rig_output(first)), after = samples_largest_step(rig_render(0.1));
    if (during > 2 * fmax(before, after) + 1e-3)
        fail_msg("%s: a step of %g, between steps of %g and %g", what, during, before, after);
}

TEST(changing_an_effect_does_not_click)
{
    static const struct {
        foley_effect_type type;
        foley_parameter from, to;
    } changes[] = {{FOLEY_EFFECT_ECHO, {"delay", 0.01}, {"delay", 0.0137}},
                   {FOLEY_EFFECT_ECHO, {"feedback", 0.8}, {"feedback", 0}},
                   {FOLEY_EFFECT_CHORUS, {"delay", 0.016}, {"delay", 0.012}},
                   {FOLEY_EFFECT_FLANGER, {"phase", 0}, {"phase", 180}},
                   {FOLEY_EFFECT_EQUALIZER, {"low_gain", 0.126}, {"low_gain", 4}},
                   {FOLEY_EFFECT_COMPRESSOR, {"onoff", 1}, {"onoff", 0}},
                   {FOLEY_EFFECT_DISTORTION, {"distortion_gain", 1}, {"distortion_gain", 0.1}},
                   {FOLEY_EFFECT_FREQUENCY_SHIFTER, {"frequency", 10}, {"frequency", 90}}};
    foley *game = rig_start("");
    foley_loop(game, WITH(through(tone(game, 130, 0.1, 0.1), 3), (void)0));
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        set_effect(game, 3, changes[i].type, &changes[i].from);
        double before = settled_step();
        foley_set_effect_parameter(game, 3, changes[i].to.name, changes[i].to.value);
        check_no_click(before, formatted("change %zu", i));
    }
}

TEST(changing_a_type_a_gain_a_send_or_a_filter_does_not_click)
{
    foley *game = rig_start("");
    foley_voice voice = foley_loop(game, PLAIN(tone(game, 130, 0.1, 0.2)));
    foley_send send = FOLEY_SEND_INIT;
    foley_effect quiet = FOLEY_EFFECT_INIT;
    set_effect(game, 1, FOLEY_EFFECT_EQUALIZER, NULL);
    double plain = settled_step();
    send.effect = 1;
    foley_set_sends(game, voice, &send, 1);
    check_no_click(plain, "a new send");
    foley_set_filter(game, voice, 1, 0.01f, 0.01f);
    check_no_click(plain, "a filter");
    foley_set_filter(game, voice, 1, 1, 1);
    check_no_click(plain, "no filter");
    foley_set_filter(game, voice, 1, 0.9f, 1);
    check_no_click(2 * plain, "a slight filter");
    send.gain_hf = 0.1f;
    foley_set_sends(game, voice, &send, 1);
    check_no_click(plain, "a send's filter");
    foley_set_filter(game, voice, 0, 1, 1);
    set_effect(game, 1, FOLEY_EFFECT_COMPRESSOR, NULL);
    check_no_click(plain, "a new type");
    double compressed = settled_step();
    quiet.type = FOLEY_EFFECT_COMPRESSOR;
    quiet.gain = 0.1f;
    foley_set_effect(game, 1, &quiet, 0);
    check_no_click(compressed, "a gain");
    set_effect(game, 1, FOLEY_EFFECT_EQUALIZER, NULL);
    set_effect(game, 2, FOLEY_EFFECT_EQUALIZER, NULL);
    check_no_click(plain, "a second effect");
    send.effect = 2;
    foley_set_sends(game, voice, &send, 1);
    check_no_click(plain, "another slot");
    foley_set_sends(game, voice, NULL, 0);
    check_no_click(plain, "no send");
    assert_between(samples_peak(rig_render(0.05)), 0, 1e-5);
}

/* Plays a short tone into an echo, and changes a parameter in every frame for a second and a half. A quiet
 * loop keeps the effect fed. Returns the largest step. */
static double sweep_echo(foley *game, double feedback, const char *name)
{
    foley_clip clip = tone(game, 130, 0.2, 0.2);
    set_effect(game, 1, FOLEY_EFFECT_ECHO, &(foley_parameter){"feedback", feedback});
    foley_play(game, WITH(through(clip, 1), s.fade = 0.02));
    foley_loop(game, WITH(through(clip, 1), s.gain = feedback > 0 ? 1e-4f : 1));
    int64_t first = rig.frames_read;
    for (int frame = 0; frame < 90; frame++) {
        foley_set_effect_parameter(game, 1, name, 0.1 + frame * 0.0007);
        rig_render(3 * BLOCK_S);
    }
    return samples_largest_step(rig_output(first)) / (0.2 * 2 * M_PI * 130 / RATE);
}

TEST(a_smooth_parameter_that_changes_in_every_frame_takes_one_slot)
{
    assert_between(sweep_echo(rig_start(""), 0.9, "damping"), 0.5, 2);
    assert_int_equal(rig_status("mixer.effects"), 1);
    assert_between(samples_peak(rig_render(0.3)), 0.03, 0.4);
}

TEST(a_delay_that_changes_in_every_frame_does_not_click)
{
    assert_between(sweep_echo(rig_start(""), 0, "delay"), 0.5, 5);
}

TEST(a_delay_that_changes_in_every_frame_keeps_its_tail_until_the_feedback_is_turned_down)
{
    foley *game = rig_start("");
    sweep_echo(game, 0.9, "delay");
    assert_int_equal(rig_status("mixer.effects"), 3);
    assert_between(samples_peak(rig_render(0.3)), 0.03, 0.4);
    foley_set_effect_parameter(game, 1, "feedback", 0);
    rig_render(1.5);
    assert_between(samples_peak(rig_render(0.1)), 0, 1e-4);
}

TEST(effects_survive_a_change_of_hrtf_and_a_restart)
{
    foley *game = rig_start("");
    set_effect(game, 5, FOLEY_EFFECT_RING_MODULATOR, &(foley_parameter){"frequency", 500});
    foley_loop(game, WITH(through(tone(game, 3000, 0.1, 0.3), 5), s.sends[0].gain = 0.5f));
    double level = settled_level(3500);
    assert_true(level > 0.02 && settled_level(3000) < level / 100);
    int64_t first = rig.frames_read;
    foley_set_hrtf(game, FOLEY_HRTF_ON);
    assert_between(settled_level(3500) / level, 0.2, 5);
    assert_in_range(samples_longest_gap(rig_output(first), 1e-3), 0, 48);
    foley_set_hrtf(game, FOLEY_HRTF_OFF);
    rig_outage(0.1);
    rig_start("");
    assert_near(settled_level(3500) / level, 1, 0.02);
}

/* One sample that is not a number would stay in OpenAL's filters, and silence whoever uses the device next.
 */
static void play_ends_of_ranges(const char *flags)
{
    foley *game = rig_start(flags);
    foley_loop(game, WITH(through(tone(game, 130, 0.1, 0.01), 1), s.direct_gain = 1));
    unsigned seed = 1;
    for (int round = 0; round < 16 * EFFECT_TYPE_COUNT; round++) {
        const struct table *table = effect_kinds[round % EFFECT_TYPE_COUNT].table;
        set_effect(game, 1, (foley_effect_type)(round % EFFECT_TYPE_COUNT), NULL);
        for (const struct field *field = table->fields; field < table->fields + table->count; field++)
            if (field->efx && field->type != FIELD_VEC3)
                assert_int_equal(foley_set_effect_parameter(game, 1, field->name,
                                                            rand_r(&seed) & 64 ? field->min : field->max),
                                 FOLEY_OK);
        struct samples output = rig_render(0.15);
        if (samples_longest_gap(output, 0) > BLOCK / 2)
            fail_msg("round %d, %s, has silenced the mix", round, table->name);
    }
}

TEST(no_parameters_make_an_effect_unstable)
{
    play_ends_of_ranges("");
}

TEST(no_parameters_make_an_effect_unstable_at_a_low_rate)
{
    play_ends_of_ranges("--rate 16000");
}

RUN_TESTS(RIGGED(every_type_sounds_and_costs_nothing_before_and_after),
          RIGGED(changing_an_effect_does_not_click),
          RIGGED(changing_a_type_a_gain_a_send_or_a_filter_does_not_click),
          RIGGED(a_smooth_parameter_that_changes_in_every_frame_takes_one_slot),
          RIGGED(a_delay_that_changes_in_every_frame_does_not_click),
          RIGGED(a_delay_that_changes_in_every_frame_keeps_its_tail_until_the_feedback_is_turned_down),
          RIGGED(effects_survive_a_change_of_hrtf_and_a_restart),
          RIGGED(no_parameters_make_an_effect_unstable),
          RIGGED(no_parameters_make_an_effect_unstable_at_a_low_rate))
