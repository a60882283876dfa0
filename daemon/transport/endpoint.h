/* The socket that the daemon listens on: systemd's, or its own, under a lock. Loop thread. */
#pragma once

#include "daemon/config/options.h"
#include "protocol/wire/socket.h"

struct endpoint {
    int fd, lock_fd; /* there is no lock, and nothing to unlink, when the socket is systemd's */
    struct sockaddr_un address;
};

/* Replaces a stale socket. Fails if a daemon holds the lock, or the path is something else. */
bool endpoint_open(struct endpoint *endpoint, const struct options *options, struct fault *fault);
void endpoint_close(struct endpoint *endpoint);

/* Whether the peer of a connection may use the daemon, and whether as its operator. */
bool endpoint_admit(int fd, gid_t group, pid_t *pid, bool *is_operator, struct fault *fault);
