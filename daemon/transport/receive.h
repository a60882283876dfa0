/* One read of a client's socket, with the descriptors that come with it. Any thread. */
#pragma once

#include "protocol/wire/socket.h"

struct received {
    ssize_t size; /* as from recv, with errno */
    int fds[MAX_FDS_A_MESSAGE + 1];
    size_t fd_count;
    bool lost_fds; /* the process had no room for them */
};

/* Returns false, and leaves all in the socket, if more than `most_fds` would come. */
bool receive(int socket, void *bytes, size_t size, int most_fds, struct received *received);
