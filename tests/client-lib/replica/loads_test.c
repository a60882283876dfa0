/* The files of clips and streams, which the library opens again for each new daemon, and how many of them it
 * sends at once. */
#include "client-lib/src/model/model.h"
#include "tests/support/library_view.h"
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static foley_voice loop_file(foley *game, bool streamed)
{
    const char *path = sandbox_path("a.wav");
    soundfile_save(&(struct soundfile){.hz = 500}, path);
    return streamed ? foley_stream_file(game, WITH(sound_of((foley_clip){0}), s.repeat = 0), path)
                    : foley_loop(game, PLAIN(foley_load_file(game, path)));
}

static double level_after_restart(double hz)
{
    rig_outage(0.3);
    rig_start("");
    return samples_level(samples_part(rig_render(0.2), 0.1, 0.2), LEFT, hz) / CENTRED;
}

TEST(file_that_has_changed_plays_on_with_one_warning)
{
    foley *game = rig_start("");
    for (int streamed = 0; streamed < 2; streamed++) {
        foley_voice voice = loop_file(game, streamed);
        rig_render(0.1);
        assert_string_equal(next_event(game, FOLEY_EVENT_LOADED).message, "");
        assert_int_equal(process_run("touch -d tomorrow %s", sandbox_path("a.wav")).status, 0);
        assert_near(level_after_restart(500), 0.5, 0.001);
        assert_contains(next_event(game, FOLEY_EVENT_LOADED).message, "a.wav: it has changed");

        soundfile_save(&(struct soundfile){.hz = 1000, .rate = 24000, .channels = 1, .frames = 2400},
                       sandbox_path("a.wav"));
        assert_near(level_after_restart(1000), 0.5, 0.01);
        foley_event event = next_event(game, FOLEY_EVENT_LOADED);
        assert_contains(event.message, "a.wav: it has changed");
        assert_near(event.duration, 0.1, 1e-9);

        assert_near(level_after_restart(1000), 0.5, 0.01);
        assert_int_equal(next_event(game, FOLEY_EVENT_LOADED).type, FOLEY_EVENT_NONE);
        foley_stop(game, voice, 0);
        foley_unload(game, event.clip);
    }
}

TEST(file_that_no_longer_decodes_fails_with_an_event)
{
    foley *game = rig_start("");
    foley_voice voice = loop_file(game, false);
    rig_render(0.1);
    file_write(sandbox_path("a.wav"), "no sound", 8);
    assert_near(level_after_restart(500), 0, 0);
    assert_contains(next_event(game, FOLEY_EVENT_ERROR).message, "a.wav: ");
    assert_int_equal(end_of(game, voice), FOLEY_END_FAILED);
}

static bool takes_event(foley *game, foley_event_type type)
{
    foley_update(game);
    return next_event(game, type).type;
}

TEST(orderly_restarts_during_a_load_are_not_deaths)
{
    foley *game = rig_start("");
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    for (int restart = 0; restart < 5; restart++) {
        /* The daemon is told to end between the library's write and its own read. */
        kill(rig.pid, SIGSTOP);
        kill(rig.pid, SIGTERM);
        AWAIT((foley_update(game), library_unanswered_clips(game)));
        rig_kill(SIGCONT);
        AWAIT(takes_event(game, FOLEY_EVENT_DISCONNECTED));
        rig_start_daemon("");
        AWAIT((foley_update(game), library_has_socket(game)));
        AWAIT(json_array_size(json_at(rig_call("status", "{}"), "clients")) == 2);
    }
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.5 * CENTRED, 1e-6);
}

TEST(stream_that_kills_each_daemon_just_after_it_opens_is_given_up)
{
    foley *game = rig_start("--clock real");
    foley_voice voice = loop_file(game, true);
    for (int death = 0; death < 3; death++) {
        assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
        assert_int_not_equal(foley_get_voice(game, voice, NULL), FOLEY_VOICE_ENDED);
        /* However slow this machine is, the stream has only just opened. */
        library_prolong_suspicion(game, voice, TIMEOUT_S);
        rig_kill(SIGKILL);
        AWAIT((foley_update(game), !library_has_socket(game)));
        rig_start_daemon("--clock real");
    }
    assert_int_equal(foley_wait_voice(game, voice, TIMEOUT_S), FOLEY_OK);
    assert_contains(next_event(game, FOLEY_EVENT_ERROR).message, "a.wav: foleyd died 3 times");
}

TEST(stream_that_has_played_for_a_while_is_not_blamed_for_deaths)
{
    foley *game = rig_start("--clock real");
    foley_voice voice = loop_file(game, true);
    for (int death = 0; death < 4; death++) {
        assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
        AWAIT((foley_update(game), !library_stream_is_suspect(game, voice)));
        rig_kill(SIGKILL);
        rig_start("--clock real");
    }
    assert_int_not_equal(foley_get_voice(game, voice, NULL), FOLEY_VOICE_ENDED);
}

TEST(game_with_no_free_descriptor_is_told_so_and_its_load_waits)
{
    foley *game = rig_start("");
    loop_file(game, false);
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    int lowest_free = open("/dev/null", O_RDONLY);
    close(lowest_free);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free, before.rlim_max});
    for (int frame = 0; frame < 5; frame++)
        foley_update(game);
    foley_result waited = foley_wait_loaded(game, 0);
    setrlimit(RLIMIT_NOFILE, &before);

    assert_int_equal(waited, FOLEY_ERROR_TIMEOUT);
    assert_contains(foley_last_error(), "no free file descriptor");
    foley_status status = FOLEY_STATUS_INIT;
    foley_get_status(game, &status);
    assert_contains(status.problem,
                    "a.wav: it waits to be loaded, because the game has no free file descriptor");
    assert_between(foley_timeout_ms(game), 0, 100);
    assert_string_equal(next_event(game, FOLEY_EVENT_ERROR).message, status.problem);
    assert_int_equal(next_event(game, FOLEY_EVENT_ERROR).type, FOLEY_EVENT_NONE);

    assert_near(samples_level(rig_render(0.1), LEFT, 500), 0.5 * CENTRED, 0.001);
    foley_get_status(game, &status);
    assert_string_equal(status.problem, "");
}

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
          RIGGED(only_the_oldest_loads_are_blamed_for_a_death),
          RIGGED(file_that_has_changed_plays_on_with_one_warning),
          RIGGED(file_that_no_longer_decodes_fails_with_an_event),
          RIGGED(orderly_restarts_during_a_load_are_not_deaths),
          RIGGED(stream_that_kills_each_daemon_just_after_it_opens_is_given_up),
          RIGGED(stream_that_has_played_for_a_while_is_not_blamed_for_deaths),
          RIGGED(game_with_no_free_descriptor_is_told_so_and_its_load_waits))
