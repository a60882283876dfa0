#include "daemon/control/server.h"

#include "daemon/control/desk.h"
#include "daemon/control/hello.h"
#include "daemon/control/jobs.h"
#include "daemon/control/link.h"
#include "daemon/control/status_log.h"
#include "daemon/control/volumes.h"
#include "daemon/media/file_stream.h"
#include "protocol/wire/reader.h"
#include "protocol/wire/trace.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* With HRTF on, a fade that is shorter than either of these can be heard as a click. */
#define MIN_FADE_S 0.02
enum { MIN_FADE_BLOCKS = 4 };

struct server {
    const struct options *options;
    struct server_host host;
    atomic_bool is_spare;
    struct output_status last_output;
    uint64_t stream_changes; /* The stream has had so many changes of device and of volume. */
    bool stopped;
    struct offer offer; /* This is empty unless the server took over from another. */

    /* The audio side. */
    struct decoder_pool *decoders;
    struct list file_streams;
    struct engine *engine;
    struct output *output;
    atomic_bool output_changed;

    /* The clients, and what they share. */
    struct list clients, lingering;
    int unfreed_clients; /* This includes those whose connection has closed. */
    uint64_t last_client_id, refused_messages;
    struct accounts accounts;
    struct client_host client_host;
    struct session_services services;
    struct log_limit client_log, file_log;

    /* The parts that handle the methods which concern more than one client. */
    struct settings *settings;
    struct state_writer *state_writer;
    struct mix_clock *clock;
    struct volumes *volumes;
    struct devices *devices;
    struct desk desk;
    struct meters *meters;
    struct watchers *watchers;
    struct status *status;
    struct jobs *jobs;
    struct restart *restart;
    struct handover *handover;
    struct status_log *status_log;
};

static bool handle_request(void *owner, struct client *client, struct request *request)
{
    struct server *server = owner;
    if (!handover_allows(server->handover, client, request))
        return false;
    switch (request->method) {
    case METHOD_hello:
        return hello_handle(&server->services, server->settings, server->clock, client, request);
    case METHOD_wake:
        return client_wake(client, request);
    case METHOD_clock:
        return mix_clock_reply(server->clock, request);
    case METHOD_status:
        output_probe(server->output);
        return jobs_query(server->jobs, client, request);
    case METHOD_voices:
        return jobs_query(server->jobs, client, request);
    case METHOD_advance:
        return jobs_advance(server->jobs, client, request);
    case METHOD_monitor:
        return watchers_monitor(server->watchers, client, request);
    case METHOD_record:
        return watchers_record(server->watchers, client, request);
    case METHOD_volume:
        return volumes_set(server->volumes, client, request);
    case METHOD_step_volume:
        return volumes_step(server->volumes, client, request);
    case METHOD_forget_volume:
        return volumes_forget(server->volumes, client, request);
    case METHOD_volumes:
        return volumes_list(server->volumes, request);
    case METHOD_trim:
        return desk_trim(&server->desk, client, request);
    case METHOD_trims:
        return desk_list_trims(&server->desk, request);
    case METHOD_stop_voice:
        return desk_stop_voice(&server->desk, request);
    case METHOD_disconnect:
        return desk_disconnect(&server->desk, client, request);
    case METHOD_readmit:
        return desk_readmit(&server->desk, client, request);
    case METHOD_measure:
        return meters_measure(server->meters, request);
    case METHOD_meter:
        return meters_subscribe(server->meters, client, request);
    case METHOD_output:
        return devices_select(server->devices, client, request);
    case METHOD_devices:
        return devices_list(server->devices, client, request);
    case METHOD_watch_devices:
        return devices_watch(server->devices, client, request);
    case METHOD_follow:
        return handover_follow(server->handover, client, request);
    case METHOD_restart:
        return restart_request(server->restart, client, request);
    default:
        return session_handle(client_session(client), request);
    }
}

static struct clock_args read_clock(void *owner)
{
    return mix_clock_read(((struct server *)owner)->clock);
}

static void client_closed(void *owner, struct client *client)
{
    struct server *server = owner;
    watchers_forget(server->watchers, client);
    devices_forget(server->devices, client);
}

static void client_freed(void *owner)
{
    ((struct server *)owner)->unfreed_clients--;
}

/* The output calls this and the next from its own threads. */
static void wake_engine(void *owner)
{
    engine_wake(((struct server *)owner)->engine);
}

static void output_changed(void *owner)
{
    struct server *server = owner;
    server->output_changed = true;
    server->host.notify(server->host.owner);
}

/* The manual clock waits for each refill, so it is woken when one has finished. */
static void serve_decoders(struct server *server)
{
    decoder_pool_work(server->decoders);
    if (file_streams_refill(&server->file_streams) && server->options->manual_clock)
        engine_wake(server->engine);
}

