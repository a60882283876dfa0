#include "protocol/wire/socket.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool add_place(struct socket_places *places, const char *start, const char *rest, struct fault *fault)
{
    struct sockaddr_un *address = &places->addresses[places->count];
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if ((size_t)snprintf(address->sun_path, sizeof address->sun_path, "%s%s", start, rest) >=
        sizeof address->sun_path)
        return fault_set(fault, FAULT_INVALID, "a socket's path may have at most %zu bytes: %s%s",
                         sizeof address->sun_path - 1, start, rest);
    places->count++;
    return true;
}

bool socket_find(struct socket_places *places, const char *path, struct fault *fault)
{
    places->count = 0;
    if (!path || !*path)
        path = getenv("FOLEY_SOCKET");
    if (path && *path)
        return add_place(places, path, "", fault);
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    if (runtime && *runtime && !add_place(places, runtime, "/foley/socket", fault))
        return false;
    return add_place(places, SYSTEM_SOCKET, "", fault);
}

int socket_connect(const struct sockaddr_un *address)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || connect(fd, (const struct sockaddr *)address, sizeof *address) == 0)
        return fd;
    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

int socket_connect_any(const struct socket_places *places, struct fault *fault)
{
    int error = ENOENT;
    for (int i = 0; i < places->count; i++) {
        int fd = socket_connect(&places->addresses[i]);
        if (fd >= 0)
            return fd;
        error = error == ENOENT || error == ECONNREFUSED ? errno : error;
    }
    const char *first = places->addresses[0].sun_path,
               *second = places->count > 1 ? places->addresses[1].sun_path : "";
    if (error == ENOENT || error == ECONNREFUSED)
        fault_set(fault, FAULT_NOT_FOUND,
                  "no foleyd is running at %s%s%s; start one with \"systemctl --user start foley\", or run "
                  "\"foleyd\"",
                  first, *second ? " or " : "", second);
    else
        fault_set(fault, error == EACCES ? FAULT_DENIED : FAULT_SYSTEM, "cannot reach foleyd at %s%s%s: %s",
                  first, *second ? " or " : "", second, strerror(error));
    return -1;
}

ssize_t socket_send(int socket, const void *bytes, size_t size, const int *fds, size_t fd_count)
{
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(MAX_FDS_A_MESSAGE * sizeof(int))];
    } control;
    struct iovec part = {(void *)bytes, size};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    if (fd_count) {
        message.msg_control = &control;
        message.msg_controllen = CMSG_SPACE(fd_count * sizeof(int));
        memset(&control, 0, message.msg_controllen);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        control.header.cmsg_len = CMSG_LEN(fd_count * sizeof(int));
        memcpy(CMSG_DATA(&control.header), fds, fd_count * sizeof(int));
    }
    return sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
}
