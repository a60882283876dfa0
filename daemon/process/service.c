#include "daemon/process/service.h"

#include "daemon/process/systemd.h"
#include "daemon/process/task_pool.h"
#include "daemon/transport/connection.h"
#include "daemon/transport/endpoint.h"
#include "protocol/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { ACCEPTS_A_TURN = 16 };

struct service {
    uv_loop_t loop;
    struct endpoint endpoint;
    struct hub *hub;
    struct chore_pool *pool;
    uv_poll_t listener;
    uv_async_t news;
    uv_signal_t signals[2];
    uv_timer_t watchdog;
    uint64_t pulse;
    int spare_fd; /* given up for a moment, to turn a client away when descriptors have run out */
    int chores;
    bool stopping;
};

static void start_chore(void *owner, struct chore *chore)
{
    struct service *service = owner;
    service->chores++;
    chore_pool_start(service->pool, chore);
}

static void notify(void *owner)
{
    uv_async_send(&((struct service *)owner)->news);
}

static void on_news(uv_async_t *news)
{
    struct service *service = news->loop->data;
    for (struct chore *chore; (chore = chore_pool_take(service->pool));) {
        service->chores--;
        chore->done(chore);
    }
    hub_collect(service->hub);
    connection_serve_stirred(service->hub);
}

static int accept_client(const struct service *service)
{
    return accept4(service->endpoint.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

static void turn_away(struct service *service)
{
    struct fault fault;
    fault_set(&fault, FAULT_QUOTA, "the daemon has run out of descriptors");
    close(service->spare_fd);
    int fd = accept_client(service);
    if (fd >= 0)
        connection_refuse(service->hub, fd, &fault);
    service->spare_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
}

static void on_connection(uv_poll_t *listener, int status, int events)
{
    struct service *service = listener->loop->data;
    (void)status, (void)events;
    for (int i = 0; i < ACCEPTS_A_TURN; i++) {
        int fd = accept_client(service);
        if (fd >= 0)
            connection_open(&service->loop, service->hub, fd);
        else if (errno == EMFILE || errno == ENFILE)
            turn_away(service);
        else
            return;
    }
}

static void on_signal(uv_signal_t *signal, int number)
{
    (void)number;
    ((struct service *)signal->loop->data)->stopping = true;
}

/* Fed only while the audio thread is mixing, or has nothing to do. */
static void on_watchdog(uv_timer_t *timer)
{
    struct service *service = timer->loop->data;
    const struct gauges *gauges = engine_gauges(service->hub->engine);
    if (gauges->asleep || gauges->heartbeat != service->pulse)
        systemd_notify("WATCHDOG=1");
    service->pulse = gauges->heartbeat;
}

static void watch(struct service *service)
{
    uv_poll_init(&service->loop, &service->listener, service->endpoint.fd);
    uv_poll_start(&service->listener, UV_READABLE, on_connection);
    uint64_t interval_ms = systemd_watchdog_interval_ms();
    uv_timer_init(&service->loop, &service->watchdog);
    if (interval_ms)
        uv_timer_start(&service->watchdog, on_watchdog, interval_ms, interval_ms);
    service->spare_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
}

static enum service_end serve(struct service *service)
{
    struct hub *hub = service->hub;
    const struct gauges *gauges = engine_gauges(hub->engine);
    const char *path = service->endpoint.address.sun_path;
    char shown[4 * sizeof service->endpoint.address.sun_path];
    text_copy(shown, sizeof shown, path, strnlen(path, sizeof service->endpoint.address.sun_path));
    watch(service);
    log_line("version %s, listening on %s", FOLEY_RELEASE, shown);
    systemd_notify("READY=1");
    /* systemd's count runs on through a restart, and restarts may follow each other faster than the timer. */
    systemd_notify("WATCHDOG=1");
    while (!service->stopping && !hub->wants_restart && !gauges->failed)
        uv_run(&service->loop, UV_RUN_ONCE);
    if (gauges->failed) {
        log_line("%s", engine_failure(hub->engine)->message);
        return SERVICE_FAILED;
    }
    systemd_notify(service->stopping ? "STOPPING=1" : "RELOADING=1");
    return service->stopping ? SERVICE_DONE : SERVICE_RESTART;
}

/* The clients hear of no voice's end: to them this is an outage like any other. */
static void wind_down(struct service *service, enum service_end end)
{
    struct hub *hub = service->hub;
    uv_poll_stop(&service->listener);
    hub_announce_end(hub, end == SERVICE_RESTART);
    connection_serve_stirred(hub);
    hub_stop(hub);
    hub_collect(hub);
    connection_serve_stirred(hub);
    connection_close_all(hub);
    while (!list_is_empty(&hub->clients) || service->chores) {
        hub_collect(hub);
        uv_run(&service->loop, service->chores ? UV_RUN_ONCE : UV_RUN_NOWAIT);
    }
    uv_run(&service->loop, UV_RUN_NOWAIT);
    hub_close(hub);
    close(service->spare_fd);
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    uv_close(handle, NULL);
}

enum service_end service_run(const struct options *options)
{
    struct service service = {.loop.data = &service};
    struct host host = {&service, start_chore, notify, false};
    struct fault fault;
    enum service_end end = SERVICE_FAILED;
    int error = uv_loop_init(&service.loop);
    if (error || (error = uv_async_init(&service.loop, &service.news, on_news))) {
        log_line("cannot start the event loop: %s", uv_strerror(error));
        return end;
    }
    for (int i = 0; i < 2; i++) {
        uv_signal_init(&service.loop, &service.signals[i]);
        uv_signal_start(&service.signals[i], on_signal, i ? SIGINT : SIGTERM);
    }
    if (endpoint_open(&service.endpoint, options, &fault) &&
        (service.pool = chore_pool_open(notify, &service, &fault)) &&
        (service.hub = hub_open(options, &host, &fault))) {
        end = serve(&service);
        wind_down(&service, end);
    } else {
        log_line("%s", fault.message);
    }
    chore_pool_close(service.pool);
    endpoint_close(&service.endpoint);
    uv_walk(&service.loop, close_handle, NULL);
    uv_run(&service.loop, UV_RUN_NOWAIT);
    uv_loop_close(&service.loop);
    return end;
}
