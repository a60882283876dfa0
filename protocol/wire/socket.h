/* Where the daemon's socket is, and bytes with descriptors over it. Nothing here waits or raises a signal. */
#pragma once

#include "protocol/base/fault.h"

#include <sys/types.h>
#include <sys/un.h>

#define SYSTEM_SOCKET "/run/foley/socket"

enum { MAX_FDS_A_MESSAGE = 253 }; /* the kernel's limit */

struct socket_places {
    struct sockaddr_un addresses[2]; /* to try, in order; the daemon listens on the first */
    int count;
};

/* The path given, else $FOLEY_SOCKET, else $XDG_RUNTIME_DIR/foley/socket and then the system's. NULL or "" is
 * no path. Fails when a path is too long for a socket. */
bool socket_find(struct socket_places *places, const char *path, struct fault *fault);

/* Returns a non-blocking socket, or -1 with errno. */
int socket_connect(const struct sockaddr_un *address);

/* The first that answers. The fault says where it looked, and how to start a daemon. */
int socket_connect_any(const struct socket_places *places, struct fault *fault);

/* As send. The descriptors go with the first byte. */
ssize_t socket_send(int socket, const void *bytes, size_t size, const int *fds, size_t fd_count);
