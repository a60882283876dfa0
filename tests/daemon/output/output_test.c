/* The file output on a full disk, the null output when resting is turned off, and the latency that is
 * reported. */
#include "tests/support/rig.h"

TEST(resting_can_be_turned_off_and_an_idle_game_holds_back_its_listener)
{
    rig.prefix = "env FOLEY_DEBUG=1";
    foley *game = rig_start("--clock real --output null --rest never");
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.position.x = 123;
    foley_set_listener(game, &listener);
    foley_wait_loaded(game, TIMEOUT_S);
    assert_null(strstr(rig_log(), "[listener,"));
    double start_s = rig_status("clock");
    AWAIT(rig_status("clock") > start_s + 3.5);
    assert_string_equal(text_at(rig_call("status", "{}"), "output.state"), "playing");
    foley_loop(game, PLAIN(tone(game, 1000, 1, 0.5)));
    foley_wait_loaded(game, TIMEOUT_S);
    assert_contains(rig_log(), "[listener,");
}

TEST(full_disk_ends_the_recording_and_nothing_else)
{
    rig.prefix = LIMIT_FILES(64);
    foley *game = rig_start("");
    foley_voice voice = foley_play(game, PLAIN(steady(game, 0.5, 1)));
    assert_int_equal(foley_wait_advance(game, 2 * RATE, TIMEOUT_S), FOLEY_OK);
    assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);
    assert_contains(text_at(rig_call("status", "{}"), "output.problem"), "mix.wav ends after");
    assert_near(samples_at(rig_output(0), 4000, LEFT), 0.5 * CENTRED, 1e-6);
}

/* OpenAL's null device has no delay of its own, so what is not whole blocks of the queue is the look-ahead.
 */
TEST(latency_includes_the_limiters_look_ahead)
{
    foley *game = rig_start("--clock real --output device --rest never");
    foley_status status = FOLEY_STATUS_INIT;
    AWAIT((foley_update(game), foley_get_status(game, &status), status.latency > 0));
    assert_near(fmod(status.latency * RATE, BLOCK), 0.0015 * RATE, 0.01);
}

RUN_TESTS(RIGGED(latency_includes_the_limiters_look_ahead),
          RIGGED(resting_can_be_turned_off_and_an_idle_game_holds_back_its_listener),
          RIGGED(full_disk_ends_the_recording_and_nothing_else))
