#include "daemon/session/descriptor_quota.h"

#include <sys/param.h>
#include <sys/resource.h>

enum {
    KEPT_FOR_DAEMON = 64, /* its own files, the sound libraries', and the operator's seats */
    KEPT_FOR_LOADS = 16,  /* the most that libfoley sends at once */
    UNCLAIMED_S = 1,
};

struct supply {
    int unused;  /* descriptors that clients could still be given */
    int lasting; /* those that connections and streams could still take */
};

static int passing_descriptors(const struct client *client)
{
    return client->load_count + descriptors_count(&client->descriptors);
}

static struct supply count(const struct hub *hub)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    int all = (int)MIN(limit.rlim_cur, INT_MAX), shared = all - MIN(KEPT_FOR_DAEMON, all / 2);
    int held = hub->client_count - hub->seated_count, passing = 0;
    LIST_EACH (link, &hub->clients) {
        const struct client *client = CONTAINER(link, struct client, link);
        held += client->stream_descriptors;
        passing += passing_descriptors(client);
    }
    return (struct supply){shared - held - passing, shared - held - MIN(KEPT_FOR_LOADS, shared / 2)};
}

bool room_for_client(const struct hub *hub, struct fault *fault)
{
    if (hub->client_count - hub->seated_count >= LIMIT_CLIENTS)
        return fault_set(fault, FAULT_QUOTA, "clients: the daemon serves at most %d at once", LIMIT_CLIENTS);
    return count(hub).lasting > 0 ||
           fault_set(fault, FAULT_QUOTA, "the daemon has run out of descriptors; raise its \"ulimit -n\"");
}

bool room_for_stream(const struct client *client, struct fault *fault)
{
    return client->stream_descriptors < count(client->hub).lasting ||
           fault_set(
               fault, FAULT_QUOTA,
               "the daemon has too few descriptors for another file stream; stop one, load it as a clip, "
               "or raise the daemon's \"ulimit -n\"");
}

int room_for_descriptors(const struct client *client)
{
    int unused = count(client->hub).unused, own = passing_descriptors(client);
    int allowed =
        own ? (unused - KEPT_FOR_LOADS - own) / 2 : MAX(MIN(unused, KEPT_FOR_LOADS), unused - KEPT_FOR_LOADS);
    return MAX(allowed, 0);
}

bool room_reclaim(const struct client *waiting)
{
    bool loading = false;
    struct fault fault;
    fault_set(&fault, FAULT_QUOTA, "descriptors: they came without their messages, and others need the room");
    LIST_EACH (link, &waiting->hub->clients) {
        struct client *client = CONTAINER(link, struct client, link);
        loading |= client->load_count > 0;
        if (client != waiting && client->connection && !client->doomed && !client->load_count &&
            !client->is_waiting && descriptors_waited_s(&client->descriptors) > UNCLAIMED_S) {
            client_expel(client, &fault);
            client_stir(client);
        }
    }
    return loading;
}
