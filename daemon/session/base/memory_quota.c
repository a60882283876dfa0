#include "daemon/session/base/memory_quota.h"

#include <stdlib.h>

#define SOUND_CURE "stream it, unload other clips"

struct memory_quota {
    struct memory_quota *parent;
    int64_t limit_bytes;
    int64_t used_bytes;
    struct list reservations; /* The daemon's quota lists those of all clients. */
};

struct memory_quota *memory_quota_open(struct memory_quota *parent, int64_t limit_bytes)
{
    struct memory_quota *quota = malloc(sizeof *quota);
    if (quota) {
        *quota = (struct memory_quota){.parent = parent, .limit_bytes = limit_bytes};
        list_init(&quota->reservations);
    }
    return quota;
}

void memory_quota_free(struct memory_quota *quota)
{
    free(quota);
}

static void add(struct memory_quota *quota, int64_t bytes)
{
    for (; quota; quota = quota->parent)
        quota->used_bytes += bytes;
}

/* Returns the first quota of the chain that has no room for the bytes, or NULL. */
static const struct memory_quota *find_full(const struct memory_quota *quota, int64_t bytes)
{
    while (quota && bytes <= quota->limit_bytes - quota->used_bytes)
        quota = quota->parent;
    return quota;
}

static int64_t used_by_account(const struct memory_quota *client)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a connection's quota always has a parent. */
    return client->parent->used_bytes;
}

/* Returns the reservation to revoke first, so that a client can take `bytes` of the daemon's quota. That is
 * the newest of the account that holds the most. Returns NULL if revoking would not free enough. */
static struct memory_reservation *choose_to_revoke(const struct memory_quota *daemon,
                                                   const struct memory_quota *client, int64_t bytes)
{
    struct memory_reservation *chosen = NULL;
    int64_t free_bytes = daemon->limit_bytes - daemon->used_bytes;
    LIST_EACH (link, &daemon->reservations) {
        struct memory_reservation *reservation = CONTAINER(link, struct memory_reservation, link);
        if (used_by_account(reservation->client) <= used_by_account(client) + bytes)
            continue;
        free_bytes += reservation->bytes;
        if (!chosen || used_by_account(reservation->client) >= used_by_account(chosen->client))
            chosen = reservation;
    }
    return free_bytes >= bytes ? chosen : NULL;
}

static bool refuse(const struct memory_quota *full, const char *subject, const char *cure,
                   struct fault *fault)
{
    return fault_set(fault, FAULT_QUOTA, "%s passes the memory limit of %.4g MiB for %s; %s, or raise %s",
                     subject, (double)full->limit_bytes / (1 << 20),
                     full->parent ? "one client" : "all clients", cure,
                     full->parent ? "--client-memory" : "--total-memory");
}

static bool take(struct memory_quota *client, int64_t bytes, const char *subject, const char *cure,
                 struct fault *fault)
{
    for (const struct memory_quota *full; bytes > 0 && (full = find_full(client, bytes));) {
        struct memory_reservation *reservation = full->parent ? NULL : choose_to_revoke(full, client, bytes);
        if (!reservation)
            return refuse(full, subject, cure, fault);
        struct fault cause;
        refuse(full, "it", SOUND_CURE, &cause);
        reservation->revoke(reservation, &cause);
    }
    add(client, bytes);
    return true;
}

bool memory_quota_take(struct memory_quota *client, int64_t bytes, struct fault *fault)
{
    return take(client, bytes, "it", SOUND_CURE, fault);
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

bool memory_quota_reserve(struct memory_quota *client, struct memory_reservation *reservation,
                          struct fault *fault)
{
    if (!memory_quota_take(client, reservation->bytes, fault))
        return false;
    struct memory_quota *daemon = client->parent->parent;
    reservation->client = client;
    list_append(&daemon->reservations, &reservation->link);
    return true;
}

void memory_reservation_end(struct memory_reservation *reservation)
{
    list_remove(&reservation->link);
}

int64_t memory_quota_used(const struct memory_quota *quota)
{
    return quota->used_bytes;
}