/* This is for a host with no event loop. */
static void await_decoders(void *owner)
{
    struct server *server = owner;
    if (!file_streams_refill(&server->file_streams))
        decoder_pool_wait(server->decoders);
    serve_decoders(server);
}

static void await_batches(void *owner)
{
    lookout_await_batches(((struct server *)owner)->client_host.lookout);
}

static struct engine_config engine_config_of(struct server *server)
{
    const struct options *options = server->options;
    int fade_blocks = (int)ceil(MIN_FADE_S * options->rate / options->block_frames);
    struct engine_config config = {.mixer = {.rate = options->rate,
                                             .channels = options->channels,
                                             .block_frames = options->block_frames,
                                             .voices = options->voices,
                                             .resampler = options->resampler,
                                             .tiers = options->tiers,
                                             .fade_blocks = MAX(fade_blocks, MIN_FADE_BLOCKS),
                                             .manual_clock = options->manual_clock,
                                             .whole_blocks = options->output == OUTPUT_DEVICE},
                                   .threadless = server->host.threadless,
                                   .slow_to_open = options->output == OUTPUT_DEVICE,
                                   .suspend_after_s = options->output == OUTPUT_FILE ? 0 : options->rest_s,
                                   .is_spare = &server->is_spare,
                                   .hrtf = settings_hrtf(server->settings),
                                   .volume = settings_gain(server->settings, NULL),
                                   .overlap = server->offer.overlap,
                                   .await_decoders = await_decoders,
                                   .await_batches = await_batches,
                                   .await_owner = server,
                                   .notify = server->host.notify,
                                   .owner = server->host.owner};
    for (int i = 0; i < options->duck_count; i++) {
        const struct client_duck *rule = &options->ducks[i];
        config.client_ducks[i] =
            (struct duck){.gain = rule->gain, .attack_s = rule->attack_s, .release_s = rule->release_s};
    }
    return config;
}

static bool open_audio(struct server *server, struct fault *fault)
{
    const struct options *options = server->options;
    struct output_config output = {.kind = options->output,
                                   .backend = options->backend,
                                   .path = options->output_path,
                                   .device = settings_device(server->settings),
                                   .rate = options->rate,
                                   .channels = options->channels,
                                   .block_frames = options->block_frames,
                                   .queue_blocks = options->queue_blocks,
                                   .old_recording = server->host.old_recording,
                                   .old_daemon_has_device = server->host.old_daemon_has_device,
                                   .wake = wake_engine,
                                   .changed = output_changed,
                                   .owner = server};
    output_prepare_process(&output);
    struct engine_config engine = engine_config_of(server);
    if (!(server->engine = engine_open(&engine, fault)))
        return false;
    output.first_s = engine_first_output_s(server->engine);
    return (server->output = output_open(&output, fault));
}

/* Returns false if memory has run out, as the next function does. */
static bool open_client_services(struct server *server)
{
    const struct options *options = server->options;
    server->accounts = (struct accounts){.descriptors = descriptor_quota_open(NULL),
                                         .memory = memory_quota_open(NULL, options->total_memory_bytes),
                                         .memory_limit_bytes = options->client_memory_bytes};
    list_init(&server->accounts.all);
    struct lookout_config lookout = {.gauges = engine_gauges(server->engine),
                                     .manual_clock = options->manual_clock,
                                     .block_s = (double)options->block_frames / options->rate,
                                     .notify = server->host.notify,
                                     .owner = server->host.owner};
    server->client_host = (struct client_host){.clients = &server->clients,
                                               .accounts = &server->accounts,
                                               .lookout = lookout_open(&lookout),
                                               .zone = msgpack_zone_new(ZONE_BYTES),
                                               .log = &server->client_log,
                                               .refused_messages = &server->refused_messages,
                                               .tracing = trace_wanted(),
                                               .manual_clock = options->manual_clock,
                                               .owner = server,
                                               .handle = handle_request,
                                               .read_clock = read_clock,
                                               .closed = client_closed,
                                               .freed = client_freed};
    server->services = (struct session_services){.options = options,
                                                 .engine = server->engine,
                                                 .decoders = server->decoders,
                                                 .file_streams = &server->file_streams,
                                                 .tasks = &server->host.tasks,

                                                 .file_log = &server->file_log};
    return server->accounts.descriptors && server->client_host.zone && server->client_host.lookout &&
           server->accounts.memory;
}

/* A client keeps its id in the new daemon, because the two find each other's voices by it. */
static void adopt(void *owner, int fd, uint64_t id)
{
    struct server *server = owner;
    uint64_t last_id = server->last_client_id;
    server->last_client_id = id - 1;
    server->host.adopt(server->host.owner, fd);
    server->last_client_id = MAX(last_id, id);
}

static bool is_advancing(void *owner)
{
    return jobs_has_advance(((struct server *)owner)->jobs);
}

