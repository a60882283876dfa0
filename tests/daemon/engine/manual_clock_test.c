/* The manual clock, which moves only when a client sends `advance`. */
#include "tests/support/shots.h"

TEST(manual_clock_starts_at_zero)
{
    foley *game = rig_start("");
    assert_near(foley_clock(game), 0, 1e-9);
    foley_play(game, WITH(sound_of(steady(game, SHOT_LEVEL, 0.05)), s.at = 0.5));
    assert_shots(rig_render(150 * BLOCK_S), 0.5, 1, 0);
    assert_near(foley_clock(game), 150 * BLOCK_S, 1e-9);
}

TEST(start_scheduled_before_the_manual_daemon_answers_is_on_its_clock)
{
    foley *game = rig_game("early");
    foley_play(game, WITH(sound_of(steady(game, SHOT_LEVEL, 0.05)), s.at = 0.5,
                          s.when_virtual = FOLEY_VIRTUAL_WAIT));
    rig_start("");
    assert_shots(rig_render(1), 0.5, 1, 0);
}

TEST(same_messages_give_the_same_samples_however_time_is_cut_up)
{
    struct samples outputs[2];
    for (int run = 0; run < 2; run++) {
        rig_start_daemon("--voices 8");
        rig_wire_tone(1, 500, 0.3, 0.1);
        rig_call("reverb", "{'preset': 'forest'}");
        for (int i = 1; i <= 20; i++)
            rig_call("play", "{'voice': %d, 'clip': 1, 'position': [%d, 0, 3], 'pitch': 1.%d, 'at': 0.0%d}",
                     i, i - 10, i, i);
        for (int step = 0; step < (run ? 240 : 1); step++)
            rig_call("advance", "{'frames': %d}", run ? 100 : 24000);
        outputs[run] = rig_output(0);
        rig_kill(15);
    }
    assert_true(samples_peak(outputs[0]) > 0.05);
    assert_near(samples_difference(outputs[0], outputs[1]), 0, 0);
}

RUN_TESTS(RIGGED(manual_clock_starts_at_zero),
          RIGGED(start_scheduled_before_the_manual_daemon_answers_is_on_its_clock),
          RIGGED(same_messages_give_the_same_samples_however_time_is_cut_up))
