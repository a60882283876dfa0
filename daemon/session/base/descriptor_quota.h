/* Shares out the process's file descriptors, so that no client can take them all from the others. There is
 * one quota for the daemon, and one for each account (account.h), which also counts towards the daemon's.
 * Loop thread only.
 *
 * Some descriptors are kept for the daemon itself and for foleyctl. Of the rest, connections and file streams
 * may not take the last few, because they can keep theirs for as long as they like. Those few are left for
 * clips, which give theirs back once they have loaded. So a load that waits for a descriptor will get one. */
#pragma once

#include "protocol/base/fault.h"

enum descriptor_use {
    DESCRIPTOR_CONNECTION,
    DESCRIPTOR_RESERVED_CONNECTION, /* One of a few more for a full daemon. Only foleyctl may keep it. */
    DESCRIPTOR_STREAM,
    DESCRIPTOR_LOAD, /* A load in progress, or a descriptor that waits for its message. */
    DESCRIPTOR_USES,
};

struct descriptor_quota;

/* Makes an account's quota, or the daemon's own if `daemon` is NULL. Returns NULL if memory has run out. */
struct descriptor_quota *descriptor_quota_open(struct descriptor_quota *daemon);
void descriptor_quota_free(struct descriptor_quota *quota);

/* Records that descriptors have been taken, or given back if `change` is negative. */
void descriptor_quota_count(struct descriptor_quota *quota, enum descriptor_use use, int change);

/* Returns the number of ordinary connections, which leaves out the reserved ones. */
int descriptor_quota_connections(const struct descriptor_quota *quota);

/* Decides whether the daemon can take one more connection, and as which of the two kinds. */
bool descriptor_quota_admit(const struct descriptor_quota *daemon, bool may_use_reserve,
                            enum descriptor_use *use, struct fault *fault);

/* Checks that a client may open one more file stream. It must leave as many descriptors for others as its
 * streams hold. */
bool descriptor_quota_check_stream(const struct descriptor_quota *client, struct fault *fault);

/* Returns how many descriptors may come with the next read of a client's socket. */
int descriptor_quota_allowance(const struct descriptor_quota *client);

/* Returns how many loads a new client is told that it can have at once. That is a small share of the free
 * descriptors, so that several clients can all load at that pace. */
int descriptor_quota_loads_at_once(const struct descriptor_quota *client);
