/* foleyctl top, run in a real terminal that tmux provides. */
#include "tests/support/tone_file.h"

#include <signal.h>

static bool screen_shows(const char *text)
{
    return strstr(process_run("tmux -S %s capture-pane -p", sandbox_path("tmux")).text, text);
}

TEST(top_shows_voices_in_a_narrow_terminal_and_lives_through_a_restart)
{
    foley *game = rig_start("");
    foley_set_channel_name(game, 0, "effects");
    foley_loop(game, AT(foley_load_file(game, save_tone("engine.ogg", 300, 1)), 0, 0, -12));
    rig_render(0.1);
    process_start("tmux -f /dev/null -S %s -D", sandbox_path("tmux"));
    AWAIT(process_run("tmux -N -S %s new-session -d -x 44 -y 20 '" FOLEYCTL " top'", sandbox_path("tmux"))
              .status == 0);
    AWAIT(screen_shows("engine.ogg") && screen_shows("0 effects") && screen_shows("12.0"));
    for (int channel = 1; channel < 20; channel++)
        foley_set_channel_name(game, channel, "more");
    rig_render(0.01);
    AWAIT(screen_shows("1 more"));
    process_run("tmux -S %s send-keys NPage NPage", sandbox_path("tmux"));
    AWAIT(screen_shows("18 more") && screen_shows("\ngame ") && !screen_shows("0 effects"));
    rig_kill(SIGKILL);
    AWAIT(screen_shows("Waiting for foleyd"));
    rig_start("");
    AWAIT(screen_shows("engine.ogg"));
    process_run("tmux -S %s send-keys q", sandbox_path("tmux"));
    AWAIT(!screen_shows("engine.ogg"));
}

TEST(top_shows_how_far_a_clients_limiter_has_lowered_it)
{
    foley *game = rig_start("");
    foley_loop(game, WITH(sound_of(steady(game, 0.99, 1)), s.gain = 10, s.pan = -1));
    rig_render(0.1);
    process_start("tmux -f /dev/null -S %s -D", sandbox_path("tmux"));
    AWAIT(process_run("tmux -N -S %s new-session -d -x 80 -y 20 '" FOLEYCTL " top'", sandbox_path("tmux"))
              .status == 0);
    AWAIT(screen_shows("limit -20.0 dB"));
    process_run("tmux -S %s send-keys q", sandbox_path("tmux"));
    AWAIT(!screen_shows("limit"));
}

static void press(const char *keys, const char *then_shown)
{
    process_run("tmux -S %s send-keys -- %s", sandbox_path("tmux"), keys);
    AWAIT(screen_shows(then_shown));
}

TEST(keys_trim_mute_solo_stop_and_disconnect)
{
    foley *game = rig_start("");
    foley_set_channel_name(game, 0, "effects");
    foley_set_channel_name(game, 1, "music");
    foley_loop(game, WITH(sound_of(tone(game, 500, 0.1, 0.2)), s.gain = 0.5f));
    foley_loop(game, WITH(sound_of(tone(game, 1000, 0.1, 0.1)), s.channel = 1));
    rig_render(0.1);
    process_start("tmux -f /dev/null -S %s -D", sandbox_path("tmux"));
    AWAIT(process_run("tmux -N -S %s new-session -d -x 80 -y 24 '" FOLEYCTL " top'", sandbox_path("tmux"))
              .status == 0);
    AWAIT(screen_shows("up/down select") && screen_shows("1 music"));
    /* The first row is the rig's own client. */
    press("Down Down j j", "s solo");
    press("- Left - - = - - -", "  -6.0\n");
    assert_near(settled_level(1000), 0.1 * pow(10, -0.3), 1e-4);
    press("s", "-6.0  solo");
    assert_near(settled_level(500), 0, 1e-4);
    press("0", " 0.0  solo");
    press("r m", "muted, solo");
    assert_near(settled_level(1000), 0, 1e-4);
    press("m", " 0.0  solo");
    rig_render(3.1);
    AWAIT(screen_shows("M -23.0, S -23.0"));
    press("s Down", "x stops the voice");
    press("x", "up/down select");
    /* The stopped voice was selected, and the next key must not hit the one that takes its place. */
    press("x Home Down", "x disconnect");
    assert_near(settled_level(1000), 0, 1e-4);
    assert_near(settled_level(500), 0.1, 1e-4);
    press("- - -", "  -3.0\n");
    assert_near(settled_level(500), 0.1 * pow(10, -0.15), 1e-4);
    press("x", "Press y to disconnect game");
    press("n", "x disconnect");
    press("x y", "is disconnected");
    press("End", "x lets it back in");
    press("x", "up/down select");
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    assert_near(settled_level(500), 0.1 * pow(10, -0.15), 1e-4);
    process_run("tmux -S %s send-keys q", sandbox_path("tmux"));
    AWAIT(!screen_shows("1 music"));
}

RUN_TESTS(RIGGED(keys_trim_mute_solo_stop_and_disconnect),
          RIGGED(top_shows_how_far_a_clients_limiter_has_lowered_it),
          RIGGED(top_shows_voices_in_a_narrow_terminal_and_lives_through_a_restart))
