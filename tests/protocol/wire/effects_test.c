/* The `effect` message and a voice's `sends`, as a client in another language sends them, and the library's
 * checks of the same things. */
#include "tests/support/rig.h"

static const json_t *effect_in_status(int index)
{
    return json_at(rig_call("status", "{}"), formatted("clients.0.effects.%d", index));
}

TEST(an_echo_comes_after_its_delay_and_a_later_message_changes_only_what_it_names)
{
    rig_start_daemon("");
    rig_wire_tone(1, 1000, 0.01, 0.5);
    rig_call("effect", "{'effect': 7, 'type': 'echo', 'delay': 0.2, 'gain': 0.5}");
    rig_call("effect", "{'effect': 7, 'feedback': 0}");
    const char *play = "{'voice': %d, 'clip': 1, 'direct_gain': 0, 'sends': [{'effect': 7, 'gain': %g}]}";
    rig_call("play", play, 1, 1.0);
    struct samples loud = rig_render(120 * BLOCK_S);
    assert_near((double)samples_onset(loud, 1e-3) / RATE, 0.2, 0.002);
    assert_near((double)samples_last(loud, 1e-3) / RATE, 0.31, 0.003);
    rig_call("effect", "{'effect': 7, 'gain': 1}");
    rig_call("play", play, 2, 0.25);
    assert_near(samples_peak(rig_render(0.6)) / samples_peak(loud), 0.5, 0.01);
    rig_call("effect", "{'effect': 7, 'type': 'echo'}");
    assert_near(number_at(effect_in_status(0), "delay"), 0.1, 1e-6);
}

TEST(the_reverb_is_slot_0)
{
    rig_start_daemon("");
    rig_call("reverb", "{'fade': 1}");
    assert_null(effect_in_status(0));
    rig_call("effect", "{'effect': 0, 'type': 'reverb', 'preset': 'cave', 'gain_lf': 0.5}");
    rig_call("reverb", "{'gain': 0.25}");
    const json_t *reverb = effect_in_status(0);
    assert_string_equal(text_at(reverb, "preset"), "cave");
    assert_true(number_at(reverb, "reverb_gain") == 0.25 && number_at(reverb, "gain") == 1 &&
                number_at(reverb, "gain_lf") == 0.5);
    rig_call("reverb", "{'preset': 'forest'}");
    assert_near(number_at(effect_in_status(0), "gain_lf"), 1, 0);
    rig_call("reverb", "{'preset': 'off'}");
    assert_null(effect_in_status(0));
}

TEST(a_daemon_of_level_1_gets_slot_0_as_a_reverb_message)
{
    struct reverb_args given = {0}, sent;
    struct effect effect;
    PUT(&given, REVERB, preset, PRESET_GENERIC + 2);
    PUT(&given, REVERB, gain, 0.5f);
    PUT(&given, REVERB, fade, 2);
    effect_from_reverb(&effect, &given);
    effect_to_reverb(&effect, &sent);
    assert_true(sent.present == given.present &&
                !table_differences(&reverb_table, &sent, &given, sent.present));
    effect_init(&effect, 0, EFFECT_ECHO);
    effect_to_reverb(&effect, &sent);
    assert_true(sent.present == BIT(REVERB_preset) && sent.preset == PRESET_OFF);
}

