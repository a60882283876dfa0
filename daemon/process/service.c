#include "daemon/process/service.h"

#include "daemon/process/systemd.h"
#include "daemon/process/task_pool.h"
#include "daemon/transport/connection.h"
#include "daemon/transport/endpoint.h"
#include "protocol/base/clock.h"
#include "protocol/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* So that a flood of new connections cannot keep the loop from the clients that it has. */
enum { ACCEPTS_A_TURN = 16 };

/* With --exit-when-idle, the daemon looks for clients this many times in that period. */
enum { IDLE_CHECKS = 4 };

struct service {
    uv_loop_t loop;
    struct endpoint endpoint;
    struct task_pool *pool;
    struct server *server;
    struct connections *connections; /* NULL once they have been closed. */
    uv_poll_t listener, decoders, lookout;
    uv_async_t wakeup; /* Other threads send this when they have something for the loop thread. */
    uv_signal_t signals[2];
    uv_timer_t watchdog, idle_timer;
    double idle_exit_s; /* From the options. */
    double needed_s;    /* When the daemon was last seen to have a client, or to be held for one. */
    uint64_t last_heartbeat;
    int spare_fd; /* When descriptors have run out, this is closed for a moment to accept and refuse a client.
                   */
    bool must_exit;
};

static void wake_loop(void *owner)
{
    uv_async_send(&((struct service *)owner)->wakeup);
}

static void collect(struct service *service)
{
    task_pool_collect(service->pool);
    server_collect(service->server);
    if (service->connections)
        connections_serve(service->connections);
}

static void on_wakeup(uv_async_t *wakeup)
{
    collect(wakeup->loop->data);
}

static void on_decoders(uv_poll_t *decoders, int status, int events)
{
    (void)status, (void)events;
    collect(decoders->loop->data);
}

static void on_lookout(uv_poll_t *handle, int status, int events)
{
    struct service *service = handle->loop->data;
    struct lookout *lookout = server_lookout(service->server);
    (void)status, (void)events;
    lookout_look(lookout);
    connections_serve(service->connections);
    lookout_plan(lookout);
}

