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

RUN_TESTS(RIGGED(top_shows_how_far_a_clients_limiter_has_lowered_it),
          RIGGED(top_shows_voices_in_a_narrow_terminal_and_lives_through_a_restart))
