#include "daemon/session/base/descriptor_quota.h"

#include "daemon/base/closer.h"
#include "protocol/base/limits.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

enum {
    KEPT_FOR_DAEMON = 64, /* For its own files, those of the sound libraries, and the reserved connections. */
    KEPT_FOR_LOADS = 16,  /* This is the most that libfoley sends at once. */
};

struct descriptor_quota {
    struct descriptor_quota *daemon;
    int counts[DESCRIPTOR_USES];
};

struct free_descriptors {
    int for_loads;
    int for_keeping; /* By connections and streams. */
};

struct descriptor_quota *descriptor_quota_open(struct descriptor_quota *daemon)
{
    struct descriptor_quota *quota = malloc(sizeof *quota);
    if (quota)
        *quota = (struct descriptor_quota){.daemon = daemon};
    return quota;
}

void descriptor_quota_free(struct descriptor_quota *quota)
{
    free(quota);
}

void descriptor_quota_count(struct descriptor_quota *quota, enum descriptor_use use, int change)
{
    for (; quota; quota = quota->daemon)
        quota->counts[use] += change;
}

/* The limit is read every time, because it can be changed from outside while the daemon runs. */
static struct free_descriptors count_free(const struct descriptor_quota *daemon)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    int all = (int)MIN(limit.rlim_cur, INT_MAX), for_clients = all - MIN(KEPT_FOR_DAEMON, all / 2);
    int unkept = for_clients - daemon->counts[DESCRIPTOR_CONNECTION] - daemon->counts[DESCRIPTOR_STREAM];
    return (struct free_descriptors){.for_loads = unkept - daemon->counts[DESCRIPTOR_LOAD] - closer_backlog(),
                                     .for_keeping = unkept - MIN(KEPT_FOR_LOADS, for_clients / 2)};
}

int descriptor_quota_connections(const struct descriptor_quota *quota)
{
    return quota->counts[DESCRIPTOR_CONNECTION];
}

static bool check_ordinary_connection(const struct descriptor_quota *daemon, struct fault *fault)
{
    if (daemon->counts[DESCRIPTOR_CONNECTION] >= LIMIT_CLIENTS)
        return fault_set(fault, FAULT_QUOTA, "clients: the daemon serves at most %d at once", LIMIT_CLIENTS);
    return count_free(daemon).for_keeping > 0 ||
           fault_set(fault, FAULT_QUOTA, "the daemon has run out of descriptors; raise its \"ulimit -n\"");
}

bool descriptor_quota_admit(const struct descriptor_quota *daemon, bool may_use_reserve,
                            enum descriptor_use *use, struct fault *fault)
{
    *use = check_ordinary_connection(daemon, fault) ? DESCRIPTOR_CONNECTION : DESCRIPTOR_RESERVED_CONNECTION;
    return *use == DESCRIPTOR_CONNECTION ||
           (may_use_reserve && daemon->counts[DESCRIPTOR_RESERVED_CONNECTION] < RESERVED_CONNECTIONS);
}

bool descriptor_quota_check_stream(const struct descriptor_quota *client, struct fault *fault)
{
    return client->counts[DESCRIPTOR_STREAM] < count_free(client->daemon).for_keeping ||
           fault_set(
               fault, FAULT_QUOTA,
               "the daemon has too few descriptors for another file stream; stop one, load it as a clip, "
               "or raise the daemon's \"ulimit -n\"");
}

/* Only a client with no loads of its own may use the descriptors that are kept for loads. */
int descriptor_quota_allowance(const struct descriptor_quota *client)
{
    int unused = count_free(client->daemon).for_loads, own = client->counts[DESCRIPTOR_LOAD];
    int allowed =
        own ? (unused - KEPT_FOR_LOADS - own) / 2 : MAX(MIN(unused, KEPT_FOR_LOADS), unused - KEPT_FOR_LOADS);
    return MAX(allowed, 0);
}

int descriptor_quota_loads_at_once(const struct descriptor_quota *client)
{
    return MIN(MAX(count_free(client->daemon).for_keeping / 5, KEPT_FOR_LOADS), MAX_LOADS_AT_ONCE);
}
