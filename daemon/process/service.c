#include "daemon/process/service.h"

#include "daemon/process/spare.h"
#include "daemon/process/succession.h"
#include "daemon/process/systemd.h"
#include "daemon/process/task_pool.h"
#include "daemon/process/vigil.h"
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

/* A handover is looked at this often while it lasts. */
enum { HANDOVER_TICK_MS = 2 };

struct service {
    const struct options *options;
    struct succession succession;
    uv_loop_t loop;
    struct endpoint endpoint;
    struct task_pool *pool;
    struct server *server;
    struct spare *spare;             /* NULL unless this daemon is in charge and may have one. */
    struct connections *connections; /* NULL once they have been closed. */
    uv_poll_t listener, decoders;
    uv_async_t wakeup; /* Other threads send this when they have something for the loop thread. */
    uv_signal_t signals[2];
    uv_timer_t watchdog, idle_timer, handover_timer;
    double needed_s; /* When the daemon was last seen to have a client, or to be held for one. */
    uint64_t last_heartbeat;
    int spare_fd; /* When descriptors have run out, this is closed for a moment to accept and refuse a client.
                   */
    bool must_exit;
    int stop_signal; /* The last that has come, or 0. */
};

static void wake_loop(void *owner)
{
    uv_async_send(&((struct service *)owner)->wakeup);
}

/* In a handover, it is the new daemon that takes over if this one dies. */
static void tend_spare(struct service *service)
{
    struct server *server = service->server;
    bool is_leaving = handover_is_active(server_handover(server)) || server_has_handed_over(server);
    if (service->spare)
        spare_tend(service->spare, !is_leaving && server_needs_spare(server), server_settings_stamp(server));
}

static void on_handover_timer(uv_timer_t *timer);

static void collect(struct service *service)
{
    if (!service->server)
        return;
    task_pool_collect(service->pool);
    server_collect(service->server);
    if (service->connections)
        connections_serve(service->connections);
    server_finish_serving(service->server);
    tend_spare(service);
    if (!handover_is_active(server_handover(service->server)) && !server_has_handed_over(service->server))
        uv_timer_stop(&service->handover_timer);
    else if (!uv_is_active((uv_handle_t *)&service->handover_timer))
        uv_timer_start(&service->handover_timer, on_handover_timer, HANDOVER_TICK_MS, HANDOVER_TICK_MS);
}

/* Timers run before the loop waits, so what one did would be acted on only after that wait. */
static void on_handover_timer(uv_timer_t *timer)
{
    wake_loop(timer->loop->data);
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
    struct service *service = signal->loop->data;
    service->stop_signal = number;
    service->must_exit = true;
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
    } else if (now_s - service->needed_s < service->options->idle_exit_s) {
        endpoint_release_hold(&service->endpoint);
    } else {
        log_line("exiting, because no client is left");
        uv_stop(timer->loop);
        service->must_exit = true;
    }
}

static void start_handles(struct service *service)
{
    uv_poll_init(&service->loop, &service->listener, service->endpoint.fd);
    uv_poll_init(&service->loop, &service->decoders, server_decoders_fd(service->server));
    uv_poll_start(&service->decoders, UV_READABLE, on_decoders);
    uv_timer_init(&service->loop, &service->watchdog);
    uv_timer_init(&service->loop, &service->idle_timer);
    uv_timer_init(&service->loop, &service->handover_timer);
    service->spare_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    service->succession.server = service->server;
    succession_start(&service->succession, &service->loop);
}

static bool engine_works(const struct service *service, struct fault *fault)
{
    struct engine *engine = server_engine(service->server);
    if (!engine_gauges(engine)->failed)
        return true;
    *fault = *engine_failure(engine);
    return false;
}

/* A spare and the new daemon of a handover take no connections, and say nothing to systemd, until they are in
 * charge. */
static bool stand_by(struct service *service, struct fault *fault)
{
    wake_loop(service);
    if (!vigil_watch(wake_loop, service, fault))
        return false;
    while (!service->must_exit &&
           (vigil_goes_on() || handover_is_standing_by(server_handover(service->server)))) {
        if (!engine_works(service, fault) || !succession_stand_by(&service->succession, fault))
            return false;
        uv_run(&service->loop, UV_RUN_ONCE);
    }
    return true;
}

static void take_charge(struct service *service)
{
    const char *path = service->endpoint.address.sun_path;
    char shown[4 * sizeof service->endpoint.address.sun_path];
    text_copy(shown, sizeof shown, path, strnlen(path, sizeof service->endpoint.address.sun_path));
    bool is_first = !service->endpoint.is_shared;
    endpoint_take_charge(&service->endpoint, service->options->group);
    succession_take_charge(&service->succession);
    uv_poll_start(&service->listener, UV_READABLE, on_connection);
    uint64_t interval_ms = systemd_watchdog_interval_ms();
    if (interval_ms)
        uv_timer_start(&service->watchdog, on_watchdog, interval_ms, interval_ms);
    uint64_t check_ms = (uint64_t)(service->options->idle_exit_s * 1000 / IDLE_CHECKS) + 1;
    service->needed_s = monotonic_s();
    if (service->options->idle_exit_s > 0)
        uv_timer_start(&service->idle_timer, on_idle_timer, check_ms, check_ms);
    if (vigil_suits(service->options, service->succession.inheritance))
        service->spare = spare_open(&service->loop, service->succession.program, service->endpoint.fd);
    log_line("version %s, listening on %s", FOLEY_RELEASE, shown);
    if (is_first)
        systemd_notify("READY=1");
}