TEST(bad_messages_are_refused_by_name)
{
    rig_start_daemon("");
    rig_wire_tone(1, 500, 0.1, 0.5);
    rig_call("loop", "{'voice': 1, 'clip': 1}");
    const char *cases[][3] = {
        {"effect", "{'type': 'echo'}", "invalid: effect"},
        {"effect", "{'effect': 16}", "invalid: effect"},
        {"effect", "{'effect': 1, 'type': 'wah'}", "autowah"},
        {"effect", "{'effect': 1, 'type': 'flanger', 'delay': 0.01}", "invalid: delay"},
        {"set", "{'voice': 1, 'sends': 3}", "invalid: sends"},
        {"set", "{'voice': 1, 'sends': [3]}", "invalid: sends"},
        {"set", "{'voice': 1, 'sends': [{}]}", "sends: effect: it is missing"},
        {"set", "{'voice': 1, 'sends': [{'effect': 64}]}", "sends: effect: 64"},
        {"set", "{'voice': 1, 'sends': [{'effect': 1, 'gain_hf': 2}]}", "sends: gain_hf"},
        {"set", "{'voice': 1, 'sends': [{'effect': 1}, {'effect': 1}]}", "named twice"},
        {"set", "{'voice': 1, 'sends': [{}, {}, {}, {}, {}]}", "at most 4"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(rig_refusal(cases[i][0], "%s", cases[i][1]), cases[i][2]);
    assert_null(effect_in_status(0));
}

static void assert_refused(foley_result result, const char *text)
{
    assert_int_equal(result, FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), text);
}

TEST(the_library_refuses_bad_effects_and_sends_by_name)
{
    foley *game = rig_start("");
    foley_effect effect = FOLEY_EFFECT_INIT;
    foley_send sends[5] = {{16, 1, 1, 1, 1, 1}};
    effect.type = FOLEY_EFFECT_REVERB;
    assert_refused(foley_set_effect(game, 16, &effect, 0), "effect");
    assert_refused(foley_set_effect_parameter(game, -1, "delay", 0), "effect");
    assert_refused(foley_set_effect_parameter(game, 0, "delay", 0), "type none");
    assert_int_equal(foley_set_effect(game, 0, &effect, 0), FOLEY_OK);
    assert_int_equal(foley_set_effect_parameter(game, 0, "late_reverb_pan.y", 0.5), FOLEY_OK);
    assert_refused(foley_set_effect_parameter(game, 0, "late_reverb_pan", 0.5), "no such parameter");
    assert_refused(foley_set_effect_parameter(game, 0, "preset", 99), "no such parameter");
    assert_refused(foley_set_effect_parameter(game, 0, NULL, 0), "NULL");
    assert_refused(foley_set_effect_parameter(game, 0, "density", (double)NAN), "density");
    assert_refused(foley_set_effect_parameter(game, 0, "density", 1e300), "density");
    assert_refused(foley_set_effect_parameter(game, 0, "decay_hf_limit", 0.5), "neither 0 nor 1");
    effect.count = 1;
    assert_refused(foley_set_effect(game, 0, &effect, 0), "parameters");
    effect.type = 99;
    assert_refused(foley_set_effect(game, 0, &effect, 0), "type");
    assert_refused(foley_set_sends(game, (foley_voice){0}, sends, 1), "sends: effect");
    assert_refused(foley_set_sends(game, (foley_voice){0}, sends, 5), "at most 4");
    assert_refused(foley_set_filter(game, (foley_voice){0}, 1, 1, 2), "direct_gain_lf");
}

TEST(foleyctl_shows_effects_and_sends)
{
    rig_start_daemon("");
    rig_wire_tone(1, 500, 0.1, 0.5);
    rig_call("effect", "{'effect': 2, 'type': 'chorus', 'gain': 0.5}");
    rig_call("loop", "{'voice': 1, 'clip': 1, 'direct_gain': 0, 'sends': [{'effect': 2, 'gain': 0.25}]}");
    rig_render(0.02);
    assert_contains(process_run(FOLEYCTL " status").text, "2 chorus at 0.5");
    const char *voices = process_run(FOLEYCTL " voices").text;
    assert_contains(voices, "feeds effect 2 at 0.25");
    assert_null(strstr(voices, "not heard"));
}

RUN_TESTS(RIGGED(an_echo_comes_after_its_delay_and_a_later_message_changes_only_what_it_names),
          RIGGED(the_reverb_is_slot_0), SANDBOXED(a_daemon_of_level_1_gets_slot_0_as_a_reverb_message),
          RIGGED(bad_messages_are_refused_by_name), RIGGED(the_library_refuses_bad_effects_and_sends_by_name),
          RIGGED(foleyctl_shows_effects_and_sends))
