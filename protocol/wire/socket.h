/* Finds the daemon's socket, connects to it, and sends bytes and descriptors over it. None of these functions
 * waits or raises a signal. Any thread may call them. */
#pragma once

#include "protocol/base/fault.h"

#include <sys/types.h>
#include <sys/un.h>

#define SYSTEM_SOCKET "/run/foley/socket"

/* A daemon with --exit-when-idle stays while any process has a shared flock on the file that is named like
 * its socket with this ending. */
#define HOLD_FILE_ENDING ".hold"

enum { MAX_FDS_A_MESSAGE = 253 }; /* the kernel's limit */

struct socket_places {
    struct sockaddr_un addresses[2]; /* a client tries them in order; the daemon listens on the first */
    int count;
};

/* Lists where the socket may be. That is `path`, unless it is NULL or empty. Otherwise it is $FOLEY_SOCKET if
 * that is set, or else $XDG_RUNTIME_DIR/foley/socket followed by SYSTEM_SOCKET. It fails if a path is too
 * long for a socket's address. */
bool socket_find(struct socket_places *places, const char *path, struct fault *fault);

/* Returns a non-blocking socket, or -1 with errno. */
int socket_connect(const struct sockaddr_un *address);

/* Returns a socket that is connected to the first place that answers, or -1. The fault then says where it
 * looked, and how to start a daemon. */
int socket_connect_any(const struct socket_places *places, struct fault *fault);

/* Works like send(2), and passes the descriptors along with the first byte. */
ssize_t socket_send(int socket, const void *bytes, size_t size, const int *fds, size_t fd_count);
