#include "tests/support/embedded.h"

#include "daemon/config/option_parser.h"
#include "daemon/transport/connection.h"
#include "daemon/transport/endpoint.h"

#include <stdlib.h>

static struct {
    struct options options;
    struct server *server;
    struct endpoint endpoint;
    struct connections *connections;
    uv_loop_t loop;
    struct task *tasks[1024];
    int task_count;
} embedded;

static void start_task(void *owner, struct task *task)
{
    (void)owner;
    embedded.tasks[embedded.task_count++] = task;
}

/* The test decides when the daemon runs, so requests to be run are ignored. */
static void ignore(void *owner)
{
    (void)owner;
}

static bool refuse_restart(void *owner, bool with_state, struct fault *fault)
{
    (void)owner, (void)with_state;
    return fault_set(fault, FAULT_STATE, "this daemon is a part of another program");
}

void embedded_open_server(int voices)
{
    struct fault fault;
    options_init(&embedded.options);
    embedded.options.output = OUTPUT_NULL;
    embedded.options.manual_clock = true;
    embedded.options.voices = voices;
    embedded.options.resampler = RESAMPLER_LINEAR;
    embedded.options.state[0] = '\0';
    embedded.options.client_memory_bytes = 64 << 20;
    struct server_host host = {
        .tasks.start = start_task, .program.check = refuse_restart, .notify = ignore, .threadless = true};
    if (!(embedded.server = server_open(&embedded.options, &host, &fault)))
        abort();
}

struct client *embedded_open_client(void)
{
    struct fault fault;
    struct client_peer peer = {.credentials = {.pid = 1, .is_operator = true}, .request_service = ignore};
    struct client *client = server_admit(embedded.server, &peer, &fault);
    if (!client)
        abort();
    return client;
}

void embedded_work(void)
{
    server_finish_loads(embedded.server);
    while (embedded.task_count) {
        struct task *task = embedded.tasks[--embedded.task_count];
        task->run(task);
        task->done(task);
    }
    engine_run_pending(server_engine(embedded.server));
    server_collect(embedded.server);
}

void embedded_close_server(void)
{
    server_stop(embedded.server);
    while (server_has_clients(embedded.server) || embedded.task_count)
        embedded_work();
    if (server_memory_bytes(embedded.server))
        abort();
    server_close(embedded.server);
    embedded.server = NULL;
}

struct server *embedded_server(void)
{
    return embedded.server;
}

const struct options *embedded_options(void)
{
    return &embedded.options;
}

void embedded_start(int voices)
{
    struct fault fault;
    embedded_open_server(voices);
    if (uv_loop_init(&embedded.loop) != 0 ||
        !endpoint_open(&embedded.endpoint, &embedded.options, -1, &fault) ||
        !(embedded.connections = connections_open(&embedded.loop, embedded.server, embedded.options.group)))
        abort();
}

void embedded_pump(void)
{
    if (!embedded.server)
        return;
    for (int fd; (fd = accept4(embedded.endpoint.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;)
        connections_add(embedded.connections, fd);
    uv_run(&embedded.loop, UV_RUN_NOWAIT);
    embedded_work();
    connections_serve(embedded.connections);
}

void embedded_stop(void)
{
    endpoint_close(&embedded.endpoint);
    connections_close(embedded.connections);
    uv_run(&embedded.loop, UV_RUN_NOWAIT);
    uv_loop_close(&embedded.loop);
    embedded_close_server();
}
