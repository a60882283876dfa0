/* Clients that flood the socket, or that come and go by the thousand. */
#include "protocol/wire/pack.h"
#include "protocol/wire/socket.h"
#include "tests/support/bystander.h"

TEST(client_that_floods_and_never_reads_is_no_longer_read)
{
    start_bystander("");
    struct buffer bytes = {0};
    for (int i = 0; i < 1000; i++) {
        pack_request(&bytes, 1, "clock");
        pack_map(&bytes, 0);
    }
    size_t total = 0;
    for (int refusals = 0; refusals < 20 && total < 64 << 20;) {
        ssize_t sent =
            socket_send(offender.fd, bytes.data + total % bytes.end, bytes.end - total % bytes.end, NULL, 0);
        total += sent > 0 ? (size_t)sent : 0;
        refusals = sent > 0 ? 0 : refusals + 1;
        check_bystander();
    }
    assert_between(total, 1, 2 << 20);
    buffer_finish(&bytes);
    close_offender();
    AWAIT(json_array_size(json_at(rig_call("status", "{}"), "clients")) == 2);
}

TEST(ten_thousand_connections_leave_nothing_behind)
{
    start_bystander("");
    int descriptors = process_descriptors(rig.pid);
    for (int i = 0; i < 10000; i++) {
        struct session visitor;
        assert_true(i % 4 ? session_open(&visitor, NULL, "visitor") : session_connect(&visitor, NULL));
        session_close(&visitor);
        if (i % 500 == 0)
            check_bystander();
    }
    AWAIT(process_descriptors(rig.pid) <= descriptors);
    close_offender();
}

RUN_TESTS(RIGGED(client_that_floods_and_never_reads_is_no_longer_read),
          RIGGED(ten_thousand_connections_leave_nothing_behind))