static int accept_client(const struct service *service)
{
    return accept4(service->endpoint.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

static void refuse_with_spare(struct service *service)
{
    struct fault fault;
    fault_set(&fault, FAULT_QUOTA, "the daemon has run out of descriptors");
    close(service->spare_fd);
    int fd = accept_client(service);
    if (fd >= 0) {
        connection_refuse(fd, &fault);
        server_log_refusal(service->server, &fault);
    }
    service->spare_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
}

static void on_connection(uv_poll_t *listener, int status, int events)
{
    struct service *service = listener->loop->data;
    (void)status, (void)events;
    service->needed_s = monotonic_s();
    for (int i = 0; i < ACCEPTS_A_TURN; i++) {
        int fd = accept_client(service);
        if (fd >= 0)
            connections_add(service->connections, fd);
        else if (errno == EMFILE || errno == ENFILE)
            refuse_with_spare(service);
        else
            return;
    }
}

static void on_signal(uv_signal_t *signal, int number)
{
    (void)number;
    ((struct service *)signal->loop->data)->must_exit = true;
}

/* systemd's watchdog is fed only while the audio thread is mixing or has nothing to do. So systemd restarts
 * the daemon if either thread hangs. */
static void on_watchdog(uv_timer_t *timer)
{
    struct service *service = timer->loop->data;
    const struct gauges *gauges = engine_gauges(server_engine(service->server));
    if (gauges->asleep || gauges->heartbeat != service->last_heartbeat)
        systemd_notify("WATCHDOG=1");
    service->last_heartbeat = gauges->heartbeat;
}

static void on_idle_timer(uv_timer_t *timer)
{
    struct service *service = timer->loop->data;
    double now_s = monotonic_s();
    if (server_has_clients(service->server) || !endpoint_claim_hold(&service->endpoint)) {
        service->needed_s = now_s;
    } else if (now_s - service->needed_s < service->idle_exit_s) {
        endpoint_release_hold(&service->endpoint);
    } else {
        log_line("exiting, because no client is left");
        uv_stop(timer->loop);
        service->must_exit = true;
    }
}

static void start_listening(struct service *service)
{
    uv_poll_init(&service->loop, &service->listener, service->endpoint.fd);
    uv_poll_start(&service->listener, UV_READABLE, on_connection);
    uv_poll_init(&service->loop, &service->decoders, server_decoders_fd(service->server));
    uv_poll_start(&service->decoders, UV_READABLE, on_decoders);
    uv_poll_init(&service->loop, &service->lookout, lookout_fd(server_lookout(service->server)));
    uv_poll_start(&service->lookout, UV_READABLE, on_lookout);
    uint64_t interval_ms = systemd_watchdog_interval_ms();
    uv_timer_init(&service->loop, &service->watchdog);
    if (interval_ms)
        uv_timer_start(&service->watchdog, on_watchdog, interval_ms, interval_ms);
    uint64_t check_ms = (uint64_t)(service->idle_exit_s * 1000 / IDLE_CHECKS) + 1;
    service->needed_s = monotonic_s();
    uv_timer_init(&service->loop, &service->idle_timer);
    if (service->idle_exit_s > 0)
        uv_timer_start(&service->idle_timer, on_idle_timer, check_ms, check_ms);
    service->spare_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
}

static enum service_end serve(struct service *service)
{
    struct engine *engine = server_engine(service->server);
    const struct gauges *gauges = engine_gauges(engine);
    const char *path = service->endpoint.address.sun_path;
    char shown[4 * sizeof service->endpoint.address.sun_path];
    text_copy(shown, sizeof shown, path, strnlen(path, sizeof service->endpoint.address.sun_path));
    start_listening(service);
    log_line("version %s, listening on %s", FOLEY_RELEASE, shown);
    systemd_notify("READY=1");
    /* systemd's watchdog keeps counting through a restart, and restarts may come faster than the timer fires.
     */
    systemd_notify("WATCHDOG=1");
    while (!service->must_exit && !server_wants_restart(service->server) && !gauges->failed)
        uv_run(&service->loop, UV_RUN_ONCE);
    if (gauges->failed) {
        log_line("%s", engine_failure(engine)->message);
        return SERVICE_FAILED;
    }
    systemd_notify(service->must_exit ? "STOPPING=1" : "RELOADING=1");
    return service->must_exit ? SERVICE_DONE : SERVICE_RESTART;
}

/* The clients are not told that their voices have ended. To them this is an outage like any other, and they
 * restore their voices in the next daemon. */
static void shut_down(struct service *service, enum service_end end)
{
    struct server *server = service->server;
    uv_poll_stop(&service->listener);
    uv_poll_stop(&service->decoders);
    uv_poll_stop(&service->lookout);
    uv_timer_stop(&service->idle_timer);
    server_announce_closing(server, end == SERVICE_RESTART);
    connections_serve(service->connections);
    server_stop(server);
    server_collect(server);
    connections_serve(service->connections);
    connections_close(service->connections);
    service->connections = NULL;
    while (server_has_clients(server) || !task_pool_is_idle(service->pool)) {
        server_collect(server);
        uv_run(&service->loop, task_pool_is_idle(service->pool) ? UV_RUN_NOWAIT : UV_RUN_ONCE);
    }
    uv_run(&service->loop, UV_RUN_NOWAIT);
    server_close(server);
    close(service->spare_fd);
}

static bool check_program(const void *program, bool with_state, struct fault *fault)
{
    return program_check(program, with_state, fault);
}

static bool open_parts(struct service *service, const struct options *options, const struct program *program,
                       struct fault *fault)
{
    if (!endpoint_open(&service->endpoint, options, systemd_socket(), fault) ||
        !(service->pool = task_pool_open(wake_loop, service, fault)))
        return false;
    struct server_host host = {.tasks = task_pool_runner(service->pool),
                               .checker = {.check = check_program, .owner = program},
                               .decoder_program = RUNNING_EXECUTABLE,
                               .notify = wake_loop,
                               .owner = service};
    if (!(service->server = server_open(options, &host, fault)))
        return false;
    if ((service->connections = connections_open(&service->loop, service->server, options->group)))
        return true;
    server_stop(service->server);
    server_close(service->server);
    return fault_no_memory(fault);
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    uv_close(handle, NULL);
}

enum service_end service_run(const struct options *options, const struct program *program)
{
    struct service service = {.loop.data = &service, .idle_exit_s = options->idle_exit_s};
    struct fault fault;
    enum service_end end = SERVICE_FAILED;
    int error = uv_loop_init(&service.loop);
    if (error || (error = uv_async_init(&service.loop, &service.wakeup, on_wakeup))) {
        log_line("cannot start the event loop: %s", uv_strerror(error));
        return end;
    }
    for (int i = 0; i < 2; i++) {
        uv_signal_init(&service.loop, &service.signals[i]);
        uv_signal_start(&service.signals[i], on_signal, i ? SIGINT : SIGTERM);
    }
    if (open_parts(&service, options, program, &fault)) {
        end = serve(&service);
        /* The next program would never learn of a signal that was caught now, so it is left to end the
         * process. */
        for (int i = 0; i < 2 && end == SERVICE_RESTART; i++)
            uv_signal_stop(&service.signals[i]);
        shut_down(&service, end);
    } else {
        log_line("%s", fault.message);
    }
    task_pool_close(service.pool);
    endpoint_close(&service.endpoint);
    uv_walk(&service.loop, close_handle, NULL);
    uv_run(&service.loop, UV_RUN_NOWAIT);
    uv_loop_close(&service.loop);
    return end;
}
