/* Reads once from a client's socket, together with the descriptors that come with those bytes. Any thread. */
#pragma once

#include "protocol/wire/socket.h"

struct received {
    ssize_t size; /* What recv would return, with errno set after a failure. */
    int fds[MAX_FDS_A_MESSAGE + 1];
    size_t fd_count;
    bool lost_fds; /* The kernel dropped descriptors, because the process could hold no more. */
};

/* If more than `most_fds` descriptors would come, this returns false and leaves everything in the socket. */
bool receive(int socket, void *bytes, size_t size, int most_fds, struct received *received);
