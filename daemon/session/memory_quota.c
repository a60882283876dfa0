#include "daemon/session/memory_quota.h"

#include <stdatomic.h>
#include <stdlib.h>

struct memory_quota {
    struct memory_quota *daemon;
    int64_t limit_bytes;
    _Atomic int64_t used_bytes;
};

struct memory_quota *memory_quota_open(struct memory_quota *daemon, int64_t limit_bytes)
{
    struct memory_quota *quota = malloc(sizeof *quota);
    if (quota)
        *quota = (struct memory_quota){.daemon = daemon, .limit_bytes = limit_bytes};
    return quota;
}

void memory_quota_free(struct memory_quota *quota)
{
    free(quota);
}

/* Returns whether the quota is now over its limit. */
static bool add(struct memory_quota *quota, int64_t bytes)
{
    return atomic_fetch_add(&quota->used_bytes, bytes) + bytes > quota->limit_bytes;
}

bool memory_quota_take(struct memory_quota *client, int64_t bytes, struct fault *fault)
{
    bool over_own = add(client, bytes), over_total = add(client->daemon, bytes);
    if (bytes <= 0 || (!over_own && !over_total))
        return true;
    memory_quota_give_back(client, bytes);
    return fault_set(
        fault, FAULT_QUOTA,
        "it passes the memory limit of %.4g MiB for %s; stream it, unload other clips, or raise %s",
        (double)(over_own ? client : client->daemon)->limit_bytes / (1 << 20),
        over_own ? "one client" : "all clients", over_own ? "--client-memory" : "--total-memory");
}

void memory_quota_give_back(struct memory_quota *client, int64_t bytes)
{
    client->used_bytes -= bytes;
    client->daemon->used_bytes -= bytes;
}

int64_t memory_quota_used(const struct memory_quota *quota)
{
    return quota->used_bytes;
}
