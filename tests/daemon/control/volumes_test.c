/* The operator's volumes: setting and muting, steps for volume keys, and listing and forgetting what is
 * saved. */
#include "tests/support/rig.h"

#include <signal.h>

static void start_sound(const char *flags)
{
    foley *game = rig_start(flags);
    foley_loop(game, PLAIN(steady(game, 0.25, 1)));
}

static double heard_gain(void)
{
    rig_render(0.1);
    return samples_peak(rig_render(0.02)) / (0.25 * CENTRED);
}

static double gain_after(const char *command)
{
    assert_int_equal(process_run(FOLEYCTL " %s", command).status, 0);
    return heard_gain();
}

TEST(steps_move_from_the_present_volume_and_stop_at_silence_and_at_normal)
{
    start_sound("");
    assert_near(gain_after("volume 25%-"), 0.75, 1e-5);
    assert_near(gain_after("volume 0.25-"), 0.5, 1e-5);
    assert_near(gain_after("volume 3dB+"), 0.5 * pow(10, 0.15), 1e-5);
    assert_near(gain_after("volume 50%+"), 1, 1e-5);
    assert_near(gain_after("volume game 6dB-"), pow(10, -0.3), 1e-5);
    assert_near(gain_after("volume game 80%-"), 0, 0);
    assert_near(gain_after("volume game 20dB+"), 0.01, 1e-5);
    assert_near(gain_after("volume game 100%"), 1, 1e-5);
    for (int i = 0; i < 2; i++)
        assert_near(gain_after("volume +3dB"), pow(10, 0.15), 1e-5);
    assert_near(gain_after("volume 5%+"), pow(10, 0.15), 1e-5);
    assert_int_equal(process_run(FOLEYCTL " volume 5%%++").status, 2);
    assert_contains(rig_refusal("step_volume", "{}"), "either");
}

TEST(steps_that_come_at_once_add_up)
{
    start_sound("");
    process_run("(for i in $(seq 30); do " FOLEYCTL " volume game 2%%- & done; wait)");
    assert_near(heard_gain(), 0.4, 1e-6);
    assert_contains(file_text(sandbox_path("foley/state")), "volume = 0.4\n");
}

TEST(saved_volumes_are_listed_and_can_be_forgotten)
{
    start_sound("--volume 0.8");
    assert_string_equal(process_run(FOLEYCTL " volumes").text, "No volumes are saved.\n");
    gain_after("volume 50%");
    gain_after("mute gmae");
    assert_near(gain_after("volume game 50%"), 0.25, 1e-5);
    assert_string_equal(process_run(FOLEYCTL " volumes").text,
                        "master: 50% (-6.0 dB)\n"
                        "gmae: 100% (0.0 dB), muted; no client of that name is connected now\n"
                        "game: 50% (-6.0 dB)\n");
    assert_string_equal(
        process_run("bash -c '. client-lib/foleyctl/completion.bash; COMP_WORDS=(foleyctl forget gm)"
                    " COMP_CWORD=2; _foleyctl " FOLEYCTL "; echo ${COMPREPLY[@]}'")
            .text,
        "gmae\n");
    gain_after("forget gmae");
    assert_near(gain_after("forget master"), 0.4, 1e-5);
    struct outcome again = process_run(FOLEYCTL " forget gmae");
    assert_contains(again.text, "no volume is saved for \"gmae\"");
    assert_int_equal(again.status, 1);

    rig_kill(SIGKILL);
    rig_start("");
    json_t *listed = json_loads(process_run(FOLEYCTL " volumes --json").text, 0, NULL),
           *wanted = rig_args("[{'client': 'game', 'gain': 0.5, 'muted': false}]");
    assert_true(json_equal(listed, wanted));
    json_decref(listed);
    json_decref(wanted);
    assert_near(gain_after("forget game"), 1, 1e-5);
}

TEST(operator_volume_and_mute_apply_by_name_and_outlive_a_restart)
{
    foley *game = rig_start("");
    foley_loop(game, PLAIN(tone(game, 500, 1, 0.8)));
    assert_int_equal(process_run(FOLEYCTL " volume 50%%").status, 0);
    assert_contains(process_run(FOLEYCTL " volume game -6.0206dB").text, "game: 50%");
    assert_near(settled_level(500), 0.2, 0.001);
    process_run(FOLEYCTL " mute game");
    assert_near(settled_level(500), 0, 0);
    assert_int_equal(rig_status("pool.in_use"), 0);
    rig_kill(9);
    rig_start("");
    assert_near(settled_level(500), 0, 0);
    process_run(FOLEYCTL " unmute game");
    assert_near(settled_level(500), 0.2, 0.001);
}

RUN_TESTS(RIGGED(steps_move_from_the_present_volume_and_stop_at_silence_and_at_normal),
          RIGGED(steps_that_come_at_once_add_up), RIGGED(saved_volumes_are_listed_and_can_be_forgotten),
          RIGGED(operator_volume_and_mute_apply_by_name_and_outlive_a_restart))
