#include "daemon/session/client.h"

#include "daemon/session/dispatch.h"
#include "protocol/wire/trace.h"

#include <stdlib.h>
#include <sys/param.h>

/* An empty buffer that has grown beyond this is freed. */
enum { KEPT_BUFFER_BYTES = 128 * 1024 };

enum { STALE_DESCRIPTOR_S = 1 };

struct client {
    const struct client_host *host;
    struct client_peer peer;
    struct list link;
    enum client_state state;
    struct identity identity;
    struct client_hooks hooks;

    struct account *account;
    struct descriptor_quota *quota; /* This is the account's. */
    enum descriptor_use connection_kind;
    struct descriptor_inbox *descriptors;
    struct reader reader;
    uint64_t bytes_received, bytes_handled;

    struct client_memory *offered; /* From `hello` until the first `wake`. It holds a descriptor. */
    struct watch watch;            /* Its `memory` is NULL unless shared memory is in use. */
    struct reader memory_reader;

    struct outbox *outbox;
    bool clock_event_due;
    struct suspended_request suspended;
    struct follower follower;
    struct session *session;
};

/* Once a client is on its way out, nothing brings it back. For example, it may be expelled while suspended.
 */
static void set_state(struct client *client, enum client_state state)
{
    if (client->state != CLIENT_CLOSED && (client->state != CLIENT_EXPELLED || state == CLIENT_CLOSED))
        client->state = state;
}

static void destroy(struct client *client)
{
    session_free(client->session);
    outbox_free(client->outbox);
    descriptor_inbox_free(client->descriptors);
    account_release(client->account);
    free(client);
}

static void free_if_finished(void *owner)
{
    struct client *client = owner;
    const struct client_host *host = client->host;
    if (client->state != CLIENT_CLOSED || !list_is_empty(&client->link) ||
        (client->session && !session_is_idle(client->session)))
        return;
    destroy(client);
    host->freed(host->owner);
}

static void request_service(void *owner)
{
    struct client *client = owner;
    if (client->state != CLIENT_CLOSED)
        client->peer.request_service(client->peer.connection);
}

static void expel(void *owner, const struct fault *fault)
{
    if (fault)
        client_expel(owner, fault);
    else
        set_state(owner, CLIENT_EXPELLED);
}

struct client *client_open(const struct client_host *host, uint64_t id, const struct client_peer *peer,
                           struct fault *fault)
{
    enum descriptor_use connection_kind;
    const struct credentials *who = &peer->credentials;
    struct account *account = account_acquire(host->accounts, who);
    bool may_use_reserve = who->is_operator || (account && account_to_displace(host->accounts, account));
    if (!descriptor_quota_admit(host->accounts->descriptors, may_use_reserve, &connection_kind, fault)) {
        account_release(account);
        return NULL;
    }
    struct client *client = account ? malloc(sizeof *client) : NULL;
    if (!client) {
        account_release(account);
        fault_no_memory(fault);
        return NULL;
    }
    *client = (struct client){.host = host,
                              .peer = *peer,
                              .identity = {.id = id, .pid = who->pid, .is_operator = who->is_operator},
                              .hooks = {.client = client,
                                        .request_service = request_service,
                                        .expel = expel,
                                        .work_returned = free_if_finished},
                              .account = account,
                              .quota = account_descriptors(account),
                              .connection_kind = connection_kind,
                              .watch = {.request_service = request_service, .client = client},
                              .suspended.client = client};
    if (!(client->descriptors = descriptor_inbox_open(client->quota)) ||
        !(client->outbox = outbox_open(&client->identity, &client->hooks, host->tracing))) {
        destroy(client);
        fault_no_memory(fault);
        return NULL;
    }
    reader_init(&client->reader, LIMIT_MESSAGE_BYTES);
    reader_init(&client->memory_reader, SHARED_BATCH_BYTES);
    list_init(&client->watch.link);
    list_init(&client->suspended.link);
    list_init(&client->link);
    list_append(host->clients, &client->link);
    descriptor_quota_count(client->quota, connection_kind, 1);
    return client;
}

