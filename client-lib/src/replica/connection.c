#include "client-lib/src/replica/connection.h"

#include "protocol/wire/socket.h"
#include "protocol/wire/trace.h"

#include <errno.h>
#include <linux/sockios.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 64 * 1024, SEND_BUFFER_BYTES = 1 << 20 };

struct connection {
    struct socket_places places;
    int socket, epoll;
    const char *trace_name; /* NULL unless messages are traced */
    struct reader reader;
    msgpack_zone *zone;
    struct buffer outbox;
    bool is_blocked; /* the last write left some of the outbox behind */
    int fds[CONNECTION_MAX_FDS];
    int fd_count;
};

struct connection *connection_make(const char *path, int epoll, const char *name, struct fault *fault)
{
    struct connection *connection = malloc(sizeof *connection);
    if (!connection) {
        fault_no_memory(fault);
        return NULL;
    }
    *connection = (struct connection){.socket = -1,
                                      .epoll = epoll,
                                      .trace_name = trace_wanted() ? name : NULL,
                                      .zone = msgpack_zone_new(ZONE_BYTES)};
    reader_init(&connection->reader, LIMIT_MESSAGE_BYTES);
    if ((connection->zone || fault_no_memory(fault)) && socket_find(&connection->places, path, fault))
        return connection;
    connection_free(connection);
    return NULL;
}

void connection_free(struct connection *connection)
{
    if (!connection)
        return;
    connection_close(connection);
    if (connection->zone)
        msgpack_zone_free(connection->zone);
    free(connection);
}

void connection_abandon(const struct connection *connection)
{
    if (connection->socket >= 0)
        close(connection->socket);
}

bool connection_open(struct connection *connection, struct fault *fault)
{
    connection->socket = socket_connect_any(&connection->places, fault);
    struct epoll_event event = {.events = EPOLLIN};
    if (connection->socket < 0 ||
        epoll_ctl(connection->epoll, EPOLL_CTL_ADD, connection->socket, &event) != 0)
        return false;
    setsockopt(connection->socket, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    return true;
}

static void close_fds(struct connection *connection)
{
    while (connection->fd_count)
        close(connection->fds[--connection->fd_count]);
}

void connection_close(struct connection *connection)
{
    if (connection->socket >= 0) {
        epoll_ctl(connection->epoll, EPOLL_CTL_DEL, connection->socket, NULL);
        /* A child of fork may hold the socket too, so closing alone would not end the connection. */
        shutdown(connection->socket, SHUT_RDWR);
        close(connection->socket);
    }
    connection->socket = -1;
    connection->is_blocked = false;
    close_fds(connection);
    buffer_finish(&connection->outbox);
    reader_finish(&connection->reader);
    reader_init(&connection->reader, LIMIT_MESSAGE_BYTES);
}

struct buffer *connection_outbox(struct connection *connection)
{
    return &connection->outbox;
}

void connection_add_fd(struct connection *connection, int fd)
{
    connection->fds[connection->fd_count++] = fd;
}

int connection_fd_count(const struct connection *connection)
{
    return connection->fd_count;
}

int connection_unread_bytes(const struct connection *connection)
{
    int bytes = 0;
    ioctl(connection->socket, SIOCOUTQ, &bytes);
    return bytes;
}

static void set_blocked(struct connection *connection, bool is_blocked)
{
    if (is_blocked == connection->is_blocked)
        return;
    connection->is_blocked = is_blocked;
    struct epoll_event event = {.events = EPOLLIN | (is_blocked ? EPOLLOUT : 0)};
    epoll_ctl(connection->epoll, EPOLL_CTL_MOD, connection->socket, &event);
}

enum write_result connection_write(struct connection *connection)
{
    struct buffer *outbox = &connection->outbox;
    if (outbox->failed)
        return WRITE_NO_MEMORY;
    if (!buffer_size(outbox))
        return WRITE_NO_NEWS;
    bool was_blocked = connection->is_blocked;
    if (connection->trace_name && !was_blocked)
        trace_messages(connection->trace_name, "->", outbox->data + outbox->start, buffer_size(outbox));
    /* An error is left for the next read, which finds the daemon's last messages before it finds the end. */
    ssize_t sent = socket_send(connection->socket, outbox->data + outbox->start, buffer_size(outbox),
                               connection->fds, (size_t)connection->fd_count);
    if (sent > 0) {
        close_fds(connection);
        buffer_consume(outbox, (size_t)sent);
    }
    set_blocked(connection, buffer_size(outbox) > 0);
    return sent > 0 && was_blocked ? WRITE_RESUMED : WRITE_NO_NEWS;
}

static bool take_messages(struct connection *connection, bool (*take)(void *user, const struct rpc *rpc),
                          void *user, struct fault *fault)
{
    struct reader *reader = &connection->reader;
    struct rpc rpc;
    enum read_result result;
    while ((result = reader_next(reader, connection->zone, &rpc, fault)) == READ_MESSAGE) {
        if (connection->trace_name)
            trace_messages(connection->trace_name, "<-", reader->bytes.data + reader->bytes.start, rpc.size);
        bool is_taken = take(user, &rpc);
        reader_done(reader, connection->zone, &rpc);
        if (!is_taken)
            return false;
    }
    return result == READ_MORE;
}

enum receive_result connection_receive(struct connection *connection,
                                       bool (*take)(void *user, const struct rpc *rpc), void *user,
                                       struct fault *fault)
{
    struct buffer *bytes = &connection->reader.bytes;
    if (!buffer_reserve(bytes, READ_BYTES)) {
        fault_no_memory(fault);
        return RECEIVE_FAILED;
    }
    ssize_t size = recv(connection->socket, bytes->data + bytes->end, READ_BYTES, MSG_DONTWAIT);
    if (size <= 0)
        return size < 0 && (errno == EAGAIN || errno == EINTR) ? RECEIVED_NOTHING : RECEIVED_END;
    bytes->end += (size_t)size;
    if (!take_messages(connection, take, user, fault))
        return RECEIVE_FAILED;
    return size < READ_BYTES ? RECEIVED_ALL : RECEIVED_SOME;
}
