/* The library's replicas. There is one for the daemon that is heard. During a handover there is a second, the
 * standby, for the new daemon. That is sent everything too, but the model listens only to the first. When the
 * old daemon closes its connection, the standby takes its place, and the game sees no outage. If the new
 * daemon goes instead, the standby is dropped. Nothing here waits. Under the library's lock. */
#pragma once

#include "client-lib/src/replica/replica.h"

struct replicas {
    struct replica *heard;
    struct replica *standby; /* NULL for none */
    struct model *model;
    int sleepers;

    enum { FOLLOW_NOTHING, FOLLOW_INVITED, FOLLOW_RESTORING, FOLLOW_RESTORED, FOLLOW_READY } step;
    double patience_s; /* the old daemon must be sent `follow` at least this often */
    double told_s;     /* when it last was, on CLOCK_MONOTONIC */
    int syncs;         /* how many the new daemon has been sent */
};

/* The arguments are those of replica_make. Call replicas_finish even if this fails. */
bool replicas_init(struct replicas *replicas, struct model *model, const char *path, const char *name,
                   int epoll);
void replicas_finish(struct replicas *replicas);

/* Each of these does for both replicas what the function of replica.h does for one. */
void replicas_abandon(const struct replicas *replicas);
void replicas_receive(struct replicas *replicas, double now_s);
bool replicas_send(struct replicas *replicas, bool frame_is_over);
double replicas_deadline_s(const struct replicas *replicas);
void replicas_count_sleepers(struct replicas *replicas, int change);