static struct client_memory *take_offered_memory(struct client *client)
{
    struct client_memory *memory = client->offered;
    if (memory)
        descriptor_quota_count(client->quota, DESCRIPTOR_STREAM, -1);
    client->offered = NULL;
    return memory;
}

void client_close(struct client *client)
{
    set_state(client, CLIENT_CLOSED);
    list_remove(&client->link);
    list_remove(&client->suspended.link);
    outbox_disconnect(client->outbox);
    reader_finish(&client->reader);
    reader_finish(&client->memory_reader);
    lookout_forget(client->host->lookout, &client->watch);
    client_memory_close(client->watch.memory);
    client_memory_close(take_offered_memory(client));
    descriptor_inbox_drop_until(client->descriptors, UINT64_MAX);
    descriptor_quota_count(client->quota, client->connection_kind, -1);
    client->host->closed(client->host->owner, client);
    if (client->host->lingering)
        list_append(client->host->lingering, &client->link);
    else
        client_dismiss(client);
}

void client_dismiss(struct client *client)
{
    list_remove(&client->link);
    if (client->session)
        session_end(client->session);
    free_if_finished(client);
}

void client_expel(struct client *client, const struct fault *fault)
{
    struct error_args error = error_event_of(fault, (struct span){0}, -1, (struct error_ids){0});
    outbox_event(client->outbox, EVENT_error, &error_table, &error);
    set_state(client, CLIENT_EXPELLED);
    log_limited(client->host->log, "closed the connection of %s (pid %d): %s",
                client->session ? client->identity.name : "a client", (int)client->identity.pid,
                fault->message);
}

struct client *client_of_link(struct list *link)
{
    return CONTAINER(link, struct client, link);
}

enum client_state client_state(const struct client *client)
{
    return client->state;
}

const struct identity *client_identity(const struct client *client)
{
    return &client->identity;
}

struct outbox *client_outbox(const struct client *client)
{
    return client->outbox;
}

struct session *client_session(const struct client *client)
{
    return client->session;
}

struct buffer *client_input(struct client *client)
{
    return &client->reader.bytes;
}

void client_received(struct client *client, size_t size, const int *fds, size_t fd_count)
{
    bool kept_all = true;
    for (size_t i = 0; i < fd_count; i++)
        kept_all &= descriptor_inbox_add(client->descriptors, fds[i], client->bytes_received,
                                         client->bytes_received + size);
    client->bytes_received += size;
    if (kept_all)
        return;
    struct fault fault;
    fault_set(&fault, FAULT_QUOTA, "descriptors: more than %d came before their messages", LIMIT_DESCRIPTORS);
    client_expel(client, &fault);
}

static bool is_being_read(const struct client *client)
{
    return client->state == CLIENT_AWAITING_HELLO || client->state == CLIENT_ACTIVE;
}

bool client_wants_input(const struct client *client)
{
    return is_being_read(client) && !outbox_is_full(client->outbox) &&
           !(client->session && session_is_backed_up(client->session));
}

static bool handle_request(void *owner, struct request *request)
{
    struct client *client = owner;
    return client->host->handle(client->host->owner, client, request);
}

static bool is_late(void *owner, double sent_s)
{
    const struct client_host *host = ((struct client *)owner)->host;
    return !host->manual_clock && host->read_clock(host->owner).clock - sent_s > LATE_S;
}

static bool take_table(void *owner, struct request *request, uint32_t frame)
{
    struct client *client = owner;
    struct shared_table table;
    if (!client->watch.memory)
        return REFUSE(request, STATE, "frame: no shared memory is in use");
    if (!client_memory_take_table(client->watch.memory, frame, &table, &request->fault))
        return false;
    if (client->host->tracing)
        trace_motions(client->identity.name, "<-", table.rows, table.count);
    return session_move(client->session, request, table.rows, table.count);
}

