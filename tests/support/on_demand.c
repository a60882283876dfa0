#include "tests/support/on_demand.h"

#include "protocol/wire/socket.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

int on_demand_setup(void **state)
{
    sandbox_setup(state);
    mkdir(sandbox_path("foley"), 0700);
    const char *config = formatted("output = file:%s\n", sandbox_path("mix.wav"));
    file_write(sandbox_path("foley/foley.conf"), config, strlen(config));
    return 0;
}

int on_demand_teardown(void **state)
{
    pid_t daemon = listening_daemon();
    if (daemon && kill(daemon, SIGTERM) == 0)
        AWAIT(process_is_gone(daemon));
    return sandbox_teardown(state);
}

pid_t listening_daemon(void)
{
    struct socket_places places;
    struct fault fault;
    struct ucred peer = {0};
    int fd = socket_find(&places, sandbox_path("socket"), &fault) ? socket_connect(places.addresses) : -1;
    if (fd >= 0) {
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
        close(fd);
    }
    return peer.pid;
}

bool process_is_gone(pid_t pid)
{
    const char *status = file_text(formatted("/proc/%d/status", pid));
    return !*status || strstr(status, "State:\tZ");
}
