#include "tests/support/embedded.h"

#include "daemon/config/option_parser.h"
#include "daemon/transport/connection.h"
#include "daemon/transport/endpoint.h"
#include "protocol/wire/reader.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { ASKERS = 2, RESTART_REQUEST = 2 };

struct daemon {
    struct server *server;           /* This is NULL while it is down, or has yet to open. */
    struct connections *connections; /* This is NULL for a server with no socket. */
    uv_loop_t loop;
    struct task *tasks[1024];
    int task_count;
};

static struct {
    struct options options;
    struct endpoint endpoint;
    struct daemon daemons[2];
    int in_charge; /* This is the index of the daemon that accepts connections. The other is its successor. */

    enum restart_hitch hitch;
    int link; /* This is the end of a successor that has been started and has yet to open, or else 0. */
    bool successor_hangs;
    struct restart_tally tally;
    struct client *askers[ASKERS];
} embedded;

static struct daemon *in_charge(void)
{
    return &embedded.daemons[embedded.in_charge];
}

static struct daemon *successor(void)
{
    return &embedded.daemons[!embedded.in_charge];
}

static void start_task(void *owner, struct task *task)
{
    struct daemon *daemon = owner;
    daemon->tasks[daemon->task_count++] = task;
}

/* The test decides when the daemon runs, so requests to be run are ignored. */
static void ignore(void *owner)
{
    (void)owner;
}

static void adopt(void *owner, int fd)
{
    connections_add(((struct daemon *)owner)->connections, fd);
}

static bool check_program(void *owner, bool with_state, struct fault *fault)
{
    (void)with_state;
    if (!((struct daemon *)owner)->connections)
        return fault_set(fault, FAULT_STATE, "this daemon is a part of another program");
    return embedded.hitch != HITCH_BAD_CONFIGURATION ||
           fault_set(fault, FAULT_INVALID, "a bad configuration");
}

static bool start_program(void *owner, int link_fd, struct fault *fault)
{
    (void)owner;
    if (embedded.hitch == HITCH_MISSING)
        return fault_set(fault, FAULT_SYSTEM, "a missing program");
    embedded.link = fcntl(link_fd, F_DUPFD_CLOEXEC, 1);
    embedded.tally.started++;
    return true;
}

static void kill_program(void *owner, struct fault *why)
{
    (void)why;
    if (owner == in_charge())
        embedded_kill_successor();
}

static void open_server(struct daemon *daemon)
{
    struct fault fault;
    struct server_host host = {
        .tasks = {.start = start_task, .owner = daemon},
        .program = {.check = check_program, .start = start_program, .kill = kill_program, .owner = daemon},
        .notify = ignore,
        .owner = daemon,
        .threadless = true,
        .has_predecessor = embedded.link,
        .predecessor_fd = embedded.link,
        .adopt = adopt};
    embedded.link = 0;
    if (!(daemon->server = server_open(&embedded.options, &host, &fault)))
        abort();
}

void embedded_open_server(int voices)
{
    options_init(&embedded.options);
    embedded.options.output = OUTPUT_NULL;
    embedded.options.manual_clock = true;
    embedded.options.voices = voices;
    embedded.options.resampler = RESAMPLER_LINEAR;
    embedded.options.state[0] = '\0';
    embedded.options.client_memory_bytes = 64 << 20;
    open_server(in_charge());
}

struct client *embedded_open_client(void)
{
    struct fault fault;
    struct client_peer peer = {.credentials = {.pid = 1, .is_operator = true}, .request_service = ignore};
    struct client *client = server_admit(in_charge()->server, &peer, &fault);
    if (!client)
        abort();
    return client;
}

static void work(struct daemon *daemon)
{
    server_finish_loads(daemon->server);
    while (daemon->task_count) {
        struct task *task = daemon->tasks[--daemon->task_count];
        task->run(task);
        task->done(task);
    }
    engine_run_pending(server_engine(daemon->server));
    server_collect(daemon->server);
}

void embedded_work(void)
{
    work(in_charge());
}

static void close_server(struct daemon *daemon)
{
    server_stop(daemon->server);
    while (server_has_clients(daemon->server) || daemon->task_count)
        work(daemon);
    if (server_memory_bytes(daemon->server))
        abort();
    server_close(daemon->server);
    daemon->server = NULL;
}

void embedded_close_server(void)
{
    close_server(in_charge());
}

struct server *embedded_server(void)
{
    return in_charge()->server;
}

const struct options *embedded_options(void)
{
    return &embedded.options;
}

static void open_connections(struct daemon *daemon)
{
    if (uv_loop_init(&daemon->loop) != 0 ||
        !(daemon->connections = connections_open(&daemon->loop, daemon->server, embedded.options.group)))
        abort();
}

static void end_daemon(struct daemon *daemon)
{
    connections_close(daemon->connections);
    daemon->connections = NULL;
    uv_run(&daemon->loop, UV_RUN_NOWAIT);
    uv_loop_close(&daemon->loop);
    close_server(daemon);
}

