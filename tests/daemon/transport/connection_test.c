/* One client misbehaves, and another's tone must not notice. */
#include "protocol/wire/socket.h"
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <errno.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct session other;

static foley *start_bystander(const char *flags)
{
    foley *game = rig_start(flags);
    foley_loop(game, PLAIN(tone(game, 1000, 1, 0.3)));
    rig_render(0.02);
    assert_true(session_open(&other, NULL, "other"));
    other.timeout_s = TIMEOUT_S;
    return game;
}

static void check_bystander(void)
{
    assert_near(samples_level(rig_render(0.02), LEFT, 1000), 0.3 * CENTRED, 0.003);
}

static void finish(void)
{
    check_bystander();
    session_close(&other);
    check_bystander();
}

static json_t *other_call(const char *method, const char *args)
{
    json_t *result = session_call(&other, method, rig_args(args));
    json_array_append_new(rig.results = rig.results ? rig.results : json_array(), result);
    return result;
}

static void expect_expulsion(const void *bytes, size_t size, const char *cause)
{
    struct session victim;
    assert_true(session_open(&victim, NULL, "victim"));
    socket_send(victim.fd, bytes, size, NULL, 0);
    assert_null(session_result(&victim));
    assert_contains(victim.fault.message, cause);
    session_close(&victim);
    check_bystander();
}

TEST(broken_framing_ends_only_that_connection_with_its_cause)
{
    start_bystander("");
    char nested[40];
    memset(nested, 0x91, sizeof nested);
    expect_expulsion("\xdd\xff\xff\xff\xff", 5, "at most 1048576 bytes");
    expect_expulsion("\x93\x02\xdb\x00\x10\x00\x01", 7, "at most 1048576 bytes");
    expect_expulsion(nested, sizeof nested, "nested at most");
    expect_expulsion("GET / HTTP/1.1\r\n", 16, "not MessagePack-RPC");
    expect_expulsion("\x93\x02\xc1\x90", 4, "not MessagePack-RPC");
    finish();
}

TEST(half_a_message_and_a_byte_at_a_time_hold_up_nobody)
{
    start_bystander("");
    struct buffer bytes = {0};
    pack_request(&bytes, ++other.last_id, "clock");
    pack_map(&bytes, 0);
    for (size_t i = 0; i < bytes.end; i++) {
        check_bystander();
        socket_send(other.fd, bytes.data + i, 1, NULL, 0);
    }
    json_t *clock = session_result(&other);
    assert_true(number_at(clock, "clock") > 0);
    json_decref(clock);
    socket_send(other.fd, bytes.data, 5, NULL, 0);
    buffer_finish(&bytes);
    finish();
}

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
            socket_send(other.fd, bytes.data + total % bytes.end, bytes.end - total % bytes.end, NULL, 0);
        total += sent > 0 ? (size_t)sent : 0;
        refusals = sent > 0 ? 0 : refusals + 1;
        check_bystander();
    }
    assert_between(total, 1, 2 << 20);
    buffer_finish(&bytes);
    finish();
    AWAIT(json_array_size(json_at(rig_call("status", "{}"), "clients")) == 2);
}

TEST(thousands_of_starts_in_one_block_and_bad_samples_take_nothing_from_others)
{
    start_bystander("");
    float *bad = keep(malloc(4800 * sizeof(float)));
    for (int i = 0; i < 4800; i++)
        bad[i] = NAN;
    json_t *clip = rig_args("{'clip': 1, 'format': 'f32', 'rate': 48000, 'channels': 1}"),
           *messages = json_array();
    json_object_set_new(clip, "data", json_stringn_nocheck((const char *)bad, 4800 * sizeof(float)));
    json_decref(session_call(&other, "clip", clip));
    other_call("reverb", "{'preset': 'cave'}");
    for (int i = 1; i <= LIMIT_VOICES + 1; i++)
        json_array_append_new(messages, json_pack("[s {si si sf s[iii]}]", "play", "voice", i, "clip", 1,
                                                  "at", 0.05, "position", 0, 0, 1));
    json_t *reply = session_call(&other, "batch", json_pack("{so}", "messages", messages));
    assert_int_equal(json_array_size(json_at(reply, "errors")), 1);
    assert_contains(text_at(reply, "errors.0.message"), "at most 16384 voices");
    json_decref(reply);
    for (int i = 0; i < 10; i++)
        check_bystander();
    finish();
}