static void handle_message(struct client *client, struct reader *reader, const struct rpc *rpc)
{
    const struct client_host *host = client->host;
    if (host->tracing)
        trace_messages(client->identity.name, "<-", reader->bytes.data + reader->bytes.start, rpc->size);
    struct dispatcher dispatcher = {.identity = &client->identity,
                                    .outbox = client->outbox,
                                    .descriptors = client->descriptors,
                                    .message_end = client->bytes_handled,
                                    .owner = client,
                                    .handle = handle_request,
                                    .take_table = take_table,
                                    .is_late = is_late};
    if (rpc->kind != RPC_REPLY)
        *host->refused_messages += dispatch(&dispatcher, rpc);
    reader_done(reader, host->zone, rpc);
}

/* Returns false if there is no whole message. */
static bool handle_from_socket(struct client *client)
{
    struct rpc rpc;
    struct fault fault;
    enum read_result result = reader_next(&client->reader, client->host->zone, &rpc, &fault);
    if (result == READ_BROKEN)
        client_expel(client, &fault);
    if (result != READ_MESSAGE)
        return false;
    client->bytes_handled += rpc.size;
    handle_message(client, &client->reader, &rpc);
    descriptor_inbox_drop_until(client->descriptors, client->bytes_handled);
    return true;
}

/* Returns false if no message in the shared memory comes before the socket's next. */
static bool handle_from_memory(struct client *client, int64_t *bytes_left)
{
    struct rpc rpc;
    struct fault fault;
    if (!client->watch.memory || *bytes_left <= 0)
        return false;
    enum read_result result =
        client_memory_take_batch(client->watch.memory, (uint32_t)client->bytes_handled,
                                 &client->memory_reader, client->host->zone, &rpc, &fault);
    if (result == READ_MORE)
        return false;
    if (result == READ_BROKEN) {
        client_expel(client, &fault);
        return true;
    }
    *bytes_left -= (int64_t)(sizeof(struct shared_batch_header) + rpc.size);
    lookout_note_batch(client->host->lookout, &client->watch);
    handle_message(client, &client->memory_reader, &rpc);
    return true;
}

void client_work(struct client *client)
{
    /* A client that refills its ring as it is read must not keep the loop for ever. One ringful holds all
     * that can come before the bytes that have been received. */
    int64_t memory_bytes_left = SHARED_BATCH_BYTES;
    while (client_wants_input(client) &&
           (handle_from_memory(client, &memory_bytes_left) || handle_from_socket(client)))
        continue;
    buffer_shrink(&client->reader.bytes, KEPT_BUFFER_BYTES);
    buffer_shrink(outbox_bytes(client->outbox), KEPT_BUFFER_BYTES);
    if (!client->session)
        return;
    session_flush(client->session);
    if (client->clock_event_due && !outbox_is_full(client->outbox)) {
        struct clock_args clock = client->host->read_clock(client->host->owner);
        outbox_event(client->outbox, EVENT_clock, &clock_table, &clock);
        client->clock_event_due = false;
    }
    session_send_updates(client->session);
}

int client_loads_at_once(const struct client *client)
{
    return descriptor_quota_loads_at_once(client->quota);
}

int client_descriptor_allowance(const struct client *client)
{
    return descriptor_quota_allowance(client->quota);
}

bool client_is_loading(const struct client *client)
{
    return client->session && session_summarize(client->session).loads > 0;
}

bool client_has_stale_descriptors(const struct client *client)
{
    return is_being_read(client) && !client_is_loading(client) &&
           descriptor_inbox_waited_s(client->descriptors) > STALE_DESCRIPTOR_S;
}

bool client_is_on_reserve(const struct client *client)
{
    return client->connection_kind == DESCRIPTOR_RESERVED_CONNECTION;
}

static void change_connection_kind(struct client *client, enum descriptor_use kind)
{
    descriptor_quota_count(client->quota, client->connection_kind, -1);
    descriptor_quota_count(client->quota, kind, 1);
    client->connection_kind = kind;
}

/* Expels the newest client of an account that has more than its share of the connections, if there is such an
 * account. That client holds a reserved connection until it has gone. */
