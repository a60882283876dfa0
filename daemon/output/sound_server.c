#include "daemon/output/sound_server.h"

#include "protocol/socket.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A server that was killed leaves its socket behind, so only connecting tells. */
static bool listens_at(const char *folder, const char *rest)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s%s", folder, rest);
    int fd = socket_connect(&address);
    if (fd < 0)
        return errno == EAGAIN;
    close(fd);
    return true;
}

/* The places are those that libpulse tries. PipeWire serves the same socket. */
bool sound_server_is_listening(void)
{
    const char *named = getenv("PULSE_SERVER"), *runtime = getenv("XDG_RUNTIME_DIR");
    if (named && *named)
        return listens_at(named + (strncmp(named, "unix:", 5) == 0 ? 5 : 0), "");
    return (runtime && listens_at(runtime, "/pulse/native")) || listens_at("/run", "/pulse/native");
}
