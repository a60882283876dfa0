/* One connected program, without its socket. The transport gives a client the bytes that arrive, and takes
 * the bytes to send from its outbox. The client cuts the input into messages, decides when to stop reading,
 * and owns the session that `hello` makes. Loop thread only. */
#pragma once

#include "daemon/frames/lookout.h"
#include "daemon/session/session.h"

struct client;

/* The life cycle of a connection. A client moves down this list, but returns from SUSPENDED to ACTIVE. */
enum client_state {
    CLIENT_AWAITING_HELLO,
    CLIENT_ACTIVE,
    CLIENT_SUSPENDED, /* It is not read until a slow request has been answered, so that replies keep their
                         order. */
    CLIENT_EXPELLED, /* The transport is to write what it can of the outbox, and then close the connection. */
    CLIENT_CLOSED,   /* The connection has gone. The client is freed once no other thread uses its session. */
};

/* What a client needs of the server. All clients share one of these. */
struct client_host {
    struct list *clients; /* A client is in this list, oldest first, until its connection closes. */
    /* While this is set, a closed client goes into this list, and keeps its world until client_dismiss. */
    struct list *lingering;
    struct accounts *accounts;
    struct lookout *lookout;
    msgpack_zone *zone;
    struct log_limit *log;
    uint64_t *refused_messages;
    bool tracing, manual_clock;

    void *owner;
    bool (*handle)(void *owner, struct client *client, struct request *request);
    struct clock_args (*read_clock)(void *owner);
    /* The connection has closed, so the server must drop its pointers to the client. */
    void (*closed)(void *owner, struct client *client);
    void (*freed)(void *owner);
};

/* What a client needs of its transport. */
struct client_peer {
    struct credentials credentials;
    /* Asks for a call of client_work soon, and for the outbox to be written. */
    void (*request_service)(void *connection);
    void *connection;
};

/* Returns NULL with a fault if the daemon cannot take another client. */
struct client *client_open(const struct client_host *host, uint64_t id, const struct client_peer *peer,
                           struct fault *fault);
/* The connection has gone. The client's voices fade out, and the caller must not use the client again. */
void client_close(struct client *client);
/* Ends the world of a client that lingers, and so cuts the tails of its effects. */
void client_dismiss(struct client *client);
/* Logs the fault, sends it as an `error` event even if no events were asked for, and has the connection
 * closed. */
void client_expel(struct client *client, const struct fault *fault);

/* Turns a link of the host's list into its client. */
struct client *client_of_link(struct list *link);
enum client_state client_state(const struct client *client);
const struct identity *client_identity(const struct client *client);
struct outbox *client_outbox(const struct client *client);
/* Returns NULL before `hello`. */
struct session *client_session(const struct client *client);

/* For the transport. */

/* Append bytes to this buffer, and then call client_received with their number and with any descriptors that
 * came with them. The client takes the descriptors. */
struct buffer *client_input(struct client *client);
void client_received(struct client *client, size_t size, const int *fds, size_t fd_count);
/* Handles as many whole messages as it may, passes their work on, and brings the outbox up to date. */
void client_work(struct client *client);
bool client_wants_input(const struct client *client);

/* Returns how many descriptors may come with the next read. */
int client_descriptor_allowance(const struct client *client);
/* Returns how many loads the client should have unanswered at most. */
int client_loads_at_once(const struct client *client);
/* Whether the client has a load in progress, which will give a descriptor back. */
bool client_is_loading(const struct client *client);
/* Whether the client sent descriptors over a second ago, and is free to send their messages but has not. */
bool client_has_stale_descriptors(const struct client *client);
/* Whether the daemon was full when the client came, so that it got one of the reserved connections. */
bool client_is_on_reserve(const struct client *client);

/* For the server's handlers. */

/* Accepts a `hello`, whose name must not be empty, and opens the session. */
bool client_start_session(struct client *client, const struct hello_args *hello,
                          const struct session_services *services, float volume, struct fault *fault);

/* Maps the shared memory that came with `hello`, and takes the request's descriptor. If this fails, the
 * client goes on without. */
bool client_offer_memory(struct client *client, struct request *request, struct fault *fault);
/* Handles `wake`. The first one starts the shared memory. */
bool client_wake(struct client *client, struct request *request);

/* Sends a `clock` event soon, if the client asked for anchors. Changes that come close together make one
 * event. */
void client_announce_clock(struct client *client);

/* How far a client has got in a handover. control/handover.c keeps this. */
struct follower {
    enum { FOLLOWER_UNASKED, FOLLOWER_ASKED, FOLLOWER_RESTORING, FOLLOWER_READY, FOLLOWER_LEFT_BEHIND } state;
    double spoke_s; /* It last sent `follow` at this time on CLOCK_MONOTONIC. */
};
struct follower *client_follower(struct client *client);

/* A request whose answer has to wait for another thread. A client has at most one. */
struct suspended_request {
    struct list link; /* It leaves its list by itself if the connection closes. */
    struct client *client;
    enum method method;
    struct call call;
    union { /* What the handler needs in order to finish. */
        int64_t advance_frames;
        struct volume_args volume_reply;
    };
};

/* Stops reading the client, and appends the request to a list of the caller's. Whoever answers the request
 * must call client_resume, which also takes it out of its list. */
struct suspended_request *client_suspend(struct client *client, struct request *request, struct list *list);
void client_resume(struct client *client);
