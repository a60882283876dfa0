#include "tests/support/other_process.h"

#include "protocol/wire/socket.h"
#include "tests/support/process.h"

#include <sys/socket.h>
#include <unistd.h>

/* The kernel reports the process that called connect, even after that process has gone. */
bool session_open_from_another_process(struct session *session, const char *name)
{
    *session = (struct session){.fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                                .zone = msgpack_zone_new(ZONE_BYTES),
                                .events = json_array(),
                                .timeout_s = TIMEOUT_S};
    reader_init(&session->reader, 16 << 20);
    struct socket_places places;
    assert_true(socket_find(&places, NULL, &session->fault));
    pid_t child = fork();
    if (child == 0)
        _exit(connect(session->fd, (struct sockaddr *)places.addresses, sizeof *places.addresses) != 0);
    assert_int_equal(process_end(child, 0), 0);
    session->welcome = session_call(session, "hello", json_pack("{ss sb}", "name", name, "events", true));
    return session->welcome != NULL;
}
