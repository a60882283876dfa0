#include "tests/support/embedded.h"

#include <stdlib.h>

struct lab lab;

static void start_chore(void *owner, struct chore *chore)
{
    (void)owner;
    lab.chores[lab.chore_count++] = chore;
}

static void notify(void *owner)
{
    (void)owner;
}

void lab_open_hub(int voices)
{
    struct fault fault;
    options_init(&lab.options);
    lab.options.output = OUTPUT_NULL;
    lab.options.manual_clock = true;
    lab.options.voices = voices;
    lab.options.resampler = RESAMPLER_LINEAR;
    lab.options.state[0] = '\0';
    lab.options.client_memory_bytes = 64 << 20;
    if (!(lab.hub = hub_open(&lab.options, &(struct host){NULL, start_chore, notify, true}, &fault)))
        abort();
}

void lab_work(void)
{
    while (lab.chore_count) {
        struct chore *chore = lab.chores[--lab.chore_count];
        chore->run(chore);
        chore->done(chore);
    }
    engine_run_pending(lab.hub->engine);
    hub_collect(lab.hub);
}

void lab_close_hub(void)
{
    hub_stop(lab.hub);
    while (!list_is_empty(&lab.hub->clients) || lab.chore_count)
        lab_work();
    if (lab.hub->memory_bytes || lab.hub->client_count)
        abort();
    hub_close(lab.hub);
    lab.hub = NULL;
}

void lab_start(int voices)
{
    struct fault fault;
    lab_open_hub(voices);
    if (uv_loop_init(&lab.loop) != 0 || !endpoint_open(&lab.endpoint, &lab.options, &fault))
        abort();
}

void lab_pump(void)
{
    if (!lab.hub)
        return;
    for (int fd; (fd = accept4(lab.endpoint.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;)
        connection_open(&lab.loop, lab.hub, fd);
    uv_run(&lab.loop, UV_RUN_NOWAIT);
    lab_work();
    connection_serve_stirred(lab.hub);
}

void lab_stop(void)
{
    endpoint_close(&lab.endpoint);
    connection_close_all(lab.hub);
    uv_run(&lab.loop, UV_RUN_NOWAIT);
    uv_loop_close(&lab.loop);
    lab_close_hub();
}
