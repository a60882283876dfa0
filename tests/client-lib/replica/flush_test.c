/* What the library sends to a daemon of an older level, which would refuse a field that it does not know. */
#include "protocol/wire/pack.h"
#include "protocol/wire/socket.h"
#include "tests/support/rig.h"

#include <sys/socket.h>
#include <unistd.h>

/* Stands in for a daemon, and returns its end of the game's connection. */
static int welcome_at_level(foley *game, int level)
{
    struct socket_places places;
    struct fault fault;
    socket_find(&places, NULL, &fault);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), peer = -1;
    assert_int_equal(bind(listener, (struct sockaddr *)&places.addresses[0], sizeof places.addresses[0]), 0);
    listen(listener, 1);
    AWAIT((foley_update(game), peer = accept(listener, NULL, NULL)) >= 0);
    close(listener);
    /* A peek would stop after `hello`, because a descriptor comes with that. */
    assert_true(recv(peer, (char[1024]){0}, 1024, 0) > 0);
    struct welcome_args welcome = {.present = ALL_FIELDS(WELCOME),
                                   .level = level,
                                   .rate = RATE,
                                   .block = BLOCK,
                                   .channels = 2,
                                   .manual = true,
                                   .loads = 16};
    struct buffer out = {0};
    pack_reply(&out, 1);
    pack_map(&out, WELCOME_FIELD_COUNT + 2);
    pack_fields(&out, &welcome_table, &welcome, welcome.present);
    pack_fields(&out, &clock_table, &(struct clock_args){0}, BIT(CLOCK_clock) | BIT(CLOCK_monotonic));
    socket_send(peer, out.data, out.end, NULL, 0);
    buffer_finish(&out);
    return peer;
}

static bool was_sent(int peer, const char *word)
{
    char bytes[4096];
    ssize_t size = recv(peer, bytes, sizeof bytes, MSG_PEEK | MSG_DONTWAIT);
    return size > 0 && memmem(bytes, (size_t)size, word, strlen(word));
}

static void check_level(int level)
{
    foley *game = rig_game("game");
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.metres_per_unit = 2;
    listener.speed_of_sound = 1500;
    foley_set_listener(game, &listener);
    foley_loop(game, WITH(sound_at(steady(game, 0.5, 0.001), 0, 0, -1), s.min_gain = 0.5f, s.rolloff = 2));
    int peer = welcome_at_level(game, level);
    AWAIT((foley_update(game), was_sent(peer, "metres_per_unit") && was_sent(peer, "rolloff")));
    assert_int_equal(was_sent(peer, "speed_of_sound"), level >= 2);
    assert_int_equal(was_sent(peer, "min_gain"), level >= 2);
    close(peer);
}

TEST(level_1_daemon_gets_only_the_properties_that_it_knows)
{
    check_level(1);
}

TEST(level_2_daemon_gets_the_new_properties)
{
    check_level(2);
}

RUN_TESTS(RIGGED(level_1_daemon_gets_only_the_properties_that_it_knows),
          RIGGED(level_2_daemon_gets_the_new_properties))
