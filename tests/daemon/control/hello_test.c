/* The `hello` request, the protocol level that it settles, and the `closing` event that level 2 adds. */
#include "tests/support/rig.h"

#include <signal.h>

static struct session say_hello(int level, int level_in_use)
{
    struct session session;
    assert_true(session_connect(&session, NULL));
    session.timeout_s = TIMEOUT_S;
    session.welcome = session_call(&session, "hello", json_pack("{si sb}", "level", level, "events", true));
    assert_int_equal(number_at(session.welcome, "level"), level_in_use);
    return session;
}

/* Reads to the end of the connection, and returns the events as JSON. */
static const char *events_until_closed(struct session *session)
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
    struct session old = say_hello(1, 1), current = say_hello(2, 2), future = say_hello(99, PROTOCOL_LEVEL);
    assert_int_equal(rig_kill(SIGTERM), 0);
    assert_string_equal(events_until_closed(&old), "[]");
    assert_string_equal(events_until_closed(&current), "[[\"closing\",{\"restart\":false}]]");
    assert_string_equal(events_until_closed(&future), "[[\"closing\",{\"restart\":false}]]");
}

TEST(restart_is_announced_as_a_restart)
{
    rig_start_daemon("");
    struct session current = say_hello(2, 2);
    assert_int_equal(process_run(FOLEYCTL " restart").status, 0);
    assert_string_equal(events_until_closed(&current), "[[\"closing\",{\"restart\":true}]]");
}

TEST(hello_comes_first_and_reports_the_limits)
{
    rig_start_daemon("");
    assert_int_equal(number_at(rig.wire.welcome, "level"), 1);
    assert_int_equal(number_at(rig.wire.welcome, "rate"), RATE);
    assert_int_equal(number_at(rig.wire.welcome, "limits.message_bytes"), 1 << 20);
    assert_int_equal(number_at(rig.wire.welcome, "limits.voices"), 16384);
    assert_contains(rig_refusal("hello", "{}"), "state: ");
    session_close(&rig.wire);
    session_connect(&rig.wire, NULL);
    assert_contains(rig_refusal("status", "{}"), "hello must come first");
}

TEST(client_that_never_says_hello_is_dropped)
{
    rig_start_daemon("");
    struct session silent;
    assert_true(session_connect(&silent, NULL));
    silent.timeout_s = TIMEOUT_S;
    assert_null(session_result(&silent));
    assert_contains(silent.fault.message, "hello: it must come within");
    session_close(&silent);
    rig_call("sync", "{}");
}

RUN_TESTS(RIGGED(sigterm_is_announced_to_level_2_clients_only), RIGGED(restart_is_announced_as_a_restart),
          RIGGED(hello_comes_first_and_reports_the_limits), RIGGED(client_that_never_says_hello_is_dropped))
