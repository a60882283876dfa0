#include "daemon/session/memory_quota.h"

#include <stdatomic.h>
#include <stdlib.h>

struct memory_quota {
    struct memory_quota *parent;
    int64_t limit_bytes;
    _Atomic int64_t used_bytes;
};

struct memory_quota *memory_quota_open(struct memory_quota *parent, int64_t limit_bytes)
{
    struct memory_quota *quota = malloc(sizeof *quota);
    if (quota)
        *quota = (struct memory_quota){.parent = parent, .limit_bytes = limit_bytes};
    return quota;
}

void memory_quota_free(struct memory_quota *quota)
{
    free(quota);
}

/* Returns the first quota of the chain that is now over its limit, or NULL. */
static const struct memory_quota *add(struct memory_quota *quota, int64_t bytes)
{
    const struct memory_quota *over = NULL;
    for (; quota; quota = quota->parent)
        if (atomic_fetch_add(&quota->used_bytes, bytes) + bytes > quota->limit_bytes && !over)
            over = quota;
    return over;
}

static bool take(struct memory_quota *client, int64_t bytes, const char *subject, const char *cure,
                 struct fault *fault)
{
    const struct memory_quota *over = add(client, bytes);
    if (bytes <= 0 || !over)
        return true;
    memory_quota_give_back(client, bytes);
    return fault_set(fault, FAULT_QUOTA, "%s passes the memory limit of %.4g MiB for %s; %s, or raise %s",
                     subject, (double)over->limit_bytes / (1 << 20),
                     over->parent ? "one client" : "all clients", cure,
                     over->parent ? "--client-memory" : "--total-memory");
}

bool memory_quota_take(struct memory_quota *client, int64_t bytes, struct fault *fault)
{
    return take(client, bytes, "it", "stream it, unload other clips", fault);
}

bool memory_quota_take_for_voice(struct memory_quota *client, int64_t bytes, struct fault *fault)
{
    return take(client, bytes, "voice: it", "stop other voices, unload clips", fault);
}

void memory_quota_force(struct memory_quota *client, int64_t bytes)
{
    add(client, bytes);
}

void memory_quota_give_back(struct memory_quota *client, int64_t bytes)
{
    add(client, -bytes);
}

int64_t memory_quota_used(const struct memory_quota *quota)
{
    return quota->used_bytes;
}
