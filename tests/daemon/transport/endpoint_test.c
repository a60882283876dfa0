/* The daemon's socket: who may connect to it, and what happens when its path is taken. */
#include "tests/support/rig.h"

#include <grp.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

/* Connects from a child process that runs as the user nobody, in the given group. Returns 0 if the daemon
 * accepts it without the operator's rights, 1 if the daemon refuses it, and more for anything else. */
static int connect_as_nobody(gid_t group)
{
    pid_t child = fork();
    if (child == 0) {
        struct session guest;
        if (setgroups(1, &group) != 0 || setgid(NOBODY - 1) != 0 || setuid(NOBODY) != 0)
            _exit(2);
        if (!session_open(&guest, NULL, "guest"))
            _exit(guest.fault.code == FAULT_DENIED ? 1 : 3);
        const char *forbidden[] = {"record",      "volume",     "output",        "restart", "advance",
                                   "step_volume", "volumes",    "forget_volume", "trim",    "trims",
                                   "stop_voice",  "disconnect", "readmit",       "measure"};
        for (size_t i = 0; i < sizeof forbidden / sizeof *forbidden; i++)
            if (session_call(&guest, forbidden[i], NULL) || guest.fault.code != FAULT_DENIED)
                _exit(4);
        json_t *clients = json_at(session_call(&guest, "status", NULL), "clients");
        _exit(json_array_size(clients) == 1 && json_array_size(session_call(&guest, "voices", NULL)) == 0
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
        assert_int_equal(connect_as_nobody(NOBODY), !with_group);
        /* The credentials are checked even where the socket's mode would let anyone in. */
        chmod(sandbox_path("socket"), 0666);
        assert_int_equal(connect_as_nobody(NOBODY - 2), 1);
        rig_kill(SIGTERM);
    }
}

TEST(member_of_the_group_gets_in_when_one_process_holds_every_connection)
{
    static struct session held[LIMIT_CLIENTS];
    const struct group *group = getgrgid(NOBODY);
    if (geteuid() != 0 || !group)
        skip();
    chmod(sandbox_path(""), 0711);
    rig_start_daemon(formatted("--group %s", group ? group->gr_name : ""));
    int count = 0;
    while (session_open(&held[count], NULL, "greedy"))
        count++;
    assert_int_equal(connect_as_nobody(NOBODY), 0);
    assert_null(session_result(&held[count - 1]));
    assert_contains(held[count - 1].fault.message, "another program needs one");
    for (int i = 0; i <= count; i++)
        session_close(&held[i]);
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

RUN_TESTS(RIGGED(only_the_user_and_the_group_may_connect_and_members_see_only_themselves),
          RIGGED(member_of_the_group_gets_in_when_one_process_holds_every_connection),
          RIGGED(socket_is_private_locked_and_replaced_when_stale))
