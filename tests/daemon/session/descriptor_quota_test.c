/* The daemon at the limits that the system sets: connections, descriptors and address space. */
#include "protocol/wire/socket.h"
#include "tests/support/sound_server.h"
#include "tests/support/soundfile.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static struct session others[MAX_CONNECTIONS + 32];
static int other_count;

static struct session *another(void)
{
    struct session *session = &others[other_count++];
    assert_true(session_open(session, NULL, "other"));
    session->timeout_s = TIMEOUT_S;
    return session;
}

static void fill_with_clients(void)
{
    while (session_open(&others[other_count++], NULL, "other"))
        continue;
}

static void close_others(void)
{
    while (other_count)
        session_close(&others[--other_count]);
}

static const char *save_tone(void)
{
    soundfile_save(&(struct soundfile){SOUNDFILE_VORBIS, .frames = RATE, .hz = 500}, sandbox_path("a.ogg"));
    return sandbox_path("a.ogg");
}

/* Every game plays the last of thirty clips, and none has lost its connection. */
static void load_and_play(const char *path)
{
    for (int game = 0; game < rig.game_count; game++) {
        foley_clip clip = {0};
        for (int i = 0; i < 30; i++)
            clip = foley_load_file(rig.games[game], path);
        foley_play(rig.games[game], WITH(sound_of(clip), s.gain = 0.25f));
        foley_update(rig.games[game]);
    }
    assert_int_equal(foley_wait_loaded(rig.games[0], TIMEOUT_S), FOLEY_OK);
    assert_between(samples_level(rig_render(0.1), LEFT, 500) / rig.game_count, 0.08, 0.1);
    assert_null(strstr(rig_log(), "connection of game"));
}

TEST(operator_gets_in_when_the_clients_are_at_their_limit)
{
    rig_start_daemon("");
    fill_with_clients();
    assert_int_equal(other_count, LIMIT_CLIENTS);
    for (int i = 0; i < 2 * OPERATOR_SEATS; i++)
        assert_true(session_connect(&others[other_count++], NULL));
    for (int i = 0; i < OPERATOR_SEATS - 1; i++)
        assert_true(session_open(&others[other_count++], NULL, "foleyctl"));
    rig_render(0.01);
    assert_contains(process_run(FOLEYCTL " status").text, "clients  263");
    assert_int_equal(process_run(FOLEYCTL " restart").status, 0);
    close_others();
}

TEST(soft_limit_on_descriptors_is_raised)
{
    rig.prefix = "ulimit -Sn 64; ulimit -Hn 512;";
    rig_start_daemon("");
    struct rlimit limit;
    assert_int_equal(prlimit(rig.pid, RLIMIT_NOFILE, NULL, &limit), 0);
    assert_int_equal(limit.rlim_cur, 512);
}

static int take_streams(const char *path)
{
    struct session *session = another();
    int fd = open(path, O_RDONLY | O_CLOEXEC), count = 0;
    for (json_t *reply;; count++) {
        session_send(session, true, "stream",
                     json_pack("{si sb sb}", "voice", count + 1, "fd", true, "paused", true), fd);
        if (!(reply = session_result(session)))
            break;
        json_decref(reply);
    }
    close(fd);
    assert_contains(session->fault.message, "too few descriptors for another file stream");
    return count;
}

TEST(loads_wait_when_others_hold_all_the_descriptors_that_they_can)
{
    rig.prefix = "ulimit -n 256;";
    rig_start("");
    rig_game("game");
    rig_game("game");
    const char *path = save_tone();
    for (int i = 0; i < 3; i++)
        assert_between(take_streams(path), 16, 100);
    fill_with_clients();
    assert_contains(others[other_count - 1].fault.message, "run out of descriptors");
    load_and_play(path);
    assert_int_equal(process_run(FOLEYCTL " volume 50%%").status, 0);
    assert_int_equal(process_run(FOLEYCTL " restart").status, 0);
    close_others();
}

TEST(descriptors_sent_without_a_message_are_taken_back_when_a_load_needs_the_room)
{
    rig.prefix = "ulimit -n 256;";
    rig_start("");
    int fds[41];
    for (int i = 0; i < 41; i++)
        fds[i] = STDERR_FILENO;
    for (int i = 0; i < 6; i++)
        another();
    /* Of the 192 that clients share, the eight connections leave 184. */
    for (int i = 0, held = process_descriptors(rig.pid); i < 6; i++) {
        int count = i < 4 ? 41 : 10;
        socket_send(others[i].fd, "\x93", 1, fds, (size_t)count);
        held += count;
        AWAIT(process_descriptors(rig.pid) == held);
    }
    load_and_play(save_tone());
    assert_contains(rig_log(), "came without their messages");
    close_others();
}

TEST(daemon_plays_in_100_megabytes_of_address_space_and_names_that_limit)
{
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    skip();
#endif
    rig.prefix = "ulimit -v 100000;";
    foley *game = rig_start("");
    rig_game("game");
    load_and_play(save_tone());
    foley_data data = FOLEY_DATA_INIT;
    data.path = sandbox_path("huge.raw");
    data.format = FOLEY_S16;
    data.rate = RATE;
    data.channels = 2;
    file_write(data.path, "", 0);
    assert_int_equal(truncate(data.path, 200 << 20), 0);
    foley_load(game, &data);
    assert_true(samples_level(rig_render(0.1), LEFT, 500) > 0.16);
    assert_contains(next_event(game, FOLEY_EVENT_ERROR).message, "address space is limited to 98 MiB");
}

TEST(device_that_does_not_fit_the_address_space_names_that_limit)
{
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    skip();
#endif
    sound_server_start(PULSEAUDIO);
    sound_server_choose();
    rig.prefix = "ulimit -v 70000;";
    rig_start_daemon(ON_DEVICE);
    AWAIT(strstr(process_run(FOLEYCTL " status --check").text, "address space is limited to 68 MiB"));
}

RUN_TESTS(RIGGED(device_that_does_not_fit_the_address_space_names_that_limit),
          RIGGED(operator_gets_in_when_the_clients_are_at_their_limit),
          RIGGED(soft_limit_on_descriptors_is_raised),
          RIGGED(loads_wait_when_others_hold_all_the_descriptors_that_they_can),
          RIGGED(descriptors_sent_without_a_message_are_taken_back_when_a_load_needs_the_room),
          RIGGED(daemon_plays_in_100_megabytes_of_address_space_and_names_that_limit))
