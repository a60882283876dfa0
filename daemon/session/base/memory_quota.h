/* Counts the memory that clips, streams and voices take, against --client-memory and --total-memory. The
 * quotas form a chain: a connection's counts toward its account's (account.h), and that toward the daemon's.
 * Loop thread only. */
#pragma once

#include "protocol/base/fault.h"
#include "protocol/base/list.h"

#include <stdint.h>

struct memory_quota;

/* `parent` is NULL for the daemon's own quota. Returns NULL if memory has run out. */
struct memory_quota *memory_quota_open(struct memory_quota *parent, int64_t limit_bytes);
void memory_quota_free(struct memory_quota *quota);

/* Takes bytes for sound data, or fails with a fault that names the limit. */
bool memory_quota_take(struct memory_quota *client, int64_t bytes, struct fault *fault);
/* Does the same for the records of voices. */
bool memory_quota_take_for_voice(struct memory_quota *client, int64_t bytes, struct fault *fault);
/* Takes bytes even if that passes a limit. */
void memory_quota_force(struct memory_quota *client, int64_t bytes);
void memory_quota_give_back(struct memory_quota *client, int64_t bytes);

/* Memory that has been taken for a load that is still running. Such a load may be slow, or may never finish,
 * so it must not keep other clients from their share. When all clients together reach the limit, an account
 * that asks for memory gets it from the running loads of accounts that hold more than it would. */
struct memory_reservation {
    struct list link;
    struct memory_quota *client;
    int64_t bytes;
    /* This must fail the load with the fault, end the reservation, and give its bytes back. */
    void (*revoke)(struct memory_reservation *reservation, const struct fault *fault);
};

/* Takes `reservation->bytes` as memory_quota_take does, but so that they can be revoked. */
bool memory_quota_reserve(struct memory_quota *client, struct memory_reservation *reservation,
                          struct fault *fault);
/* The bytes stay taken, and can no longer be revoked. */
void memory_reservation_end(struct memory_reservation *reservation);

int64_t memory_quota_used(const struct memory_quota *quota);
