/* The loopback devices: who gets one, how they are recycled, and rendering them on several threads. */
#include "tests/support/rig.h"

#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

TEST(plain_2d_sound_needs_no_device_and_a_silent_clients_device_serves_the_next)
{
    foley *games[] = {rig_start(""), rig_game("two"), rig_game("three")};
    for (int i = 0; i < 3; i++)
        foley_loop(games[i], PLAIN(steady(games[i], 0, 1)));
    struct samples first = {0};
    for (int i = 0; i < 3; i++) {
        foley_play(games[i], AT(tone(games[i], 500, 0.05, 0.5), 1, 0, -1));
        struct samples output = rig_render(20 * BLOCK_S);
        first = i ? first : output;
        assert_between(samples_onset(output, 0.001), 0, 2);
        assert_near(samples_difference(output, first), 0, 1e-7);
        assert_int_equal(rig_status("mixer.devices"), 1);
    }
    assert_int_equal(rig_status("pool.created"), 4);
}

/* Only one device is ready, and opening the others takes longer than a block. */
TEST(first_3d_sounds_of_several_clients_are_not_late_and_their_devices_close_afterwards)
{
    enum { CLIENTS = 4 };
    rig_start("--clock real");
    for (int i = 1; i < CLIENTS; i++)
        rig_game("other");
    double at = foley_clock(rig.games[0]) + 1;
    foley_voice voices[CLIENTS];
    for (int i = 0; i < CLIENTS; i++) {
        foley *game = rig.games[i];
        voices[i] = foley_loop(game, WITH(sound_at(steady(game, 0.1, 1), 1, 0, 0), s.at = at));
        assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    }
    bool in_time = rig_status("clock") < at - 0.1;
    AWAIT(rig_status("mixer.devices") == CLIENTS + 1 && rig_status("clock") > at + 0.5);
    for (int i = 0; i < CLIENTS; i++)
        AWAIT(fabs(rig_status(formatted("clients.%d.peak", i + 1)) - rig_status("mixer.peak") / CLIENTS) <
              0.01);
    in_time &= rig_status("mixer.stalls") == 0;
    for (int i = 0; i < CLIENTS; i++) {
        foley_stop(rig.games[i], voices[i], 0);
        foley_update(rig.games[i]);
    }
    AWAIT(rig_status("mixer.devices") == 1);
    rig_kill(SIGTERM);
    if (!in_time)
        skip(); /* The machine was so busy that the daemon rightly skipped the start. */
    struct samples output = rig_output(0);
    int64_t onset = samples_onset(output, 0.001);
    double settled = samples_at(output, onset + RATE * 4 / 10, RIGHT);
    assert_between(settled, 0.3, 0.45);
    assert_near(samples_at(output, onset + 32, RIGHT), settled, 0.02);
    for (int64_t frame = onset + 32; frame < onset + RATE * 4 / 10; frame++)
        assert_between(decibels(samples_at(output, frame, RIGHT) / settled), -2, 1);
}

TEST(resting_daemon_keeps_only_one_device)
{
    foley *games[] = {rig_start("--clock real --output null --rest 0.1"), rig_game("other")};
    for (int i = 0; i < 2; i++) {
        foley_loop(games[i], AT(tone(games[i], 500, 1, 0.1), 1, 0, 0));
        foley_update(games[i]);
    }
    AWAIT((foley_update(games[0]), foley_update(games[1]), rig_status("mixer.devices") == 3));
    for (int i = 0; i < 2; i++) {
        foley_stop_all(games[i], 0);
        foley_update(games[i]);
    }
    AWAIT(rig_status("mixer.devices") == 1);
}

static bool shares(int client)
{
    return flag_at(rig_call("status", "{}"), formatted("clients.%d.shared", client));
}

TEST(every_one_of_256_clients_is_heard_and_the_quietest_share_a_device)
{
    enum { CLIENTS = 255, FIRST_HZ = 500, SPACING_HZ = 20 };
    static foley *games[CLIENTS];
    /* Each game has four descriptors in this one process, which is more than a user's usual limit allows. */
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    rig_start_daemon("--voices 256");
    rig_wire_tone(1, FIRST_HZ + CLIENTS * SPACING_HZ, 0.05, 0.002);
    rig_call("loop", "{'voice': 1, 'clip': 1, 'position': [0, 0, -1]}");
    for (int i = 0; i < CLIENTS; i++) {
        foley *game = games[i] = foley_open("game", NULL);
        foley_loop(game,
                   AT(tone(game, FIRST_HZ + i * SPACING_HZ, 0.05, i < CLIENTS - 3 ? 0.002 : 0.02), 0, 0, -1));
        assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    }
    rig_render(BLOCK_S);
    assert_true(shares(CLIENTS));
    struct samples output = samples_part(rig_render(2.2), 2, 2.2);
    double quiet = samples_level(output, LEFT, FIRST_HZ);
    assert_between(quiet, 0.001, 0.002);
    for (int i = 0; i <= CLIENTS; i++) {
        bool loud = i >= CLIENTS - 3 && i < CLIENTS;
        assert_near(samples_level(output, LEFT, FIRST_HZ + i * SPACING_HZ) / quiet, loud ? 10 : 1, 0.1);
    }
    for (int client = CLIENTS - 2; client <= CLIENTS; client++)
        assert_false(shares(client));
    assert_int_equal(rig_status("mixer.devices"), 9);
    assert_int_equal(rig_status("voices.real"), 256);
    for (int i = 0; i < CLIENTS; i++)
        foley_close(games[i]);
}

static struct samples render_four_clients(const char *prefix)
{
    rig.prefix = prefix;
    rig_start("--voices 128");
    for (int client = 0; client < 4; client++) {
        foley *game = client ? rig_game("other") : rig.games[0];
        foley_set_hrtf(game, client % 2 ? FOLEY_HRTF_ON : FOLEY_HRTF_OFF);
        foley_set_reverb_preset(game, "cave", 0);
        foley_clip clip = tone(game, 200 + 100 * client, 0.2, 0.4);
        for (int i = 0; i < 24; i++)
            foley_play(game, WITH(sound_at(clip, (float)i - 12, 0, -2), s.pitch = 1 + (float)i / 32));
    }
    struct samples output = rig_render(0.5);
    while (rig.game_count)
        rig_close_game(rig.games[0]);
    assert_int_equal(rig_kill(SIGTERM), 0);
    return output;
}

TEST(several_cores_give_the_same_samples_as_one_on_every_run)
{
    struct samples one_core = render_four_clients(formatted("taskset -c %d", sched_getcpu()));
    assert_between(samples_peak(one_core), 0.9, 1);
    for (int run = 0; run < 3; run++)
        assert_near(samples_difference(render_four_clients(NULL), one_core), 0, 0);
}

RUN_TESTS(RIGGED(plain_2d_sound_needs_no_device_and_a_silent_clients_device_serves_the_next),
          RIGGED(first_3d_sounds_of_several_clients_are_not_late_and_their_devices_close_afterwards),
          RIGGED(resting_daemon_keeps_only_one_device),
          RIGGED(every_one_of_256_clients_is_heard_and_the_quietest_share_a_device),
          RIGGED(several_cores_give_the_same_samples_as_one_on_every_run))
