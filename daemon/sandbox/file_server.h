/* Carries out the requests for one file, and sends their replies. Only that file's thread may call this. */
#pragma once

#include "daemon/sandbox/messages.h"

#include <stdatomic.h>

/* The caller sets the first two fields, and zeroes the rest. */
struct file_server {
    int socket;
    const atomic_bool *closed; /* Another thread sets this when the daemon closes the file. */

    struct decoder_request opened; /* The decoder borrows the name in this. */
    int fd;
    struct decoder *decoder;
    int64_t next_frame;
    int writes;
    bool has_low_priority; /* The thread cannot raise it again. */
    int reads;             /* This counts the reads of the file since the last reply. */
};

/* Takes the descriptor that came with the request, which is -1 if none did. Returns false when the file has
 * ended, and has released everything by then. */
bool file_server_handle(struct file_server *server, const struct decoder_request *request, int fd);

/* Any thread. Tells the daemon that there is not enough memory to open a file. */
void file_server_refuse(int socket, const struct decoder_request *request);
