#include "client-lib/src/replica/replica.h"

#include "client-lib/src/api/call.h"
#include "client-lib/src/model/assets.h"
#include "client-lib/src/model/events.h"
#include "client-lib/src/model/loops.h"
#include "client-lib/src/model/outage.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/replica/batch.h"
#include "client-lib/src/replica/inbox.h"
#include "protocol/base/clock.h"
#include "protocol/wire/trace.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

/* A restart is usually over within the first second, so until then it is tried often. */
#define FIRST_RETRY_S 0.005
#define LAST_RETRY_S 0.25
#define PING_AFTER_S 0.25
#define HUNG_AFTER_S 0.75
#define SWEEP_EVERY_S 0.01
#define LOAD_AGAIN_S 0.05

enum { READ_BYTES = 64 * 1024, READS_AN_UPDATE = 16, SEND_BUFFER_BYTES = 1 << 20 };

bool link_init(struct link *link, const char *path)
{
    *link = (struct link){
        .socket = -1, .epoll = epoll_create1(EPOLL_CLOEXEC), .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    reader_init(&link->reader, LIMIT_MESSAGE_BYTES);
    if (link->epoll < 0 || link->bell < 0)
        return FAIL(SYSTEM, "cannot make a descriptor to wait on: %s", strerror(errno));
    fault_set(&link->problem, FAULT_STATE, "foleyd has not answered yet");
    link->request = FIRST_WAIT_REQUEST;
    return ((link->zone = msgpack_zone_new(ZONE_BYTES)) || fault_no_memory(api_fault())) &&
           socket_find(&link->places, path, api_fault());
}

static void close_fds(struct link *link)
{
    while (link->fd_count)
        close(link->fds[--link->fd_count]);
}

/* A child of fork may hold the socket too, so closing alone would not end the connection. */
static void close_socket(struct link *link)
{
    if (link->socket >= 0) {
        epoll_ctl(link->epoll, EPOLL_CTL_DEL, link->socket, NULL);
        shutdown(link->socket, SHUT_RDWR);
        close(link->socket);
    }
    link->socket = -1;
    link->watches_output = false;
    link->state = LINK_DOWN;
    close_fds(link);
    buffer_finish(&link->outbox);
    reader_finish(&link->reader);
    reader_init(&link->reader, LIMIT_MESSAGE_BYTES);
}

void link_finish(struct link *link)
{
    close_socket(link);
    if (link->zone)
        msgpack_zone_free(link->zone);
    if (link->epoll >= 0)
        close(link->epoll);
    if (link->bell >= 0)
        close(link->bell);
}

void link_ring(const struct link *link)
{
    eventfd_write(link->bell, 1);
}

static void note_outage(foley *audio, double since_s, bool died)
{
    struct link *link = &audio->link;
    if (link->in_outage)
        return;
    link->in_outage = true;
    link->lost_s = monotonic_s();
    outage_begin(audio, clock_now(audio) - (audio->clock.manual ? 0 : link->lost_s - since_s), died);
}

/* The problem has been set, unless the daemon simply went. */
static void lose(foley *audio, bool died)
{
    struct link *link = &audio->link;
    bool was_up = link->state == LINK_UP;
    double now_s = monotonic_s();
    if (!link->problem.code)
        fault_set(&link->problem, FAULT_SYSTEM, "foleyd has gone away");
    close_socket(link);
    note_outage(audio, !was_up ? now_s : died ? link->alive_s : link->heard_s, died && !link->is_closing);
    link->is_closing = false;
    /* A daemon that drops each connection soon after it is made is not asked again at once. */
    bool was_brief = now_s - link->connected_s < 2 * LAST_RETRY_S && link->brief_connections++ > 2;
    link->brief_connections *= now_s - link->connected_s < 2 * LAST_RETRY_S;
    double wait_s = MIN(MAX((now_s - link->lost_s - 1) / 4, FIRST_RETRY_S), LAST_RETRY_S);
    link->retry_s = now_s + (was_brief && was_up ? LAST_RETRY_S : was_up ? 0 : wait_s);
    link->answered = true;
    link->answer = link->problem;
    if (was_up)
        events_post(&audio->events, (struct queued_event){.type = FOLEY_EVENT_DISCONNECTED},
                    link->problem.message);
}

static void write_out(foley *audio)
{
    struct link *link = &audio->link;
    struct buffer *outbox = &link->outbox;
    if (outbox->failed) {
        /* What was dirty has been lost, and a new connection makes it all dirty again. */
        fault_no_memory(&link->problem);
        lose(audio, false);
        return;
    }
    if (!buffer_size(outbox))
        return;
    if (audio->tracing && !link->watches_output)
        trace_messages(audio->name, "->", outbox->data + outbox->start, buffer_size(outbox));
    ssize_t sent = socket_send(link->socket, outbox->data + outbox->start, buffer_size(outbox), link->fds,
                               (size_t)link->fd_count);
    /* When the daemon has gone, the next read finds its last words and then the end. */
    if (sent > 0) {
        close_fds(link);
        buffer_consume(outbox, (size_t)sent);
        if (link->watches_output)
            link->pinged_s = 0;
    }
    if (link->watches_output != (buffer_size(outbox) > 0)) {
        link->watches_output = !link->watches_output;
        struct epoll_event event = {.events = EPOLLIN | (link->watches_output ? EPOLLOUT : 0)};
        epoll_ctl(link->epoll, EPOLL_CTL_MOD, link->socket, &event);
    }
}

bool link_request(foley *audio, uint32_t id, enum method method, const struct table *table, const void *args)
{
    struct buffer *outbox = &audio->link.outbox;
    if (buffer_size(outbox))
        return false;
    pack_request(outbox, id, method_words[method]);
    table ? pack_record(outbox, table, args) : pack_map(outbox, 0);
    write_out(audio);
    return true;
}

static void connect_now(foley *audio, double now_s)
{
    struct link *link = &audio->link;
    link->socket = socket_connect_any(&link->places, &link->problem);
    if (link->socket < 0 ||
        epoll_ctl(link->epoll, EPOLL_CTL_ADD, link->socket, &(struct epoll_event){.events = EPOLLIN}) != 0) {
        lose(audio, false);
        return;
    }
    setsockopt(link->socket, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    link->state = LINK_GREETING;
    link->connected_s = link->heard_s = link->alive_s = now_s;
    link->pinged_s = 0;
    struct hello_args hello = {BIT(HELLO_FIELD_COUNT) - 1, "", PROTOCOL_LEVEL, true, true};
    memcpy(hello.name, audio->name, sizeof hello.name);
    link_request(audio, REQUEST_HELLO, METHOD_hello, &hello_table, &hello);
}

static bool handle_messages(foley *audio)
{
    struct link *link = &audio->link;
    struct rpc rpc;
    enum read_result result;
    while ((result = reader_next(&link->reader, link->zone, &rpc, &link->problem)) == READ_MESSAGE) {
        if (audio->tracing)
            trace_messages(audio->name, "<-", link->reader.bytes.data + link->reader.bytes.start, rpc.size);
        bool useful = inbox_handle(audio, &rpc);
        reader_done(&link->reader, link->zone, &rpc);
        if (!useful)
            return false;
    }
    return result == READ_MORE;
}

static void read_in(foley *audio, double now_s)
{
    struct link *link = &audio->link;
    struct buffer *bytes = &link->reader.bytes;
    for (int reads = 0; reads < READS_AN_UPDATE; reads++) {
        if (!buffer_reserve(bytes, READ_BYTES) && !fault_no_memory(&link->problem)) {
            lose(audio, false);
            return;
        }
        ssize_t size = recv(link->socket, bytes->data + bytes->end, READ_BYTES, MSG_DONTWAIT);
        if (size < 0 && (errno == EAGAIN || errno == EINTR))
            break;
        bytes->end += size > 0 ? (size_t)size : 0;
        if (size <= 0 || !handle_messages(audio)) {
            lose(audio, size <= 0);
            return;
        }
        link->heard_s = now_s;
        link->pinged_s = 0;
        if (size < READ_BYTES && !link->is_closing)
            break;
    }
    link->alive_s = now_s;
}

/* An idle client lets the daemon sleep, and a manual clock may take as long as it likes. */
static bool needs_pings(const foley *audio)
{
    return audio->link.state == LINK_UP && audio->voice_count && !audio->clock.manual;
}

static void watch_for_hang(foley *audio, double now_s)
{
    struct link *link = &audio->link;
    bool unanswered = link->state == LINK_GREETING
                          ? now_s - link->connected_s > HUNG_AFTER_S
                          : link->pinged_s > 0 && now_s - link->pinged_s > HUNG_AFTER_S;
    if (unanswered)
        fault_set(&link->problem, FAULT_TIMEOUT, "foleyd does not answer");
    if (unanswered && link->state == LINK_UP) {
        lose(audio, false);
    } else if (unanswered) {
        note_outage(audio, link->connected_s, false); /* the greeting stands until it wakes or dies */
    } else if (needs_pings(audio) && link->pinged_s == 0 && now_s - link->heard_s >= PING_AFTER_S) {
        link->pinged_s = now_s;
        link_request(audio, REQUEST_PING, METHOD_clock, NULL, NULL);
    }
}

void link_receive(foley *audio)
{
    struct link *link = &audio->link;
    double now_s = monotonic_s();
    assets_pass_time(audio, now_s);
    if (link->state != LINK_DOWN)
        read_in(audio, now_s);
    if (link->state != LINK_DOWN)
        watch_for_hang(audio, now_s);
    if (link->state == LINK_DOWN && monotonic_s() >= link->retry_s)
        connect_now(audio, now_s);
    if (link->in_outage && (now_s - link->swept_s >= SWEEP_EVERY_S || audio->clock.manual)) {
        link->swept_s = now_s;
        outage_pass_time(audio);
    }
}

void link_send(foley *audio, bool whole)
{
    struct link *link = &audio->link;
    if (link->state != LINK_DOWN)
        write_out(audio);
    /* In mid-frame, the game may be about to use the room itself. */
    bool is_between_frames = whole || audio->changed_s == 0;
    audio->owes |= (link->state == LINK_UP && is_between_frames && loops_resume(audio)) || whole;
    while (link->state == LINK_UP && !buffer_size(&link->outbox)) {
        bool more = flush(audio, audio->owes);
        write_out(audio);
        if (!more)
            break;
    }
    if (whole)
        audio->changed_s = 0;
}

double link_deadline_s(const foley *audio)
{
    const struct link *link = &audio->link;
    double deadline_s =
        link->in_outage && audio->voice_count ? link->swept_s + SWEEP_EVERY_S : (double)INFINITY;
    if (link->state == LINK_DOWN)
        return MIN(deadline_s, link->retry_s);
    if (link->state == LINK_GREETING)
        return link->in_outage ? deadline_s : link->connected_s + HUNG_AFTER_S;
    if (audio->load_problem.code)
        return monotonic_s() + LOAD_AGAIN_S;
    if (link->pinged_s > 0)
        return link->pinged_s + HUNG_AFTER_S;
    return needs_pings(audio) ? link->heard_s + PING_AFTER_S : monotonic_s() + loops_timeout_s(audio);
}
