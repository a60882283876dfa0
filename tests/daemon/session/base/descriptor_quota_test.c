/* The daemon when connections or descriptors run short. Games must play on, and the operator must get in. */
#include "protocol/wire/socket.h"
#include "tests/support/bystander.h"
#include "tests/support/other_process.h"
#include "tests/support/tone_file.h"

#include <fcntl.h>
#include <unistd.h>

static struct session others[MAX_CONNECTIONS + 32];
static int other_count;

static struct session *connect_another(void)
{
    struct session *session = &others[other_count++];
    assert_true(session_open_from_another_process(session, "other"));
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

TEST(operator_gets_in_when_the_clients_are_at_their_limit)
{
    rig_start_daemon("");
    fill_with_clients();
    assert_int_equal(other_count, LIMIT_CLIENTS);
    for (int i = 0; i < 2 * RESERVED_CONNECTIONS; i++)
        assert_true(session_connect(&others[other_count++], NULL));
    for (int i = 0; i < RESERVED_CONNECTIONS - 1; i++)
        assert_true(session_open(&others[other_count++], NULL, "foleyctl"));
    rig_render(0.01);
    assert_contains(process_run(FOLEYCTL " status").text, "clients  263");
    assert_int_equal(process_run(FOLEYCTL " restart").status, 0);
    close_others();
}

static int open_streams_until_refused(const char *path)
{
    struct session *session = connect_another();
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
    const char *path = save_tone("a.ogg", 500, 1);
    for (int i = 0; i < 3; i++)
        assert_between(open_streams_until_refused(path), 16, 100);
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
        connect_another();
    /* Under this limit, clients share 192 descriptors. The eight connections use eight, and this loop sends
     * the other 184. */
    for (int i = 0, held = process_descriptors(rig.pid); i < 6; i++) {
        int count = i < 4 ? 41 : 10;
        socket_send(others[i].fd, "\x93", 1, fds, (size_t)count);
        held += count;
        AWAIT(process_descriptors(rig.pid) == held);
    }
    load_and_play(save_tone("a.ogg", 500, 1));
    assert_contains(rig_log(), "came without their messages");
    close_others();
}

static void check_refusal_when_full(const char *cause)
{
    static struct session visitors[LIMIT_CLIENTS];
    int count = 0;
    while (session_open(&visitors[count++], NULL, "visitor"))
        continue;
    assert_contains(visitors[count - 1].fault.message, cause);
    check_bystander();
    assert_int_equal(process_run(FOLEYCTL " status").status, 0);
    while (count)
        session_close(&visitors[--count]);
    AWAIT(json_array_size(json_at(rig_call("status", "{}"), "clients")) == 3);
    assert_int_equal(process_run(FOLEYCTL " status").status, 0);
}

TEST(client_past_the_limit_is_told_why)
{
    start_bystander("");
    check_refusal_when_full("at most 256");
    close_offender();
}

TEST(running_out_of_descriptors_is_survived)
{
    rig.prefix = "ulimit -n 48;";
    start_bystander("");
    check_refusal_when_full("run out of descriptors");
    int fds[100];
    for (int i = 0; i < 100; i++)
        fds[i] = STDERR_FILENO;
    socket_send(offender.fd, "\x93", 1, fds, 100);
    assert_null(session_result(&offender));
    assert_contains(offender.fault.message, "run out of descriptors");
    close_offender();
}

RUN_TESTS(RIGGED(operator_gets_in_when_the_clients_are_at_their_limit),
          RIGGED(loads_wait_when_others_hold_all_the_descriptors_that_they_can),
          RIGGED(descriptors_sent_without_a_message_are_taken_back_when_a_load_needs_the_room),
          RIGGED(client_past_the_limit_is_told_why), RIGGED(running_out_of_descriptors_is_survived))
