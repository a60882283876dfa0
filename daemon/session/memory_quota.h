/* Counts the memory that clips and streams take, against --client-memory and --total-memory. There is one
 * quota for the daemon, and one for each client, which also counts towards the daemon's. Any thread may take
 * and give back memory, because a clip grows while a task thread decodes it. */
#pragma once

#include "protocol/base/fault.h"

#include <stdint.h>

struct memory_quota;

/* Makes a client's quota, or the daemon's own if `daemon` is NULL. Returns NULL if memory has run out. */
struct memory_quota *memory_quota_open(struct memory_quota *daemon, int64_t limit_bytes);
void memory_quota_free(struct memory_quota *quota);

/* Takes bytes from a client's quota, or fails with a fault that names the limit. A negative number gives
 * bytes back, which never fails. */
bool memory_quota_take(struct memory_quota *client, int64_t bytes, struct fault *fault);
void memory_quota_give_back(struct memory_quota *client, int64_t bytes);

int64_t memory_quota_used(const struct memory_quota *quota);