TEST(pipe_in_place_of_a_file_is_refused_unread)
{
    start_bystander("");
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    for (int i = 0; i < 2; i++) {
        session_send(&other, true, i ? "stream" : "clip", rig_args("{'clip': 1, 'voice': 1, 'fd': true}"),
                     ends[0]);
        assert_null(session_result(&other));
        assert_contains(other.fault.message, "pipe");
    }
    close(ends[0]);
    close(ends[1]);
    finish();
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
    AWAIT(process_descriptors(rig.pid) == descriptors);
    finish();
}

static void fill_with_clients(const char *cause)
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
    fill_with_clients("at most 256");
    finish();
}

TEST(running_out_of_descriptors_is_survived)
{
    rig.prefix = "ulimit -n 48;";
    start_bystander("");
    fill_with_clients("run out of descriptors");
    int fds[100];
    for (int i = 0; i < 100; i++)
        fds[i] = STDERR_FILENO;
    socket_send(other.fd, "\x93", 1, fds, 100);
    assert_null(session_result(&other));
    assert_contains(other.fault.message, "run out of descriptors");
    finish();
}

TEST(client_that_never_says_hello_is_dropped)
{
    rig_start_daemon("");
    assert_true(session_connect(&other, NULL));
    other.timeout_s = TIMEOUT_S;
    assert_null(session_result(&other));
    assert_contains(other.fault.message, "hello: it must come within");
    session_close(&other);
    rig_call("sync", "{}");
}

TEST(memory_limits_refuse_clearly_under_a_memory_cap)
{
#ifndef __SANITIZE_ADDRESS__
    rig.prefix = "ulimit -d 300000;";
#endif
    foley *game = start_bystander("--client-memory 32MiB --total-memory 48MiB"), *second = rig_game("second");
    foley_data data = FOLEY_DATA_INIT;
    data.path = sandbox_path("huge.raw");
    data.format = FOLEY_S16;
    data.rate = RATE;
    data.channels = 2;
    file_write(data.path, "", 0);
    assert_int_equal(truncate(data.path, (off_t)100 << 30), 0);
    foley_load(game, &data);
    check_bystander();
    assert_contains(next_event(game, FOLEY_EVENT_ERROR).message, "limit of 32 MiB for one client");
    data.length = 30 << 20;
    foley_clip first = foley_load(game, &data);
    check_bystander();
    foley_load(second, &data);
    check_bystander();
    assert_contains(next_event(second, FOLEY_EVENT_ERROR).message, "limit of 48 MiB for all clients");
    long held_kib = process_figure(rig.pid, "VmRSS");
    foley_unload(game, first);
    check_bystander();
    AWAIT(process_figure(rig.pid, "VmRSS") < held_kib - 25000);
    finish();
}

TEST(full_disk_ends_the_recording_and_nothing_else)
{
    rig.prefix = "ulimit -f 64;";
    foley *game = rig_start("");
    foley_voice voice = foley_play(game, PLAIN(steady(game, 0.5, 1)));
    assert_int_equal(foley_wait_advance(game, 2 * RATE, TIMEOUT_S), FOLEY_OK);
    assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);
    assert_contains(text_at(rig_call("status", "{}"), "output.problem"), "mix.wav ends after");
    assert_near(samples_at(rig_output(0), 4000, LEFT), 0.5 * CENTRED, 1e-6);
}

enum { NOBODY = 65534 };

/* Exits with 0 if it is let in as a mere member, and with 1 if it is turned away. */
static int visit_as_nobody(gid_t group)
{
    pid_t child = fork();
    if (child == 0) {
        if (setgroups(1, &group) != 0 || setgid(NOBODY - 1) != 0 || setuid(NOBODY) != 0)
            _exit(2);
        if (!session_open(&other, NULL, "guest"))
            _exit(other.fault.code == FAULT_DENIED ? 1 : 3);
        const char *forbidden[] = {"record",  "volume",      "output",  "restart",
                                   "advance", "step_volume", "volumes", "forget_volume"};
        for (int i = 0; i < 8; i++)
            if (session_call(&other, forbidden[i], NULL) || other.fault.code != FAULT_DENIED)
                _exit(4);
        json_t *clients = json_at(session_call(&other, "status", NULL), "clients");
        _exit(json_array_size(clients) == 1 && json_array_size(session_call(&other, "voices", NULL)) == 0
                  ? 0
                  : 5);
    }
    return process_end(child, 0);
}