static bool serve(struct service *service, struct fault *fault)
{
    start_handles(service);
    bool may_serve = stand_by(service, fault);
    vigil_end();
    server_end_vigil(service->server);
    if (!may_serve || service->must_exit)
        return may_serve;
    take_charge(service);
    while (!service->must_exit && !server_has_handed_over(service->server)) {
        if (!engine_works(service, fault))
            return false;
        uv_run(&service->loop, UV_RUN_ONCE);
    }
    if (!server_has_handed_over(service->server))
        systemd_notify("STOPPING=1");
    return true;
}

static void close_connections(struct service *service)
{
    connections_serve(service->connections);
    connections_close(service->connections);
    service->connections = NULL;
}

/* After a handover, the socket is the new daemon's, and this one stays only while its effects ring on. */
static void ring_out(struct service *service)
{
    uv_timer_stop(&service->watchdog);
    service->endpoint.is_shared = true;
    endpoint_close(&service->endpoint);
    close_connections(service);
    while (!service->must_exit && !succession_is_over(&service->succession))
        uv_run(&service->loop, UV_RUN_ONCE);
}

/* The clients are not told that their voices have ended. Those that are not with a new daemon already take
 * this for an outage like any other, and restore their voices in the next daemon. */
static void shut_down(struct service *service)
{
    struct server *server = service->server;
    uv_poll_stop(&service->listener);
    uv_timer_stop(&service->idle_timer);
    spare_stop(service->spare);
    server_announce_closing(server, server_has_handed_over(server));
    connections_serve(service->connections);
    if (server_has_handed_over(server))
        ring_out(service);
    uv_poll_stop(&service->decoders);
    succession_stop(&service->succession);
    server_stop(server);
    server_collect(server);
    if (service->connections)
        close_connections(service);
    while (server_has_clients(server) || !task_pool_is_idle(service->pool)) {
        server_collect(server);
        uv_run(&service->loop, task_pool_is_idle(service->pool) ? UV_RUN_NOWAIT : UV_RUN_ONCE);
    }
    uv_run(&service->loop, UV_RUN_NOWAIT);
    server_close(server);
    service->server = NULL;
    close(service->spare_fd);
}

static void adopt_connection(void *owner, int fd)
{
    struct service *service = owner;
    if (service->connections)
        connections_add(service->connections, fd);
    else
        close(fd);
}

static bool open_endpoint(struct service *service, struct fault *fault)
{
    const int *fds = service->succession.inheritance->fds;
    return fds[INHERITED_LISTENER] < 0
               ? endpoint_open(&service->endpoint, service->options, systemd_socket(), fault)
               : endpoint_inherit(&service->endpoint, service->options, fds[INHERITED_LISTENER],
                                  fds[INHERITED_LOCK], fault);
}

static bool open_parts(struct service *service, struct fault *fault)
{
    const struct options *options = service->options;
    const struct inheritance *inheritance = service->succession.inheritance;
    if (!open_endpoint(service, fault) || !(service->pool = task_pool_open(wake_loop, service, fault)))
        return false;
    struct server_host host = {.tasks = task_pool_runner(service->pool),
                               .program = succession_hooks(&service->succession),
                               .decoder_program = RUNNING_EXECUTABLE,
                               .has_predecessor = inheritance->fds[INHERITED_LINK] >= 0,
                               .predecessor_fd = inheritance->fds[INHERITED_LINK],
                               .old_recording = inheritance->recording,
                               .old_daemon_has_device = inheritance->old_daemon_has_device,
                               .is_spare = vigil_goes_on(),
                               .adopt = adopt_connection,
                               .notify = wake_loop,
                               .owner = service};
    if (!(service->server = server_open(options, &host, fault)))
        return false;
    if ((service->connections = connections_open(&service->loop, service->server, options->group)))
        return true;
    server_stop(service->server);
    server_close(service->server);
    service->server = NULL;
    return fault_no_memory(fault);
}

/* The waiter must learn of every signal, whether it came before now or comes later. */
static void keep_signals_for(struct service *service, struct waiter *waiter)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    uv_run(&service->loop, UV_RUN_NOWAIT);
    waiter->stop_signal = service->stop_signal;
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    uv_close(handle, NULL);
}

bool service_run(const struct options *options, const struct program *program,
                 const struct inheritance *inheritance, struct waiter *waiter)
{
    struct service service = {
        .options = options,
        .loop.data = &service,
        .succession = {
            .program = program, .inheritance = inheritance, .waiter = waiter, .endpoint = &service.endpoint}};
    struct fault fault;
    int error = uv_loop_init(&service.loop);
    if (error || (error = uv_async_init(&service.loop, &service.wakeup, on_wakeup))) {
        log_line("cannot start the event loop: %s", uv_strerror(error));
        return false;
    }
    for (int i = 0; i < 2; i++) {
        uv_signal_init(&service.loop, &service.signals[i]);
        uv_signal_start(&service.signals[i], on_signal, i ? SIGINT : SIGTERM);
    }
    bool is_open = open_parts(&service, &fault), succeeded = is_open && serve(&service, &fault);
    if (!succeeded)
        succession_fail(&service.succession, &fault);
    if (is_open)
        shut_down(&service);
    task_pool_close(service.pool);
    endpoint_close(&service.endpoint);
    if (waiter->daemon)
        keep_signals_for(&service, waiter);
    uv_walk(&service.loop, close_handle, NULL);
    uv_run(&service.loop, UV_RUN_NOWAIT);
    uv_loop_close(&service.loop);
    spare_free(service.spare);
    succession_finish(&service.succession);
    return succeeded;
}
