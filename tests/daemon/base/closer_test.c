/* Descriptors whose close blocks. The daemon must go on serving while it does. */
#include "protocol/wire/socket.h"
#include "tests/support/bystander.h"

#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

/* Returns a socket that is connected to the test's own `listener`, which never reads. It has unsent data, and
 * its last close waits an hour for that to be sent, or until the listener is closed. */
static int lingering_socket(int *listener)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    *listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(*listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(*listener, 1), 0);
    getsockname(*listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    static const char bytes[65536];
    while (send(fd, bytes, sizeof bytes, MSG_DONTWAIT) > 0)
        continue;
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 3600}, sizeof(struct linger));
    return fd;
}

/* The daemon must be stopped meanwhile, so that its copy of the descriptor is the last one. */
static void send_lingering(struct session *session, const char *method, const char *args, int *listener)
{
    int fd = lingering_socket(listener);
    assert_true(session_send(session, false, method, rig_args(args), fd));
    close(fd);
}

static void stop_daemon(void)
{
    kill(rig.pid, SIGSTOP);
    AWAIT(strstr(file_text(formatted("/proc/%d/status", (int)rig.pid)), "(stopped)"));
}

TEST(close_that_blocks_holds_up_neither_the_daemon_nor_other_closes)
{
    start_bystander("");
    int descriptors = process_descriptors(rig.pid), listeners[4];
    struct session leaver;
    assert_true(session_open(&leaver, NULL, "leaver"));
    stop_daemon();
    send_lingering(&offender, "listener", "{}", &listeners[0]);
    send_lingering(&offender, "clip", "{'clip': 0, 'fd': true}", &listeners[1]);
    send_lingering(&offender, "clip", "{'clip': 1, 'fd': true}", &listeners[2]);
    /* The first byte has the connection closed, with the descriptor after it still unread. */
    socket_send(leaver.fd, "\xc1", 1, (int[]){STDERR_FILENO}, 1);
    send_lingering(&leaver, "listener", "{}", &listeners[3]);
    kill(rig.pid, SIGCONT);
    assert_null(session_result(&leaver));
    assert_int_not_equal(leaver.fault.code, FAULT_TIMEOUT);
    session_close(&leaver);
    json_t *reply = session_call(&offender, "sync", NULL);
    assert_non_null(reply);
    json_decref(reply);
    check_bystander();
    AWAIT(process_descriptors(rig.pid) <= descriptors);
    for (int i = 0; i < 4; i++)
        close(listeners[i]);
    close_offender();
}

RUN_TESTS(RIGGED(close_that_blocks_holds_up_neither_the_daemon_nor_other_closes))
