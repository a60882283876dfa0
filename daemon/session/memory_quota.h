/* Counts the memory that clips, streams and voices take, against --client-memory and --total-memory. The
 * quotas form a chain: a connection's counts toward its account's (account.h), and that toward the daemon's.
 * Any thread may take and give back memory, because a clip grows while a task thread decodes it. */
#pragma once

#include "protocol/base/fault.h"

#include <stdint.h>

struct memory_quota;

/* `parent` is NULL for the daemon's own quota. Returns NULL if memory has run out. */
struct memory_quota *memory_quota_open(struct memory_quota *parent, int64_t limit_bytes);
void memory_quota_free(struct memory_quota *quota);

/* Takes bytes for sound data, or fails with a fault that names the limit. A negative number gives bytes back,
 * which never fails. */
bool memory_quota_take(struct memory_quota *client, int64_t bytes, struct fault *fault);
/* Does the same for the records of voices. */
bool memory_quota_take_for_voice(struct memory_quota *client, int64_t bytes, struct fault *fault);
/* Takes bytes even if that passes a limit. */
void memory_quota_force(struct memory_quota *client, int64_t bytes);
void memory_quota_give_back(struct memory_quota *client, int64_t bytes);

int64_t memory_quota_used(const struct memory_quota *quota);
