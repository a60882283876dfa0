#include "daemon/transport/connection.h"

#include "daemon/base/closer.h"
#include "daemon/transport/endpoint.h"
#include "daemon/transport/receive.h"
#include "protocol/base/clock.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

/* The most that is read from one client before the others have had their turn. */
enum { READ_BYTES = 32 * 1024 };

/* If the descriptors that a client is sending do not fit, the read is tried again every RETRY_MS. The client
 * is expelled after GIVE_UP_S in which no load was in progress that could have freed some. */
enum { RETRY_MS = 5, GIVE_UP_S = 3 };

struct connections {
    uv_loop_t *loop;
    struct server *server;
    gid_t group;
    struct list all;      /* Oldest first. */
    struct list to_serve; /* Those whose client has something to send, or may be read again. */
};

/* The life cycle of a connection is its client's: see enum client_state. */
struct connection {
    struct connections *connections;
    struct client *client;
    struct list link, to_serve_link;
    int fd, polled_events, open_handles;
    bool half_closed; /* The peer will send no more, but may still be reading. */
    uv_poll_t poll;
    uv_timer_t hello_timer;
    uv_timer_t retry_timer; /* Active while the client's descriptors do not fit. */
    double give_up_s;       /* 0 unless a read is being retried. */
};

static void on_handle_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    if (--connection->open_handles == 0)
        free(connection);
}

/* The shutdown tells the peer at once, however long the close has to wait. */
static void close_socket(int fd)
{
    shutdown(fd, SHUT_RDWR);
    closer_close(fd);
}

static void close_connection(struct connection *connection)
{
    list_remove(&connection->link);
    list_remove(&connection->to_serve_link);
    uv_close((uv_handle_t *)&connection->poll, on_handle_closed);
    uv_close((uv_handle_t *)&connection->hello_timer, on_handle_closed);
    uv_close((uv_handle_t *)&connection->retry_timer, on_handle_closed);
    close_socket(connection->fd);
    client_close(connection->client);
}

static void request_service(void *owner)
{
    struct connection *connection = owner;
    list_join(&connection->connections->to_serve, &connection->to_serve_link);
}

/* Returns false if the peer has gone. */
static bool write_out(struct connection *connection)
{
    struct buffer *bytes = outbox_bytes(client_outbox(connection->client));
    if (!buffer_size(bytes))
        return true;
    ssize_t sent = socket_send(connection->fd, bytes->data + bytes->start, buffer_size(bytes), NULL, 0);
    if (sent > 0)
        buffer_consume(bytes, (size_t)sent);
    return sent >= 0 || errno == EAGAIN || errno == EINTR;
}

static void expel_for_descriptors(struct client *client)
{
    struct fault fault;
    fault_set(&fault, FAULT_QUOTA, "fd: the daemon has run out of descriptors");
    client_expel(client, &fault);
}

/* Expels the other clients that keep descriptors without sending the messages for them. Returns whether any
 * load is in progress, and so may free more. */
static bool reclaim_descriptors(const struct connection *waiting)
{
    bool loading = false;
    struct fault fault;
    fault_set(&fault, FAULT_QUOTA, "descriptors: they came without their messages, and others need the room");
    LIST_EACH (link, &waiting->connections->all) {
        struct client *client = CONTAINER(link, struct connection, link)->client;
        loading |= client_is_loading(client);
        if (client != waiting->client && client_has_stale_descriptors(client))
            client_expel(client, &fault);
    }
    return loading;
}

static void on_retry_timer(uv_timer_t *timer);

static void wait_for_descriptors(struct connection *connection)
{
    if (reclaim_descriptors(connection) || connection->give_up_s == 0)
        connection->give_up_s = monotonic_s() + GIVE_UP_S;
    if (monotonic_s() > connection->give_up_s)
        expel_for_descriptors(connection->client);
    else
        uv_timer_start(&connection->retry_timer, on_retry_timer, RETRY_MS, 0);
}

