#include "daemon/transport/connection.h"

#include "daemon/session/descriptor_quota.h"
#include "daemon/session/outbox.h"
#include "daemon/transport/endpoint.h"
#include "daemon/transport/receive.h"
#include "protocol/base/clock.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* One turn of a client. Whatever it has sent beyond this waits until the others have had theirs. */
enum { READ_BYTES = 32 * 1024 };

/* A client whose descriptors do not fit is tried again so often. It is given up after so long with no load
 * under way that could make room. */
enum { RETRY_MS = 5, HOPELESS_S = 3 };

struct connection {
    uv_poll_t poll;
    uv_timer_t hello_timer;
    uv_timer_t retry_timer; /* active while it waits for room for its descriptors */
    double give_up_s;
    int fd, events, open_handles;
    bool half_closed;
    struct client *client;
};

static void on_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    if (--connection->open_handles == 0)
        free(connection);
}

static void finish(struct connection *connection)
{
    uv_close((uv_handle_t *)&connection->poll, on_closed);
    uv_close((uv_handle_t *)&connection->hello_timer, on_closed);
    uv_close((uv_handle_t *)&connection->retry_timer, on_closed);
    close(connection->fd);
    client_close(connection->client);
}

static bool write_out(struct connection *connection)
{
    struct buffer *outbox = &connection->client->outbox;
    if (!buffer_size(outbox))
        return true;
    ssize_t sent = socket_send(connection->fd, outbox->data + outbox->start, buffer_size(outbox), NULL, 0);
    if (sent > 0)
        buffer_consume(outbox, (size_t)sent);
    return sent >= 0 || errno == EAGAIN || errno == EINTR;
}

static void expel_for_descriptors(struct client *client)
{
    struct fault fault;
    fault_set(&fault, FAULT_QUOTA, "fd: the daemon has run out of descriptors");
    client_expel(client, &fault);
}

static void on_retry_timer(uv_timer_t *timer);

static void wait_for_room(struct connection *connection)
{
    if (room_reclaim(connection->client) || connection->give_up_s == 0)
        connection->give_up_s = monotonic_s() + HOPELESS_S;
    if (monotonic_s() > connection->give_up_s)
        expel_for_descriptors(connection->client);
    else
        uv_timer_start(&connection->retry_timer, on_retry_timer, RETRY_MS, 0);
}

/* Returns false at the end of the stream. */
static bool read_in(struct connection *connection)
{
    struct client *client = connection->client;
    struct buffer *bytes = &client->reader.bytes;
    struct fault fault;
    if (!buffer_reserve(bytes, READ_BYTES) && !fault_no_memory(&fault)) {
        client_expel(client, &fault);
        return true;
    }
    struct received got;
    if (!receive(connection->fd, bytes->data + bytes->end, READ_BYTES, room_for_descriptors(client), &got)) {
        wait_for_room(connection);
        return true;
    }
    if (got.size <= 0)
        return got.size < 0 && (errno == EAGAIN || errno == EINTR);
    connection->give_up_s = 0;
    bytes->end += (size_t)got.size;
    client_received(client, (size_t)got.size, got.fds, got.fd_count);
    if (got.lost_fds)
        expel_for_descriptors(client);
    return true;
}

static void on_poll(uv_poll_t *handle, int status, int events);

static void serve(struct connection *connection)
{
    struct client *client = connection->client;
    bool alive, was_full;
    do {
        client_work(client);
        was_full = outbox_is_full(client);
        alive = write_out(connection);
    } while (alive && was_full && !outbox_is_full(client));
    if (!alive || client->doomed) {
        finish(connection);
        return;
    }
    /* A client that is not being read must still be missed when it dies. */
    bool reads = client_wants_input(client) && !uv_is_active((uv_handle_t *)&connection->retry_timer);
    int events = reads ? UV_READABLE : connection->half_closed ? 0 : UV_DISCONNECT;
    events |= buffer_size(&client->outbox) ? UV_WRITABLE : 0;
    if (events != connection->events)
        uv_poll_start(&connection->poll, connection->events = events, on_poll);
}

void connection_serve_stirred(struct hub *hub)
{
    for (struct client *client; (client = hub_take_stirred(hub));)
        serve(client->connection);
}

