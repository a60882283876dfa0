/* The socket to one daemon, with the bytes and descriptors on their way through it. Nothing here waits. Under
 * the library's lock. */
#pragma once

#include "protocol/wire/reader.h"

/* How many descriptors can wait to go with the outbox. */
enum { CONNECTION_MAX_FDS = 16 };

/* `path` is as in foley_options. While the socket is open, `epoll` is ready whenever the socket can be read,
 * or can take more of a message that did not fit. `name` labels the trace of FOLEY_DEBUG, and must last. */
struct connection *connection_make(const char *path, int epoll, const char *name, struct fault *fault);
/* Takes NULL. */
void connection_free(struct connection *connection);
/* For a child of fork, which must close its copy of the socket and leave the parent's connection alone. */
void connection_abandon(const struct connection *connection);

bool connection_open(struct connection *connection, struct fault *fault);
/* Drops whatever has not been read or written. */
void connection_close(struct connection *connection);

/* Messages are packed here, and then connection_write sends them. */
struct buffer *connection_outbox(struct connection *connection);
/* Takes over a descriptor, which goes with the first byte of the outbox. */
void connection_add_fd(struct connection *connection, int fd);
int connection_fd_count(const struct connection *connection);
/* The kernel's measure of what has been written, and not yet read by the daemon. */
int connection_unread_bytes(const struct connection *connection);

enum write_result {
    WRITE_NO_NEWS,
    WRITE_RESUMED,   /* the socket had been full and has taken more, so the daemon is reading */
    WRITE_NO_MEMORY, /* part of the outbox is missing, so the connection is of no more use */
};

/* Writes as much of the outbox as the socket takes. */
enum write_result connection_write(struct connection *connection);

enum receive_result {
    RECEIVED_NOTHING,
    RECEIVED_ALL,  /* there was no more to read */
    RECEIVED_SOME, /* there may be more */
    RECEIVED_END,  /* the daemon has closed the socket */
    RECEIVE_FAILED /* the fault says why the connection is of no more use */
};

/* Reads once, and gives each whole message to `take`, which returns false after it has set the fault. */
enum receive_result connection_receive(struct connection *connection,
                                       bool (*take)(void *user, const struct rpc *rpc), void *user,
                                       struct fault *fault);