void embedded_start(int voices)
{
    struct fault fault;
    embedded_open_server(voices);
    if (!endpoint_open(&embedded.endpoint, &embedded.options, -1, &fault))
        abort();
    open_connections(in_charge());
}

static void take_turn(struct daemon *daemon)
{
    uv_run(&daemon->loop, UV_RUN_NOWAIT);
    work(daemon);
    connections_serve(daemon->connections);
}

/* Returns whether the asker has had its answer, which it adds to the tally. */
static bool read_answer(struct client *asker)
{
    struct buffer *sent = outbox_bytes(client_outbox(asker));
    struct reader reader;
    struct rpc rpc;
    msgpack_zone *zone = msgpack_zone_new(ZONE_BYTES);
    bool is_answered = false;
    reader_init(&reader, REPLY_BYTES);
    if (buffer_size(sent))
        buffer_append(&reader.bytes, sent->data + sent->start, buffer_size(sent));
    for (; reader_next(&reader, zone, &rpc, &(struct fault){0}) == READ_MESSAGE;
         reader_done(&reader, zone, &rpc)) {
        struct error_args error;
        if (rpc.kind != RPC_REPLY || rpc.id != RESTART_REQUEST)
            continue;
        is_answered = true;
        rpc.error ? embedded.tally.refused++ : embedded.tally.granted++;
        if (rpc.error && unpack_record(&error_table, rpc.error, &error, &(struct fault){0}))
            snprintf(embedded.tally.why, sizeof embedded.tally.why, "%.*s", (int)error.message.size,
                     error.message.data);
    }
    reader_finish(&reader);
    msgpack_zone_free(zone);
    return is_answered;
}

static void dismiss_askers(bool answered_or_not)
{
    for (struct client **asker = embedded.askers; asker < embedded.askers + ASKERS; asker++)
        if (*asker && (read_answer(*asker) || answered_or_not)) {
            client_close(*asker);
            *asker = NULL;
        }
}

/* The daemon in charge ends, and leaves the socket to its successor if it has one. */
static void end_daemon_in_charge(void)
{
    struct daemon *old = in_charge();
    dismiss_askers(true);
    embedded.in_charge = !embedded.in_charge;
    embedded.successor_hangs = false;
    end_daemon(old);
    if (embedded.link) {
        open_server(in_charge());
        open_connections(in_charge());
    }
    if (!in_charge()->server)
        endpoint_close(&embedded.endpoint);
}

static void run_successor(void)
{
    if (embedded.successor_hangs)
        return;
    if (embedded.link && poll(&(struct pollfd){embedded.link, POLLIN, 0}, 1, 0) > 0) {
        open_server(successor());
        open_connections(successor());
    } else if (successor()->server) {
        take_turn(successor());
    }
}

void embedded_pump(void)
{
    struct daemon *daemon = in_charge();
    if (!daemon->server)
        return;
    for (int fd; !handover_is_standing_by(server_handover(daemon->server)) &&
                 (fd = accept4(embedded.endpoint.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;)
        connections_add(daemon->connections, fd);
    take_turn(daemon);
    dismiss_askers(false);
    if (server_has_handed_over(daemon->server)) {
        server_announce_closing(daemon->server, true);
        end_daemon_in_charge();
    } else {
        run_successor();
    }
}

void embedded_stop(void)
{
    end_daemon_in_charge();
}

bool embedded_ask_for_restart(enum restart_hitch hitch)
{
    struct client **asker = embedded.askers[0] ? &embedded.askers[1] : &embedded.askers[0];
    if (*asker || handover_is_standing_by(server_handover(embedded_server())))
        return false;
    if (!embedded_is_restarting()) {
        embedded.hitch = hitch;
        embedded.tally = (struct restart_tally){0};
    }
    *asker = embedded_open_client();
    struct buffer *input = client_input(*asker);
    pack_request(input, 1, method_words[METHOD_hello]);
    pack_map(input, 0);
    pack_request(input, RESTART_REQUEST, method_words[METHOD_restart]);
    pack_map(input, 0);
    client_received(*asker, buffer_size(input), NULL, 0);
    client_work(*asker);
    embedded.tally.asked++;
    return true;
}

bool embedded_is_restarting(void)
{
    return embedded.askers[0] || embedded.askers[1];
}

struct restart_tally embedded_restart_tally(void)
{
    return embedded.tally;
}

bool embedded_has_successor(void)
{
    return embedded.link || successor()->server;
}

bool embedded_has_retired(void)
{
    return handover_has_retired(server_handover(embedded_server()));
}

void embedded_kill_successor(void)
{
    if (embedded.link)
        close(embedded.link);
    else if (successor()->server)
        end_daemon(successor());
    embedded.link = 0;
    embedded.successor_hangs = false;
}

void embedded_hang_successor(void)
{
    embedded.successor_hangs = true;
}