static bool open_handover(struct server *server)
{
    struct handover_config config = {.options = server->options,
                                     .settings = server->settings,
                                     .engine = server->engine,
                                     .clients = &server->clients,
                                     .predecessor_fd =
                                         server->host.has_predecessor ? server->host.predecessor_fd : -1,
                                     .adopt = adopt,
                                     .is_advancing = is_advancing,
                                     .owner = server};
    return (server->handover = handover_open(&config));
}

static bool open_handlers(struct server *server)
{
    const struct options *options = server->options;
    const struct task_runner *tasks = &server->host.tasks;
    struct settings *settings = server->settings;
    struct engine *engine = server->engine;
    struct list *clients = &server->clients;
    if (!(server->state_writer = state_writer_open(options->state, settings, tasks, &server->file_log)) ||
        !(server->clock = mix_clock_open(engine, options->manual_clock, clients)) ||
        !(server->volumes = volumes_open(options, settings, server->state_writer, engine, clients)) ||
        !(server->devices =
              devices_open(options, server->output, settings, server->state_writer, engine, tasks)) ||
        !(server->meters = meters_open(options, engine, server->clock, clients)) ||
        !(server->watchers = watchers_open(engine, server->clock, options->channels)))
        return false;
    server->desk = (struct desk){.settings = settings, .writer = server->state_writer, .clients = clients};
    server->services.observer = watchers_observer(server->watchers);
    struct status_sources sources = {.options = options,
                                     .settings = settings,
                                     .devices = server->devices,
                                     .clock = server->clock,
                                     .meters = server->meters,
                                     .clients = clients,
                                     .memory = server->accounts.memory,
                                     .decoders = server->decoders,
                                     .refused_messages = &server->refused_messages};
    if (!(server->status = status_open(&sources)))
        return false;
    struct jobs_config jobs = {.engine = engine,
                               .manual_clock = options->manual_clock,
                               .clients = clients,
                               .status = server->status,
                               .watchers = server->watchers,
                               .meters = server->meters,
                               .clock = server->clock};
    return (server->jobs = jobs_open(&jobs)) && open_handover(server) &&
           (server->restart = restart_open(tasks, server->host.program, server->handover)) &&
           (server->status_log = status_log_open(options->voices));
}

static bool open_parts(struct server *server, struct fault *fault)
{
    if (server->host.has_predecessor && !link_await_offer(server->host.predecessor_fd, &server->offer, fault))
        return false;
    if (!(server->settings = settings_open(server->options, server->offer.settings)))
        return fault_no_memory(fault);
    struct decoder_pool_config decoders = {
        .program = server->host.decoder_program, .notify = server->host.notify, .owner = server->host.owner};
    if (!(server->decoders = decoder_pool_open(&decoders, fault)) || !open_audio(server, fault))
        return false;
    if (!open_client_services(server) || !open_handlers(server))
        return fault_no_memory(fault);
    if (!engine_start(server->engine, server->output, fault))
        return false;
    /* Games may be waiting to have their sound back. */
    if (server->options->output == OUTPUT_DEVICE)
        decoder_pool_start_spare(server->decoders);
    return true;
}

struct server *server_open(const struct options *options, const struct server_host *host, struct fault *fault)
{
    struct server *server = calloc(1, sizeof *server);
    if (!server) {
        fault_no_memory(fault);
        return NULL;
    }
    server->options = options;
    server->host = *host;
    server->is_spare = host->is_spare;
    list_init(&server->clients);
    list_init(&server->lingering);
    list_init(&server->file_streams);
    if (open_parts(server, fault))
        return server;
    server_close(server);
    return NULL;
}

void server_close(struct server *server)
{
    output_close(server->output);
    engine_close(server->engine);
    decoder_pool_close(server->decoders);
    status_log_free(server->status_log);
    restart_free(server->restart);
    if (!server->handover && server->host.has_predecessor)
        close(server->host.predecessor_fd);
    handover_free(server->handover);
    offer_finish(&server->offer);
    jobs_free(server->jobs);
    status_free(server->status);
    meters_free(server->meters);
    watchers_free(server->watchers);
    devices_free(server->devices);
    volumes_free(server->volumes);
    mix_clock_free(server->clock);
    state_writer_free(server->state_writer);
    settings_close(server->settings);
    memory_quota_free(server->accounts.memory);
    descriptor_quota_free(server->accounts.descriptors);
    lookout_close(server->client_host.lookout);
    if (server->client_host.zone)
        msgpack_zone_free(server->client_host.zone);
    free(server);
}

struct client *server_admit(struct server *server, const struct client_peer *peer, struct fault *fault)
{
    struct client *client = client_open(&server->client_host, server->last_client_id + 1, peer, fault);
    if (client) {
        server->last_client_id++;
        server->unfreed_clients++;
    }
    return client;
}

