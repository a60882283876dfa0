/* A replica keeps one daemon in step with the model. It connects, sends what the daemon is owed, applies the
 * daemon's events to the model, and notices when the daemon has died or hung. Nothing here waits. Under the
 * library's lock. */
#pragma once

#include "client-lib/src/replica/backlog.h"

/* Any state can fall back to LINK_DOWN. Otherwise the link goes down this list. */
enum link_state {
    LINK_DOWN,
    LINK_HELLO_SENT,
    LINK_UP,
    LINK_CLOSING, /* it is still up, but the daemon has said that it is ending in good order */
};

/* `path` is as in foley_options, `name` is the game's, and `epoll` is made ready whenever the socket needs
 * attention. */
struct replica *replica_make(struct model *model, const char *path, const char *name, int epoll);
/* Takes NULL. */
void replica_free(struct replica *replica);
/* For a child of fork: closes its copy of the socket, and touches nothing else. */
void replica_abandon(const struct replica *replica);

/* Takes in all that the daemon has sent, and connects if it is time to. `now_s` is on CLOCK_MONOTONIC. */
void replica_receive(struct replica *replica, double now_s);
/* Writes as much as the socket takes. Until `frame_is_over`, the game's changes are held back, so that those
 * of one frame are heard together. Returns whether it has sent any of those changes. */
bool replica_send(struct replica *replica, bool frame_is_over);
/* When replica_receive or replica_send has work though nothing is readable, on CLOCK_MONOTONIC. */
double replica_deadline_s(const struct replica *replica);
/* Whoever is to sleep until the daemon has any news adds 1 before asking for that deadline, and -1 after. */
void replica_count_sleepers(struct replica *replica, int change);

enum link_state replica_state(const struct replica *replica);
const struct backlog *replica_backlog(const struct replica *replica);
/* Whether the link is up and the daemon is owed nothing. */
bool replica_has_sent_all(const struct replica *replica);
/* Seconds from the mix clock to the speaker. */
double replica_latency_s(const struct replica *replica);
/* Why nothing can be sent or loaded now, or "". */
const char *replica_obstacle(const struct replica *replica);
/* Why the game's sound is not being heard, or "". */
const char *replica_problem(const struct replica *replica);

/* Sends a request. Only one may be unanswered, and replica_has_sent_all must hold. `table` may be NULL. */
void replica_ask(struct replica *replica, enum method method, const struct table *table, const void *args);
/* NULL until the request is answered. Then the fault's code is FAULT_NONE, or the fault is the daemon's error
 * or the reason that the connection was lost. */
const struct fault *replica_answer(const struct replica *replica);

/* For a handover: see replicas.h. */

/* Whether the link is up, and a message could be sent now. */
bool replica_can_ask(const struct replica *replica);
/* Returns the `patience` of a `handover` event that has come since the last call, or 0. */
double replica_take_invitation(struct replica *replica);
/* Sends `follow`, and takes over `fd` unless it is -1. replica_can_ask must hold. */
void replica_follow(struct replica *replica, int fd, bool is_ready);
/* Makes a replica whose socket is one of a pair, and sets `other_end` to the other. It never reconnects.
 * Returns NULL if that fails. */
struct replica *replica_make_standby(const struct replica *heard, int *other_end);
/* Does replica_receive. If the daemon has gone and `standby` is up, there is no outage, and the replica is
 * superseded. `standby` may be NULL. */
void replica_receive_beside(struct replica *replica, const struct replica *standby, double now_s);
bool replica_is_superseded(const struct replica *replica);
void replica_promote(struct replica *standby, const struct replica *superseded);

static inline bool replica_is_up(const struct replica *replica)
{
    return replica_state(replica) >= LINK_UP;
}
