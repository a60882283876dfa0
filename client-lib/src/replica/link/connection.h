/* The socket to one daemon and the memory shared with it, with the bytes and descriptors on their way through
 * them. Messages keep their order, whichever of the two they take. Nothing here waits. Under the library's
 * lock. */
#pragma once

#include "protocol/wire/reader.h"
#include "protocol/wire/shared_frames.h"

/* How many descriptors can wait to go with the outbox. */
enum { CONNECTION_MAX_FDS = 16 };

/* `path` is as in foley_options. While the socket is open, `epoll` is ready whenever the socket can be read,
 * or can take more of a message that did not fit. `name` labels the trace of FOLEY_DEBUG, and must last. */
struct connection *connection_make(const char *path, int epoll, const char *name, struct fault *fault);
/* Takes NULL. */
void connection_free(struct connection *connection);
/* For a child of fork, which must close its copy of the socket and leave the parent's connection alone. */
void connection_abandon(const struct connection *connection);

/* If there can be shared memory, its descriptor then waits to go with `hello`. */
bool connection_open(struct connection *connection, struct fault *fault);
/* Makes a connection with the settings of `like`, that is one end of a socket pair, and opens it. Sets
 * `other_end`. */
struct connection *connection_make_pair(const struct connection *like, const char *name, int *other_end);
/* Call it when the daemon has answered `hello`, and said whether it has mapped the memory. */
void connection_settle_memory(struct connection *connection, bool is_mapped);
/* Drops whatever has not been read or written. */
void connection_close(struct connection *connection);

/* Messages are packed here, and then connection_write sends them. */
struct buffer *connection_outbox(struct connection *connection);
/* Takes over a descriptor, which goes with the first byte of the outbox. */
void connection_add_fd(struct connection *connection, int fd);
int connection_fd_count(const struct connection *connection);
/* The kernel's measure of what has been written, and not yet read by the daemon. */
int connection_unread_bytes(const struct connection *connection);

/* Returns a table for the frame's moves, or NULL if they must go in its batch. */
struct shared_table *connection_next_table(struct connection *connection);
/* That table is filled. Returns the `frame` for the batch that is being packed. */
uint32_t connection_number_table(struct connection *connection, const struct shared_table *table);
/* The outbox holds one whole batch. If it can, this moves the batch to the shared memory, and leaves in the
 * outbox only a `wake` for a daemon that sleeps. */
void connection_share_batch(struct connection *connection);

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

/* Who is given the daemon's messages. `take_message` returns false after it has set the fault. */
struct receiver {
    bool (*take_message)(void *user, const struct rpc *rpc);
    void (*take_event)(void *user, enum event event, const union frequent_event *args);
    void (*expect_voice)(void *user, uint64_t voice,
                         bool has_ended); /* an event about it is about to be taken */
    void *user;
};

/* Reads the socket once, unless the shared memory shows that there is no need, and takes the events in that
 * memory. A daemon that has only taken batches from it counts as having sent something. */
enum receive_result connection_receive(struct connection *connection, const struct receiver *receiver,
                                       struct fault *fault);

/* Counts those who sleep on `epoll`. While there are any, events in the shared memory make it ready too. */
void connection_count_sleepers(struct connection *connection, int change);
/* Whether such events are there already, so that a sleeper must not sleep. */
bool connection_has_events(const struct connection *connection);
