#include "daemon/output/backend/sound_server.h"

#include "protocol/wire/socket.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int connect_at(const char *folder, const char *suffix)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s%s", folder, suffix);
    return socket_connect(&address);
}

/* This tries the same sockets as libpulse does, and PipeWire serves those too. EAGAIN means that a server is
 * there, but that its backlog is full. */
static int connect_to_server(void)
{
    const char *named = getenv("PULSE_SERVER"), *runtime = getenv("XDG_RUNTIME_DIR");
    if (named && *named)
        return connect_at(named + (strncmp(named, "unix:", 5) == 0 ? 5 : 0), "");
    int fd = runtime ? connect_at(runtime, "/pulse/native") : -1;
    return fd >= 0 || (runtime && errno == EAGAIN) ? fd : connect_at("/run", "/pulse/native");
}

/* A server that was killed leaves its socket behind, so the only way to tell is to connect. */
bool sound_server_is_listening(void)
{
    int fd = connect_to_server();
    if (fd < 0)
        return errno == EAGAIN;
    close(fd);
    return true;
}

bool sound_server_is_elsewhere(void)
{
    const char *named = getenv("PULSE_SERVER"), *runtime = getenv("XDG_RUNTIME_DIR");
    char own[sizeof(struct sockaddr_un)];
    snprintf(own, sizeof own, "unix:%s/pulse/native", runtime ? runtime : "");
    return named && *named && strcmp(named, own) != 0 && strcmp(named, own + strlen("unix:")) != 0;
}

int sound_server_ping(void)
{
    int fd = connect_to_server();
    if (fd >= 0)
        shutdown(fd, SHUT_WR);
    return fd;
}

bool sound_server_has_answered(int *ping, double wait_s)
{
    if (*ping < 0 || poll(&(struct pollfd){*ping, POLLIN, 0}, 1, (int)(wait_s * 1000)) <= 0)
        return false;
    /* A server that dies before it has accepted the connection resets it. */
    bool answered = read(*ping, &(char){0}, 1) >= 0;
    close(*ping);
    *ping = -1;
    return answered;
}
