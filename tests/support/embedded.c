#include "tests/support/embedded.h"

#include <stdlib.h>

struct embedded embedded;

static void start_chore(void *owner, struct chore *chore)
{
    (void)owner;
    embedded.chores[embedded.chore_count++] = chore;
}

static void notify(void *owner)
{
    (void)owner;
}

void embedded_open_hub(int voices)
{
    struct fault fault;
    options_init(&embedded.options);
    embedded.options.output = OUTPUT_NULL;
    embedded.options.manual_clock = true;
    embedded.options.voices = voices;
    embedded.options.resampler = RESAMPLER_LINEAR;
    embedded.options.state[0] = '\0';
    embedded.options.client_memory_bytes = 64 << 20;
    if (!(embedded.hub =
              hub_open(&embedded.options, &(struct host){NULL, start_chore, notify, true}, &fault)))
        abort();
}

void embedded_work(void)
{
    while (embedded.chore_count) {
        struct chore *chore = embedded.chores[--embedded.chore_count];
        chore->run(chore);
        chore->done(chore);
    }
    engine_run_pending(embedded.hub->engine);
    hub_collect(embedded.hub);
}

void embedded_close_hub(void)
{
    hub_stop(embedded.hub);
    while (!list_is_empty(&embedded.hub->clients) || embedded.chore_count)
        embedded_work();
    if (embedded.hub->memory_bytes || embedded.hub->client_count)
        abort();
    hub_close(embedded.hub);
    embedded.hub = NULL;
}

void embedded_start(int voices)
{
    struct fault fault;
    embedded_open_hub(voices);
    if (uv_loop_init(&embedded.loop) != 0 || !endpoint_open(&embedded.endpoint, &embedded.options, &fault))
        abort();
}

void embedded_pump(void)
{
    if (!embedded.hub)
        return;
    for (int fd; (fd = accept4(embedded.endpoint.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;)
        connection_open(&embedded.loop, embedded.hub, fd);
    uv_run(&embedded.loop, UV_RUN_NOWAIT);
    embedded_work();
    connection_serve_stirred(embedded.hub);
}

void embedded_stop(void)
{
    endpoint_close(&embedded.endpoint);
    connection_close_all(embedded.hub);
    uv_run(&embedded.loop, UV_RUN_NOWAIT);
    uv_loop_close(&embedded.loop);
    embedded_close_hub();
}
