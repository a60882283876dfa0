/* Bytes that are not a whole, valid message. They must cost only the client that sent them. */
#include "protocol/wire/pack.h"
#include "protocol/wire/socket.h"
#include "tests/support/bystander.h"

static void expect_disconnection(const void *bytes, size_t size, const char *cause)
{
    struct session sender;
    assert_true(session_open(&sender, NULL, "sender"));
    socket_send(sender.fd, bytes, size, NULL, 0);
    assert_null(session_result(&sender));
    assert_contains(sender.fault.message, cause);
    session_close(&sender);
    check_bystander();
}

TEST(broken_framing_ends_only_that_connection_with_its_cause)
{
    start_bystander("");
    char nested[40];
    memset(nested, 0x91, sizeof nested);
    expect_disconnection("\xdd\xff\xff\xff\xff", 5, "at most 1048576 bytes");
    expect_disconnection("\x93\x02\xdb\x00\x10\x00\x01", 7, "at most 1048576 bytes");
    expect_disconnection(nested, sizeof nested, "nested at most");
    expect_disconnection("GET / HTTP/1.1\r\n", 16, "not MessagePack-RPC");
    expect_disconnection("\x93\x02\xc1\x90", 4, "not MessagePack-RPC");
    close_offender();
}

TEST(half_a_message_and_a_byte_at_a_time_hold_up_nobody)
{
    start_bystander("");
    struct buffer bytes = {0};
    pack_request(&bytes, ++offender.last_id, "clock");
    pack_map(&bytes, 0);
    for (size_t i = 0; i < bytes.end; i++) {
        check_bystander();
        socket_send(offender.fd, bytes.data + i, 1, NULL, 0);
    }
    json_t *clock = session_result(&offender);
    assert_true(number_at(clock, "clock") > 0);
    json_decref(clock);
    socket_send(offender.fd, bytes.data, 5, NULL, 0);
    buffer_finish(&bytes);
    close_offender();
}

RUN_TESTS(RIGGED(broken_framing_ends_only_that_connection_with_its_cause),
          RIGGED(half_a_message_and_a_byte_at_a_time_hold_up_nobody))
