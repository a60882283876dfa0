/* The protocol's levels, and the `closing` event that level 2 adds. */
#include "tests/support/rig.h"

#include <signal.h>

static struct session greet(int level, int level_in_use)
{
    struct session session;
    assert_true(session_connect(&session, NULL));
    session.timeout_s = TIMEOUT_S;
    session.welcome = session_call(&session, "hello", json_pack("{si sb}", "level", level, "events", true));
    assert_int_equal(number_at(session.welcome, "level"), level_in_use);
    return session;
}

/* Reads to the end of the connection, and returns the events as JSON. */
static const char *last_words(struct session *session)
{
    json_t *events = json_array();
    for (json_t *event; (event = session_event(session, TIMEOUT_S));)
        json_array_append_new(events, event);
    const char *text = keep(json_dumps(events, JSON_COMPACT));
    json_decref(events);
    session_close(session);
    return text;
}

TEST(sigterm_is_announced_to_level_2_clients_only)
{
    rig_start_daemon("");
    struct session old = greet(1, 1), current = greet(2, 2), future = greet(99, PROTOCOL_LEVEL);
    assert_int_equal(rig_kill(SIGTERM), 0);
    assert_string_equal(last_words(&old), "[]");
    assert_string_equal(last_words(&current), "[[\"closing\",{\"restart\":false}]]");
    assert_string_equal(last_words(&future), "[[\"closing\",{\"restart\":false}]]");
}

TEST(restart_is_announced_as_a_restart)
{
    rig_start_daemon("");
    struct session current = greet(2, 2);
    assert_int_equal(process_run(FOLEYCTL " restart").status, 0);
    assert_string_equal(last_words(&current), "[[\"closing\",{\"restart\":true}]]");
}

RUN_TESTS(RIGGED(sigterm_is_announced_to_level_2_clients_only), RIGGED(restart_is_announced_as_a_restart))
