#include "client-lib/src/replica/link/connection.h"

#include "client-lib/src/replica/link/shared_memory.h"
#include "protocol/wire/socket.h"
#include "protocol/wire/trace.h"

#include <errno.h>
#include <linux/sockios.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 64 * 1024, SEND_BUFFER_BYTES = 1 << 20, EVENTS_AT_ONCE = 32 };

struct connection {
    struct shared_memory memory;
    uint32_t bytes_sent, bytes_received, bytes_taken; /* on the socket, modulo 2^32 */
    int sleepers;
    const char *trace_name; /* NULL unless messages are traced */
    struct buffer outbox;
    bool is_blocked; /* the last write left some of the outbox behind */
    int fd_count;
    int fds[CONNECTION_MAX_FDS];
    int socket, epoll;
    struct reader reader;
    msgpack_zone *zone;
    struct socket_places places;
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
    shared_memory_abandon(&connection->memory);
}

static bool take_socket(struct connection *connection, int socket)
{
    connection->socket = socket;
    struct epoll_event event = {.events = EPOLLIN};
    if (connection->socket < 0 ||
        epoll_ctl(connection->epoll, EPOLL_CTL_ADD, connection->socket, &event) != 0)
        return false;
    setsockopt(connection->socket, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    int fd = shared_memory_open(&connection->memory);
    if (fd >= 0)
        connection_add_fd(connection, fd);
    return true;
}

bool connection_open(struct connection *connection, struct fault *fault)
{
    return take_socket(connection, socket_connect_any(&connection->places, fault));
}

struct connection *connection_make_pair(const struct connection *like, const char *name, int *other_end)
{
    int ends[2];
    struct connection *connection =
        connection_make(like->places.addresses[0].sun_path, like->epoll, name, &(struct fault){0});
    if (connection && socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) == 0) {
        connection->places = like->places;
        *other_end = ends[1];
        if (take_socket(connection, ends[0]))
            return connection;
        close(ends[1]);
    }
    connection_free(connection);
    return NULL;
}

static void pack_wake(struct connection *connection)
{
    pack_notification(&connection->outbox, method_words[METHOD_wake]);
    pack_map(&connection->outbox, 0);
}

void connection_settle_memory(struct connection *connection, bool is_mapped)
{
    if (is_mapped && shared_memory_seal(&connection->memory))
        pack_wake(connection);
    else
        shared_memory_close(&connection->memory);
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
    connection->bytes_sent = connection->bytes_received = connection->bytes_taken = 0;
    shared_memory_close(&connection->memory);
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

struct shared_table *connection_next_table(struct connection *connection)
{
    return shared_memory_next_table(&connection->memory);
}

uint32_t connection_number_table(struct connection *connection, const struct shared_table *table)
{
    if (connection->trace_name)
        trace_motions(connection->trace_name, "->", table->rows, MIN(table->count, SHARED_TABLE_ROWS));
    return shared_memory_number_table(&connection->memory);
}

void connection_share_batch(struct connection *connection)
{
    struct buffer *outbox = &connection->outbox;
    if (!outbox->end || outbox->failed || connection->fd_count ||
        !shared_memory_put_batch(&connection->memory, outbox->data, outbox->end, connection->bytes_sent))
        return;
    if (connection->trace_name)
        trace_messages(connection->trace_name, "->", outbox->data, outbox->end);
    buffer_rewind(outbox, 0);
    if (shared_memory_must_wake(&connection->memory))
        pack_wake(connection);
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
        connection->bytes_sent += (uint32_t)sent;
    }
    set_blocked(connection, buffer_size(outbox) > 0);
    return sent > 0 && was_blocked ? WRITE_RESUMED : WRITE_NO_NEWS;
}

static void take_event(const struct connection *connection, const struct receiver *receiver,
                       const struct shared_event *copy)
{
    union frequent_event args;
    enum event event = shared_event_read(copy, &args);
    if (event == EVENT_COUNT)
        return;
    if (connection->trace_name)
        trace_event(connection->trace_name, "<-", event, frequent_event_table(event), &args);
    receiver->take_event(receiver->user, event, &args);
}

/* Takes the events in the shared memory that come before the socket's next message. One ringful is all that
 * can. */
static bool take_events(struct connection *connection, const struct receiver *receiver, struct fault *fault)
{
    struct shared_event copies[EVENTS_AT_ONCE];
    int count = EVENTS_AT_ONCE;
    for (int taken = 0; count == EVENTS_AT_ONCE && taken < SHARED_EVENTS; taken += count) {
        count =
            shared_memory_take_events(&connection->memory, connection->bytes_taken, copies, EVENTS_AT_ONCE);
        for (int i = 0; i < count; i++)
            if (copies[i].kind != SHARED_CLOCK)
                receiver->expect_voice(receiver->user, copies[i].ended.voice, copies[i].kind == SHARED_ENDED);
        for (int i = 0; i < count; i++)
            take_event(connection, receiver, &copies[i]);
    }
    return count >= 0 || fault_set(fault, FAULT_PROTOCOL, "the memory that is shared with foleyd is damaged");
}

static bool take_messages(struct connection *connection, const struct receiver *receiver, struct fault *fault)
{
    struct reader *reader = &connection->reader;
    struct rpc rpc;
    enum read_result result;
    while ((result = reader_next(reader, connection->zone, &rpc, fault)) == READ_MESSAGE) {
        bool is_taken = take_events(connection, receiver, fault);
        if (connection->trace_name)
            trace_messages(connection->trace_name, "<-", reader->bytes.data + reader->bytes.start, rpc.size);
        is_taken = is_taken && receiver->take_message(receiver->user, &rpc);
        connection->bytes_taken += (uint32_t)rpc.size;
        reader_done(reader, connection->zone, &rpc);
        if (!is_taken)
            return false;
    }
    return result == READ_MORE;
}

static enum receive_result read_socket(struct connection *connection, const struct receiver *receiver,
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
    connection->bytes_received += (uint32_t)size;
    if (!take_messages(connection, receiver, fault))
        return RECEIVE_FAILED;
    return size < READ_BYTES ? RECEIVED_ALL : RECEIVED_SOME;
}

enum receive_result connection_receive(struct connection *connection, const struct receiver *receiver,
                                       struct fault *fault)
{
    struct shared_memory *memory = &connection->memory;
    bool must_read = !shared_memory_rules_out_news(memory, connection->bytes_received);
    bool has_died = must_read && shared_memory_shows_death(memory);
    uint32_t events_before = memory->events_read;
    enum receive_result result = must_read ? read_socket(connection, receiver, fault) : RECEIVED_NOTHING;
    /* This comes after the read, which may have used up the `wake` that answered the last request for one. */
    if (connection->sleepers)
        shared_memory_set_waiting(memory, true);
    if (result == RECEIVE_FAILED || !take_events(connection, receiver, fault))
        return RECEIVE_FAILED;
    /* The socket stays open until the kernel has freed the daemon's memory, which may take several frames. */
    if (has_died && result != RECEIVED_SOME)
        return RECEIVED_END;
    bool has_heard = shared_memory_shows_progress(memory) || memory->events_read != events_before;
    return result == RECEIVED_NOTHING && has_heard ? RECEIVED_ALL : result;
}

void connection_count_sleepers(struct connection *connection, int change)
{
    connection->sleepers += change;
    shared_memory_set_waiting(&connection->memory, connection->sleepers);
}

bool connection_has_events(const struct connection *connection)
{
    return shared_memory_has_event(&connection->memory, connection->bytes_taken);
}
