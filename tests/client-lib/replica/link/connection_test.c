/* The library's socket: in a game's own poll loop, and when the other end is not foleyd. */
#include "protocol/wire/socket.h"
#include "tests/support/rig.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

TEST(poll_loop_is_woken_by_its_descriptor_and_timeout)
{
    rig_start_daemon("--clock real --output null");
    foley *game = rig.games[rig.game_count++] = foley_open("poller", NULL);
    int fd = foley_fd(game), turns = 0;
    foley_voice voice = foley_play(game, PLAIN(steady(game, 0.1, 0.2)));
    for (; foley_get_voice(game, voice, NULL) != FOLEY_VOICE_ENDED; turns++) {
        int timeout_ms = foley_timeout_ms(game);
        assert_true(poll(&(struct pollfd){fd, POLLIN, 0}, 1, timeout_ms < 0 ? 1000 * TIMEOUT_S : timeout_ms) >
                        0 ||
                    timeout_ms >= 0);
        foley_update(game);
    }
    assert_between(turns, 2, 100);
    assert_int_equal(foley_timeout_ms(game), -1);
}

TEST(nonsense_from_the_socket_is_an_outage_like_any_other)
{
    struct socket_places places;
    struct fault fault;
    socket_find(&places, NULL, &fault);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), peer = -1;
    assert_int_equal(bind(listener, (struct sockaddr *)&places.addresses[0], sizeof places.addresses[0]), 0);
    listen(listener, 8);
    foley *game = rig_game("game");
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    const char *cases[][2] = {{"220 mail ready\r\n", "not MessagePack-RPC"},
                              {"\xdd\xff\xff\xff\xff", "at most"},
                              {"\x94\x01\x01\xc0\x07", "not foleyd"}};
    for (int i = 0; i < 3; i++) {
        foley_status status = FOLEY_STATUS_INIT;
        AWAIT((foley_update(game), peer = accept(listener, NULL, NULL)) >= 0);
        socket_send(peer, cases[i][0], strlen(cases[i][0]), NULL, 0);
        AWAIT((foley_update(game), foley_get_status(game, &status), strstr(status.problem, cases[i][1])));
        close(peer);
    }
    close(listener);
    rig_start("");
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.5 * CENTRED, 1e-6);
}

RUN_TESTS(RIGGED(poll_loop_is_woken_by_its_descriptor_and_timeout),
          RIGGED(nonsense_from_the_socket_is_an_outage_like_any_other))