bool server_is_full(const struct server *server, struct fault *fault)
{
    enum descriptor_use unused;
    return !descriptor_quota_admit(server->accounts.descriptors, true, &unused, fault);
}

void server_log_refusal(struct server *server, const struct fault *fault)
{
    log_limited(&server->client_log, "refused a connection: %s", fault->message);
}

static void collect_output_status(struct server *server)
{
    struct output_status status;
    devices_status(server->devices, &status);
    status_log_output(server->status_log, &status);
    engine_set_headphones(server->engine, status.headphones);
    mix_clock_set_output(server->clock, &status);
    devices_follow_output(server->devices, &status);
    server->stream_changes += status.stream_volume != server->last_output.stream_volume ||
                              strcmp(status.device, server->last_output.device) != 0;
    server->last_output = status;
    if (status.needs_fresh_process && !server->is_spare)
        restart_unrequested(server->restart, "to reach a new sound server");
}

/* A retired daemon on the manual clock renders ahead, so what it has to say of its voices has yet to happen.
 */
static void take_reports(struct server *server)
{
    bool is_ahead = server->options->manual_clock && handover_has_retired(server->handover);
    for (struct engine_report report; engine_take(server->engine, &report);) {
        if (report.message && report.message->job)
            jobs_returned(server->jobs);
        else if (report.message)
            command_batch_returned(report.message);
        else if (!is_ahead)
            voices_take_event(&report.event);
    }
}

void server_collect(struct server *server)
{
    if (server->stopped)
        engine_run_pending(server->engine);
    take_reports(server);
    if (!server->stopped)
        handover_work(server->handover);
    restart_collect(server->restart);
    if (handover_has_retired(server->handover) && !server->stopped)
        server->client_host.lingering = &server->lingering;
    if (server->is_spare)
        decoder_pool_keep_spare(server->decoders);
    serve_decoders(server);
    lookout_look(server->client_host.lookout);
    jobs_start_next(server->jobs);
    watchers_send_mix(server->watchers);
    devices_tell_watchers(server->devices);
    meters_collect(server->meters);
    status_log_gauges(server->status_log, engine_gauges(server->engine));
    mix_clock_check_drift(server->clock);
    if (atomic_exchange(&server->output_changed, false))
        collect_output_status(server);
}

void server_finish_serving(struct server *server)
{
    lookout_finish_look(server->client_host.lookout);
}

int server_decoders_fd(const struct server *server)
{
    return decoder_pool_fd(server->decoders);
}

void server_finish_loads(struct server *server)
{
    LIST_EACH (link, &server->clients)
        while (client_is_loading(client_of_link(link))) {
            session_flush(client_session(client_of_link(link)));
            await_decoders(server);
        }
    jobs_start_next(server->jobs);
}

struct engine *server_engine(const struct server *server)
{
    return server->engine;
}

struct output *server_output(const struct server *server)
{
    return server->output;
}

bool server_has_handed_over(const struct server *server)
{
    return restart_is_done(server->restart);
}

struct handover *server_handover(const struct server *server)
{
    return server->handover;
}

bool server_has_rung_out(const struct server *server)
{
    return crossover_has_rung_out(engine_crossover(server->engine));
}

bool server_needs_spare(const struct server *server)
{
    const struct output_status *output = &server->last_output;
    bool can_share =
        server->options->output == OUTPUT_NULL || (output->state == OUTPUT_PLAYING && output->is_on_server);
    return can_share && !engine_gauges(server->engine)->suspended && server_memory_bytes(server) > 0;
}

uint64_t server_settings_stamp(const struct server *server)
{
    return state_writer_count(server->state_writer) + server->stream_changes;
}

void server_end_vigil(struct server *server)
{
    server->is_spare = false;
}

struct client *server_find_client(const struct server *server, const char *name)
{
    LIST_EACH (link, &server->clients)
        if (strcmp(client_identity(client_of_link(link))->name, name) == 0)
            return client_of_link(link);
    return NULL;
}

int64_t server_memory_bytes(const struct server *server)
{
    return memory_quota_used(server->accounts.memory);
}

void server_announce_closing(struct server *server, bool restart)
{
    struct closing_args closing = {0};
    PUT(&closing, CLOSING, restart, restart);
    LIST_EACH (link, &server->clients) {
        struct client *client = client_of_link(link);
        if (client_identity(client)->level >= 2)
            outbox_optional_event(client_outbox(client), EVENT_closing, &closing_table, &closing);
    }
}

void server_stop(struct server *server)
{
    restart_disable(server->restart);
    engine_stop(server->engine);
    server->stopped = true;
    server->client_host.lingering = NULL;
    LIST_EACH (link, &server->lingering)
        client_dismiss(client_of_link(link));
}

bool server_has_clients(const struct server *server)
{
    return server->unfreed_clients > 0;
}