/* Returns false at the end of the stream. */
static bool read_in(struct connection *connection)
{
    struct client *client = connection->client;
    struct buffer *bytes = client_input(client);
    if (!buffer_reserve(bytes, READ_BYTES)) {
        struct fault fault;
        fault_no_memory(&fault);
        client_expel(client, &fault);
        return true;
    }
    struct received got;
    if (!receive(connection->fd, bytes->data + bytes->end, READ_BYTES, client_descriptor_allowance(client),
                 &got)) {
        wait_for_descriptors(connection);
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

/* Lets the client work, writes its outbox, and then either closes the connection or chooses what to poll for.
 */
static void serve(struct connection *connection)
{
    struct client *client = connection->client;
    struct outbox *outbox = client_outbox(client);
    bool alive, was_full;
    do {
        client_work(client);
        was_full = outbox_is_full(outbox);
        alive = write_out(connection);
    } while (alive && was_full && !outbox_is_full(outbox));
    list_remove(&connection->to_serve_link);
    if (!alive || client_state(client) == CLIENT_EXPELLED) {
        close_connection(connection);
        return;
    }
    /* The daemon must notice the death of a client even while it is not reading that client. */
    bool reads = client_wants_input(client) && !uv_is_active((uv_handle_t *)&connection->retry_timer);
    int events = reads ? UV_READABLE : connection->half_closed ? 0 : UV_DISCONNECT;
    events |= buffer_size(outbox_bytes(outbox)) ? UV_WRITABLE : 0;
    if (events != connection->polled_events)
        uv_poll_start(&connection->poll, connection->polled_events = events, on_poll);
}

void connections_serve(struct connections *connections)
{
    while (!list_is_empty(&connections->to_serve))
        serve(CONTAINER(connections->to_serve.next, struct connection, to_serve_link));
}

/* UV_DISCONNECT also comes when the peer has only shut down its writing side. POLLHUP tells the two apart. */
static bool has_hung_up(struct connection *connection)
{
    connection->half_closed = true;
    return poll(&(struct pollfd){.fd = connection->fd}, 1, 0) > 0;
}

static void on_poll(uv_poll_t *handle, int status, int events)
{
    struct connection *connection = handle->data;
    bool readable = (events & UV_READABLE) && client_wants_input(connection->client);
    if (status < 0 || (readable && !read_in(connection)) ||
        ((events & UV_DISCONNECT) && has_hung_up(connection)))
        close_connection(connection);
    else
        serve(connection);
    connections_serve(connection->connections);
}

static void on_retry_timer(uv_timer_t *timer)
{
    struct connection *connection = timer->data;
    serve(connection);
    connections_serve(connection->connections);
}

/* Expels the client unless it has sent `hello`. The socket is read first: after the daemon has been stopped
 * and continued, the timer can fire before the daemon has seen a hello that came in time. */
static void demand_hello(struct connection *connection, const struct fault *otherwise)
{
    struct client *client = connection->client;
    if (!client_session(client) && read_in(connection))
        client_work(client);
    if (client_state(client) == CLIENT_AWAITING_HELLO)
        client_expel(client, otherwise);
    serve(connection);
}

static void on_hello_timer(uv_timer_t *timer)
{
    struct connection *connection = timer->data;
    struct fault fault;
    fault_set(&fault, FAULT_PROTOCOL, "hello: it must come within %d s", LIMIT_HELLO_S);
    demand_hello(connection, &fault);
    connections_serve(connection->connections);
}

/* Connections that send nothing must not keep others out. So if the reserved connections are all taken, the
 * oldest of them that has not sent `hello` is closed. */
static void free_reserved_connection(struct connections *connections)
{
    struct fault fault;
    LIST_EACH (link, &connections->all) {
        struct connection *connection = CONTAINER(link, struct connection, link);
        if (!client_is_on_reserve(connection->client) || client_session(connection->client))
            continue;
        if (!server_is_full(connections->server, &fault))
            return;
        demand_hello(connection, &fault);
    }
}

void connection_refuse(int fd, const struct fault *fault)
{
    struct buffer out = {0};
    struct error_args error = error_event_of(fault, span_of("hello"), -1, (struct error_ids){0});
    pack_notification(&out, event_words[EVENT_error]);
    pack_record(&out, &error_table, &error);
    if (!out.failed)
        socket_send(fd, out.data, out.end, NULL, 0);
    buffer_finish(&out);
    close_socket(fd);
}

static bool admit(struct connection *connection, struct fault *fault)
{
    struct connections *connections = connection->connections;
    struct client_peer peer = {.request_service = request_service, .connection = connection};
    if (!endpoint_admit(connection->fd, connections->group, &peer.credentials, fault))
        return false;
    free_reserved_connection(connections);
    if (!(connection->client = server_admit(connections->server, &peer, fault)))
        return false;
    if (uv_poll_init(connections->loop, &connection->poll, connection->fd) == 0)
        return true;
    client_close(connection->client);
    return fault_no_memory(fault);
}

void connections_add(struct connections *connections, int fd)
{
    struct fault fault;
    struct connection *connection = malloc(sizeof *connection);
    if (connection) {
        *connection = (struct connection){.connections = connections, .fd = fd, .open_handles = 3};
        list_init(&connection->link);
        list_init(&connection->to_serve_link);
    } else {
        fault_no_memory(&fault);
    }
    if (!connection || !admit(connection, &fault)) {
        free(connection);
        connection_refuse(fd, &fault);
        server_log_refusal(connections->server, &fault);
        return;
    }
    list_append(&connections->all, &connection->link);
    connection->poll.data = connection->hello_timer.data = connection->retry_timer.data = connection;
    uv_timer_init(connections->loop, &connection->retry_timer);
    uv_timer_init(connections->loop, &connection->hello_timer);
    uv_timer_start(&connection->hello_timer, on_hello_timer, LIMIT_HELLO_S * 1000, 0);
    serve(connection);
}

struct connections *connections_open(uv_loop_t *loop, struct server *server, gid_t group)
{
    struct connections *connections = malloc(sizeof *connections);
    if (connections) {
        *connections = (struct connections){.loop = loop, .server = server, .group = group};
        list_init(&connections->all);
        list_init(&connections->to_serve);
    }
    return connections;
}

void connections_close(struct connections *connections)
{
    LIST_EACH (link, &connections->all) {
        struct connection *connection = CONTAINER(link, struct connection, link);
        write_out(connection);
        close_connection(connection);
    }
    free(connections);
}