static bool displace_another(const struct client *client)
{
    const struct account *account = account_to_displace(client->host->accounts, client->account);
    if (!account)
        return false;
    struct client *other = client_of_link(client->host->clients->previous);
    while (other->account != account || client_is_on_reserve(other))
        other = client_of_link(other->link.previous);
    struct fault fault;
    fault_set(
        &fault, FAULT_QUOTA,
        "clients: the daemon is full, this program has the most connections, and another program needs one");
    change_connection_kind(other, DESCRIPTOR_RESERVED_CONNECTION);
    client_expel(other, &fault);
    request_service(other);
    return true;
}

/* Moves the client to an ordinary connection, if one has become free or can be freed. */
static bool leave_reserve(struct client *client, struct fault *fault)
{
    enum descriptor_use unused;
    if (!descriptor_quota_admit(client->host->accounts->descriptors, false, &unused, fault) &&
        !displace_another(client))
        return false;
    change_connection_kind(client, DESCRIPTOR_CONNECTION);
    return true;
}

bool client_start_session(struct client *client, const struct hello_args *hello,
                          const struct session_services *services, float volume, struct fault *fault)
{
    /* Games run as the operator too, so only the name tells foleyctl from them. */
    bool is_foleyctl = client->identity.is_operator && strcmp(hello->name, "foleyctl") == 0;
    if (client_is_on_reserve(client) && !is_foleyctl && !leave_reserve(client, fault)) {
        client_expel(client, fault);
        return false;
    }
    struct identity *identity = &client->identity, before = *identity;
    memcpy(identity->name, hello->name, sizeof identity->name);
    identity->level = MIN(hello->level, PROTOCOL_LEVEL);
    identity->wants_events = hello->events;
    identity->wants_anchors = hello->anchors;
    identity->follows = hello->follows && identity->level >= 2;
    struct session_client parts = {
        .identity = identity, .hooks = &client->hooks, .outbox = client->outbox, .account = client->account};
    if (!(client->session = session_create(services, &parts, volume))) {
        *identity = before;
        return fault_no_memory(fault);
    }
    set_state(client, CLIENT_ACTIVE);
    return true;
}

bool client_offer_memory(struct client *client, struct request *request, struct fault *fault)
{
    if (request->fd < 0)
        return fault_set(fault, FAULT_INVALID, "fd: no descriptor came with the message");
    if (!descriptor_quota_check_stream(client->quota, fault))
        return fault_set(fault, FAULT_QUOTA,
                         "fd: the daemon has too few descriptors; raise its \"ulimit -n\"");
    if (!(client->offered = client_memory_open(request->fd, fault)))
        return false;
    request->fd = -1;
    descriptor_quota_count(client->quota, DESCRIPTOR_STREAM, 1);
    return true;
}

/* Every message is followed by a look at the shared memory, so a later `wake` has nothing to do. */
bool client_wake(struct client *client, struct request *request)
{
    struct client_memory *memory = take_offered_memory(client);
    if (!memory)
        return client->watch.memory || REFUSE(request, STATE, "wake: no shared memory is in use");
    if (!outbox_share(client->outbox, memory, &request->fault)) {
        client_memory_close(memory);
        return false;
    }
    client->watch.memory = memory;
    return true;
}

void client_announce_clock(struct client *client)
{
    client->clock_event_due = client->identity.wants_anchors;
    request_service(client);
}

struct follower *client_follower(struct client *client)
{
    return &client->follower;
}

struct suspended_request *client_suspend(struct client *client, struct request *request, struct list *list)
{
    struct suspended_request *suspended = &client->suspended;
    suspended->method = request->method;
    suspended->call = request->call;
    list_append(list, &suspended->link);
    request->answered = true;
    set_state(client, CLIENT_SUSPENDED);
    return suspended;
}

void client_resume(struct client *client)
{
    list_remove(&client->suspended.link);
    set_state(client, CLIENT_ACTIVE);
    request_service(client);
}