static bool has_hung_up(struct connection *connection)
{
    struct pollfd state = {connection->fd, 0, 0};
    connection->half_closed = true;
    return poll(&state, 1, 0) > 0;
}

static void on_poll(uv_poll_t *handle, int status, int events)
{
    struct connection *connection = handle->data;
    struct hub *hub = connection->client->hub;
    bool readable = (events & UV_READABLE) && client_wants_input(connection->client);
    if (status < 0 || (readable && !read_in(connection)) ||
        ((events & UV_DISCONNECT) && has_hung_up(connection)))
        finish(connection);
    else
        serve(connection);
    connection_serve_stirred(hub);
}

static void on_retry_timer(uv_timer_t *timer)
{
    struct connection *connection = timer->data;
    struct hub *hub = connection->client->hub;
    serve(connection);
    connection_serve_stirred(hub);
}

/* It is read first: after the daemon has been stopped and continued, a timer can fire before the hello that
 * came in time. */
static void demand_hello(struct connection *connection, const struct fault *otherwise)
{
    struct client *client = connection->client;
    if (!client->world && read_in(connection))
        client_work(client);
    if (!client->world && !client->doomed)
        client_expel(client, otherwise);
    serve(connection);
}

static void on_hello_timer(uv_timer_t *timer)
{
    struct connection *connection = timer->data;
    struct hub *hub = connection->client->hub;
    struct fault fault;
    fault_set(&fault, FAULT_PROTOCOL, "hello: it must come within %d s", LIMIT_HELLO_S);
    demand_hello(connection, &fault);
    connection_serve_stirred(hub);
}

/* So that connections which say nothing cannot keep foleyctl out, the oldest of them gives up its seat. */
static void free_a_seat(struct hub *hub)
{
    struct fault fault;
    if (hub->seated_count < OPERATOR_SEATS || room_for_client(hub, &fault))
        return;
    LIST_EACH (link, &hub->clients) {
        struct client *client = CONTAINER(link, struct client, link);
        if (client->connection && client->is_seated && !client->world)
            demand_hello(client->connection, &fault);
        if (hub->seated_count < OPERATOR_SEATS)
            return;
    }
}

void connection_close_with(int fd, const struct fault *fault)
{
    struct buffer out = {0};
    struct error_args error = outbox_error(fault, span_of("hello"), -1, (struct subject){0});
    pack_notification(&out, event_words[EVENT_error]);
    pack_record(&out, &error_table, &error);
    if (!out.failed)
        socket_send(fd, out.data, out.end, NULL, 0);
    buffer_finish(&out);
    close(fd);
}

void connection_refuse(struct hub *hub, int fd, const struct fault *fault)
{
    connection_close_with(fd, fault);
    log_limited(&hub->journal.clients, "refused a connection: %s", fault->message);
}

void connection_open(uv_loop_t *loop, struct hub *hub, int fd)
{
    struct fault fault;
    pid_t pid;
    bool is_operator;
    struct connection *connection = calloc(1, sizeof *connection);
    fault_no_memory(&fault);
    if (connection && endpoint_admit(fd, hub->options->group, &pid, &is_operator, &fault)) {
        if (is_operator)
            free_a_seat(hub);
        connection->client = client_open(hub, connection, pid, is_operator, &fault);
    }
    if (!connection || !connection->client || uv_poll_init(loop, &connection->poll, fd) != 0) {
        if (connection && connection->client)
            client_close(connection->client);
        free(connection);
        connection_refuse(hub, fd, &fault);
        return;
    }
    connection->fd = fd;
    connection->open_handles = 3;
    connection->poll.data = connection->hello_timer.data = connection->retry_timer.data = connection;
    uv_timer_init(loop, &connection->retry_timer);
    uv_timer_init(loop, &connection->hello_timer);
    uv_timer_start(&connection->hello_timer, on_hello_timer, LIMIT_HELLO_S * 1000, 0);
    serve(connection);
}

void connection_close_all(struct hub *hub)
{
    LIST_EACH (link, &hub->clients) {
        struct client *client = CONTAINER(link, struct client, link);
        if (client->connection) {
            write_out(client->connection);
            finish(client->connection);
        }
    }
}