TEST(only_the_user_and_the_group_may_connect_and_members_see_only_themselves)
{
    const struct group *group = getgrgid(NOBODY);
    if (geteuid() != 0 || !group)
        skip();
    const char *flags = formatted("--group %s", group ? group->gr_name : "");
    chmod(sandbox_path(""), 0711);
    for (int with_group = 0; with_group < 2; with_group++) {
        foley *game = rig_start(with_group ? flags : "");
        foley_loop(game, PLAIN(steady(game, 0.1, 1)));
        rig_render(0.01);
        assert_int_equal(visit_as_nobody(NOBODY), !with_group);
        /* The credentials are checked even where the socket's mode would let anyone in. */
        chmod(sandbox_path("socket"), 0666);
        assert_int_equal(visit_as_nobody(NOBODY - 2), 1);
        rig_kill(SIGTERM);
    }
}

TEST(socket_is_private_locked_and_replaced_when_stale)
{
    unsetenv("FOLEY_SOCKET");
    rig_start_daemon("");
    struct stat file;
    assert_int_equal(stat(sandbox_path("foley/socket"), &file), 0);
    assert_int_equal(file.st_mode & 0777, 0600);
    struct outcome second = process_run(FOLEYD " --output null");
    assert_int_equal(second.status, 1);
    assert_contains(second.text, "already running");
    rig_call("sync", "{}");
    rig_kill(SIGKILL);
    rig_start_daemon("");
    file_write(sandbox_path("notes"), "mine", 4);
    assert_contains(process_run(FOLEYD " --output null --socket %s", sandbox_path("notes")).text,
                    "not a socket");
    assert_string_equal(file_text(sandbox_path("notes")), "mine");
}

TEST(names_are_shown_as_text_whatever_they_contain)
{
    rig_start_daemon("");
    const char *name = "a\033[2J\n\xff\"%s\\=[x] é";
    foley *game = rig_game(name);
    soundfile_save(&(struct soundfile){0}, sandbox_path(name));
    foley_loop(game, PLAIN(foley_load_file(game, sandbox_path(name))));
    file_write(sandbox_path("\033]0;x\a"), "junk", 4);
    foley_load_file(game, sandbox_path("\033]0;x\a"));
    setenv("NAME", name, 1);
    assert_int_equal(process_run(FOLEYCTL " volume \"$NAME\" 50%%").status, 0);
    rig_kill(SIGTERM);
    rig_start("");
    assert_near(samples_peak(rig_render(0.1)), 0.25 * CENTRED, 1e-3);
    char *shown = process_run("for c in clients voices 'voices --json' 'status --json'; do " FOLEYCTL
                              " $c; done; cat %s %s",
                              sandbox_path("log"), sandbox_path("foley/state"))
                      .text;
    assert_contains(shown, "a\\x1b[2J\\x0a\\xff\"%s\\=[x] é");
    assert_null(strpbrk(shown, "\033\xff\a"));
    json_t *parsed = json_loads(process_run(FOLEYCTL " clients --json").text, 0, NULL);
    assert_contains(text_at(parsed, "1.name"), "é");
    json_decref(parsed);
}

RUN_TESTS(RIGGED(broken_framing_ends_only_that_connection_with_its_cause),
          RIGGED(half_a_message_and_a_byte_at_a_time_hold_up_nobody),
          RIGGED(client_that_floods_and_never_reads_is_no_longer_read),
          RIGGED(thousands_of_starts_in_one_block_and_bad_samples_take_nothing_from_others),
          RIGGED(pipe_in_place_of_a_file_is_refused_unread),
          RIGGED(ten_thousand_connections_leave_nothing_behind), RIGGED(client_past_the_limit_is_told_why),
          RIGGED(running_out_of_descriptors_is_survived), RIGGED(client_that_never_says_hello_is_dropped),
          RIGGED(memory_limits_refuse_clearly_under_a_memory_cap),
          RIGGED(full_disk_ends_the_recording_and_nothing_else),
          RIGGED(only_the_user_and_the_group_may_connect_and_members_see_only_themselves),
          RIGGED(socket_is_private_locked_and_replaced_when_stale),
          RIGGED(names_are_shown_as_text_whatever_they_contain))
