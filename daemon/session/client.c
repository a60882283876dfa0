#include "daemon/session/client.h"

#include "daemon/session/clips.h"
#include "daemon/session/command_batch.h"
#include "daemon/session/curves.h"
#include "daemon/session/descriptor_quota.h"
#include "daemon/session/dispatch.h"
#include "daemon/session/loads.h"
#include "daemon/session/outbox.h"
#include "daemon/session/voices.h"
#include "protocol/wire/trace.h"

#include <stdlib.h>

enum { KEPT_BUFFER_BYTES = 128 * 1024, MAX_SYNC_BYTES = 16384 };

struct client *client_open(struct hub *hub, void *connection, pid_t pid, bool is_operator,
                           struct fault *fault)
{
    bool is_seated = !room_for_client(hub, fault);
    if (is_seated && (!is_operator || hub->seated_count == OPERATOR_SEATS))
        return NULL;
    struct client *client = calloc(1, sizeof *client);
    if (!client) {
        fault_no_memory(fault);
        return NULL;
    }
    *client = (struct client){.hub = hub,
                              .connection = connection,
                              .id = ++hub->serial,
                              .pid = pid,
                              .is_operator = is_operator,
                              .is_seated = is_seated};
    struct list *lists[] = {&client->link,         &client->stirred_link, &client->job_link,
                            &client->all_clips,    &client->all_shared,   &client->anchored,
                            &client->queued_loads, &client->urgent_loads, &client->loads};
    for (size_t i = 0; i < sizeof lists / sizeof(struct list *); i++)
        list_init(lists[i]);
    reader_init(&client->reader, LIMIT_MESSAGE_BYTES);
    table_init(&listener_table, &client->listener);
    channel_tree_init(&client->tree);
    list_append(&hub->clients, &client->link);
    hub->client_count++;
    hub->seated_count += is_seated;
    return client;
}

void client_close(struct client *client)
{
    struct hub *hub = client->hub;
    client->connection = NULL;
    hub->client_count--;
    hub->seated_count -= client->is_seated;
    hub->monitor_count -= client->monitors;
    hub->recorder_count -= client->records;
    if (client->records)
        engine_set_tap(hub->engine, hub->recorder_count);
    client->monitors = client->records = false;
    list_remove(&client->stirred_link);
    list_remove(&client->job_link);
    if (hub->job_client == client)
        hub->job_client = NULL;
    reader_finish(&client->reader);
    descriptors_finish(&client->descriptors);
    loads_cancel_all(client);
    if (client->hrtf_wish_serial)
        hub_apply_hrtf(hub);
    if (client->world)
        parcel_send_farewell(client);
    client_free_if_done(client);
}

void client_free_if_done(struct client *client)
{
    if (client->connection || client->last_parcel || client->loads_running)
        return;
    voices_free_all(client);
    clips_free_all(client);
    shared_free_all(client);
    parcel_discard(client, client->columns);
    list_remove(&client->link);
    buffer_finish(&client->outbox);
    buffer_finish(&client->syncs);
    free(client->channel_names);
    free(client->world);
    free(client);
}

void client_stir(struct client *client)
{
    if (client->connection)
        list_join(&client->hub->stirred, &client->stirred_link);
}

void client_wait_in(struct client *client, struct call call, struct list *queue)
{
    client->is_waiting = true;
    client->waiting_call = call;
    list_append(queue, &client->job_link);
}

void client_expel(struct client *client, const struct fault *fault)
{
    struct error_args error = outbox_error(fault, (struct span){0}, -1, (struct subject){0});
    outbox_event(client, EVENT_error, &error_table, &error);
    client->doomed = true;
    log_limited(&client->hub->journal.clients, "closed the connection of %s (pid %d): %s",
                client->world ? client->name : "a client", (int)client->pid, fault->message);
}

void client_received(struct client *client, size_t size, const int *fds, size_t fd_count)
{
    bool kept = true;
    for (size_t i = 0; i < fd_count; i++)
        kept &= descriptors_add(&client->descriptors, fds[i], client->bytes_received,
                                client->bytes_received + size);
    client->bytes_received += size;
    struct fault fault;
    if (!kept && !fault_set(&fault, FAULT_QUOTA, "descriptors: more than %d came before their messages",
                            LIMIT_DESCRIPTORS))
        client_expel(client, &fault);
}

bool client_wants_input(const struct client *client)
{
    int64_t cost = client->cost_under_way + (client->open_parcel ? client->open_parcel->packet.cost : 0);
    return !client->doomed && !client->is_waiting && !outbox_is_full(client) && cost < 2 * COST_A_BLOCK &&
           client->load_count < LIMIT_DESCRIPTORS && buffer_size(&client->syncs) < MAX_SYNC_BYTES;
}

static bool handle_next(struct client *client)
{
    struct hub *hub = client->hub;
    struct reader *reader = &client->reader;
    struct rpc rpc;
    struct fault fault;
    enum read_result result = reader_next(reader, hub->zone, &rpc, &fault);
    if (result == READ_BROKEN)
        client_expel(client, &fault);
    if (result != READ_MESSAGE)
        return false;
    if (hub->tracing)
        trace_messages(client->name, "<-", reader->bytes.data + reader->bytes.start, rpc.size);
    client->bytes_handled += rpc.size;
    if (rpc.kind != RPC_REPLY)
        dispatch(client, &rpc);
    descriptors_drop_strays(&client->descriptors, client->bytes_handled);
    reader_done(reader, hub->zone, &rpc);
    return true;
}

void client_work(struct client *client)
{
    while (client_wants_input(client) && handle_next(client))
        continue;
    buffer_shrink(&client->reader.bytes, KEPT_BUFFER_BYTES);
    buffer_shrink(&client->outbox, KEPT_BUFFER_BYTES);
    loads_start(client);
    parcel_send(client);
    if (client->clock_is_news && !outbox_is_full(client)) {
        struct clock_args clock = hub_clock(client->hub);
        outbox_event(client, EVENT_clock, &clock_table, &clock);
        client->clock_is_news = false;
    }
    voices_send_anchors(client);
    list_remove(&client->stirred_link);
}

bool client_take_memory(void *owner, int64_t bytes, struct fault *fault)
{
    struct client *client = owner;
    const struct options *options = client->hub->options;
    bool own = atomic_fetch_add(&client->memory_bytes, bytes) + bytes > options->client_memory_bytes;
    bool all = atomic_fetch_add(&client->hub->memory_bytes, bytes) + bytes > options->total_memory_bytes;
    if (bytes <= 0 || (!own && !all))
        return true;
    client->memory_bytes -= bytes;
    client->hub->memory_bytes -= bytes;
    return fault_set(
        fault, FAULT_QUOTA,
        "it passes the memory limit of %.4g MiB for %s; stream it, unload other clips, or raise %s",
        (double)(own ? options->client_memory_bytes : options->total_memory_bytes) / (1 << 20),
        own ? "one client" : "all clients", own ? "--client-memory" : "--total-memory");
}
