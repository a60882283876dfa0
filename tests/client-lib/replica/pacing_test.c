/* How many loads the library leaves unanswered. */
#include "client-lib/src/model/model.h"
#include "tests/support/library_view.h"
#include "tests/support/rig.h"

#include <signal.h>

/* Leaves a stopped daemon with as many loads as the library will send it. */
static foley *load_into_stopped_daemon(void)
{
    foley *game = rig_start("");
    kill(rig.pid, SIGSTOP);
    for (int i = 0; i < 3000; i++)
        steady(game, 0.5, 0.001);
    for (int frame = 0; frame < 300; frame++)
        foley_update(game);
    return game;
}

TEST(many_loads_go_unanswered_but_never_a_users_limit_of_unread_descriptors)
{
    foley *game = load_into_stopped_daemon();
    assert_between(library_unanswered_clips(game), 100, 800);
    kill(rig.pid, SIGCONT);
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.5 * CENTRED, 1e-6);
    assert_int_equal(rig_status("clients.1.clips"), 3001);
}

TEST(daemon_with_few_descriptors_is_sent_few_loads)
{
    rig.prefix = "ulimit -n 128;";
    assert_between(library_unanswered_clips(load_into_stopped_daemon()), 1, 16);
    kill(rig.pid, SIGCONT);
}

TEST(only_the_oldest_loads_are_blamed_for_a_death)
{
    foley *game = load_into_stopped_daemon();
    rig_outage(0);
    int suspects = 0;
    LIST_EACH (link, &library_model(game)->clips.all)
        suspects += CONTAINER(link, struct clip, link)->asset->deaths;
    assert_int_equal(suspects, 16);
}

RUN_TESTS(RIGGED(many_loads_go_unanswered_but_never_a_users_limit_of_unread_descriptors),
          RIGGED(daemon_with_few_descriptors_is_sent_few_loads),
          RIGGED(only_the_oldest_loads_are_blamed_for_a_death))
