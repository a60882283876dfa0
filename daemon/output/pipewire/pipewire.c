#include "daemon/output/pipewire/pipewire.h"

#include "daemon/base/worker.h"
#include "daemon/output/backend/device_names.h"
#include "daemon/output/backend/device_status.h"
#include "daemon/output/backend/sound_server.h"
#include "daemon/output/pipewire/connection.h"
#include "daemon/output/pipewire/sink_list.h"
#include "daemon/output/pipewire/stream.h"
#include "protocol/base/clock.h"
#include "protocol/base/text.h"

#include <pipewire/pipewire.h>

/* New sounds wait this long for a stream that is starting. */
#define STARTING_S 0.5
/* The thread looks for what nothing announces at these intervals: while it is needed, while another back end
 * plays, and while nothing sounds. */
#define CHECK_S 0.1
#define STANDBY_CHECK_S 0.5
#define SUSPENDED_CHECK_S 4.0
/* This is longer than the timeout, so that the status already shows the hang when a listing fails. */
#define LISTING_S (DEVICE_TIMEOUT_S + 2 * CHECK_S)
/* A stream is replaced if it gets no link for this long, or no other for this long after it has lost one. */
#define LINKING_S 3.0
#define RELINKING_S 0.15
#define CLOSING_S 0.75
#define NO_SERVER "no sound device can be opened; is PipeWire running?"
#define NO_SINK "PipeWire has no sound device; is one plugged in, and is WirePlumber running?"
#define NO_LINK "PipeWire does not connect Foley to a sound device; is WirePlumber running?"

struct pipewire {
    struct output_config config;
    struct pull *pull;
    struct stream_figures figures;
    struct device_status *published;
    struct device_names *names;
    struct pw_loop *loop;
    struct spa_source *wakeup;
    pthread_t thread;
    _Atomic enum pipewire_verdict verdict;
    _Atomic double starting_until_s;
    atomic_bool suspended, close_requested, probe_requested;

    /* Only PipeWire's thread uses the rest. */
    struct pw_context *context;    /* This is NULL if libpipewire's modules or settings are missing. */
    struct connection *connection; /* This and the stream are NULL while there is none. */
    enum connection_state state;
    struct sink_list sinks;
    struct playback_stream *stream;
    uint64_t target; /* This is the serial number of the sink that the stream asked for, or 0. */
    struct output_status status;
    bool is_resting; /* This is `suspended`, as it was when the step began. */
    bool is_listing;
    bool has_seen_pulseaudio;
    double next_connection_s, next_stream_s, stream_opened_s;
    double due_s; /* The stream should have been playing since this time, and has not. */
};

static void wake_thread(struct pipewire *pipewire)
{
    pw_loop_signal_event(pipewire->loop, pipewire->wakeup);
}

static bool expects_answer(const struct pipewire *pipewire)
{
    return pipewire->connection && pipewire->state != CONNECTION_HUNG &&
           connection_awaits_answer(pipewire->connection);
}

static double check_interval_s(const struct pipewire *pipewire)
{
    if (expects_answer(pipewire))
        return CHECK_S;
    return pipewire->is_resting               ? SUSPENDED_CHECK_S
           : pipewire->verdict == PIPEWIRE_NO ? STANDBY_CHECK_S
                                              : CHECK_S;
}

static void close_stream(struct pipewire *pipewire)
{
    playback_stream_close(pipewire->stream);
    pipewire->stream = NULL;
    pull_stop(pipewire->pull);
}

static void disconnect(struct pipewire *pipewire)
{
    close_stream(pipewire);
    connection_close(pipewire->connection);
    pipewire->connection = NULL;
}

/* Keeps a connection, and brings `state` and `sinks` up to date. */
static void tend_connection(struct pipewire *pipewire)
{
    bool is_probed = atomic_exchange(&pipewire->probe_requested, false);
    if (pipewire->connection && is_probed && !connection_awaits_answer(pipewire->connection))
        connection_ping(pipewire->connection);
    if (!pipewire->connection && pipewire->context &&
        (is_probed || monotonic_s() >= pipewire->next_connection_s)) {
        pipewire->connection = connection_open(pipewire->context);
        pipewire->next_connection_s = monotonic_s() + CHECK_S;
    }
    pipewire->state = pipewire->connection ? connection_update(pipewire->connection) : CONNECTION_LOST;
    if (pipewire->connection && pipewire->state == CONNECTION_LOST)
        disconnect(pipewire);
    pipewire->sinks.count = pipewire->connection ? graph_sinks(connection_graph(pipewire->connection),
                                                               pipewire->sinks.sinks, MAX_SINKS)
                                                 : 0;
}

/* Some desktops run PipeWire only to share the screen, and leave the sound to PulseAudio. That PipeWire may
 * still have a sink, for a card that PulseAudio has not taken. */
static bool has_the_sound(struct pipewire *pipewire)
{
    if (pipewire->state != CONNECTION_READY || !pipewire->sinks.count)
        return false;
    if (graph_serves_pulseaudio(connection_graph(pipewire->connection)))
        return true;
    /* This is remembered, so that a restart of PulseAudio does not hand the sound to PipeWire. */
    if (!pipewire->has_seen_pulseaudio)
        pipewire->has_seen_pulseaudio = sound_server_is_listening();
    return !pipewire->has_seen_pulseaudio;
}

static void update_verdict(struct pipewire *pipewire)
{
    if (pipewire->verdict == PIPEWIRE_YES || pipewire->state == CONNECTION_STARTING)
        return;
    enum pipewire_verdict verdict = has_the_sound(pipewire) ? PIPEWIRE_YES : PIPEWIRE_NO;
    if (atomic_exchange(&pipewire->verdict, verdict) != verdict)
        worker_call_back(pipewire->config.changed, pipewire->config.owner);
}

static const struct sink *linked_sink(const struct pipewire *pipewire)
{
    return pipewire->stream
               ? graph_sink_of(connection_graph(pipewire->connection), playback_stream_node(pipewire->stream))
               : NULL;
}

/* WirePlumber can leave a stream unlinked for good, and yet link a new one. Version 0.4 does so after it has
 * restarted, and 0.5 now and then when it moves a stream to a sink with other channels. */
static bool is_stream_spent(const struct pipewire *pipewire)
{
    double played_s = pull_due_s(pipewire->pull);
    double give_up_s = played_s > 0 ? played_s + RELINKING_S : pipewire->stream_opened_s + LINKING_S;
    return playback_stream_has_failed(pipewire->stream) ||
           (monotonic_s() > give_up_s && !linked_sink(pipewire));
}

/* Keeps a stream while anything sounds. `chosen` is NULL if it should follow the default sink. */
static void tend_stream(struct pipewire *pipewire, const struct sink *chosen)
{
    bool is_wanted = !pipewire->is_resting && pipewire->verdict == PIPEWIRE_YES && pipewire->sinks.count > 0;
    uint64_t target = chosen ? chosen->serial : 0;
    double now_s = monotonic_s();
    pipewire->due_s = fmax(pipewire->due_s, pull_due_s(pipewire->pull));
    if (!is_wanted || target != pipewire->target) {
        close_stream(pipewire);
        pipewire->due_s = WORKER_NEVER;
        pipewire->next_stream_s = 0;
    } else if (pipewire->stream && is_stream_spent(pipewire)) {
        close_stream(pipewire);
    }
    pipewire->target = target;
    if (is_wanted && pipewire->due_s == WORKER_NEVER)
        pipewire->due_s = now_s;
    if (pipewire->stream || !is_wanted || pipewire->state != CONNECTION_READY ||
        now_s < pipewire->next_stream_s)
        return;
    pipewire->stream = playback_stream_open(connection_core(pipewire->connection), &pipewire->config, chosen,
                                            pipewire->pull, &pipewire->figures);
    pipewire->stream_opened_s = now_s;
    pipewire->next_stream_s = now_s + CHECK_S;
}

static bool is_playing(const struct pipewire *pipewire)
{
    return monotonic_s() < pull_due_s(pipewire->pull);
}

/* Returns whether there is a reason why nothing can be heard. */
static bool find_absence(const struct pipewire *pipewire, struct fault *reason)
{
    /* A stream takes a moment to start, or to move to another sink. */
    bool is_silent = monotonic_s() > pipewire->due_s + DEVICE_TIMEOUT_S;
    const struct sink *linked = linked_sink(pipewire);
    if (!pipewire->connection)
        fault_set(reason, FAULT_STATE, NO_SERVER);
    else if ((pipewire->state == CONNECTION_HUNG && !is_playing(pipewire)) || (is_silent && linked))
        device_status_describe_hang(reason, linked ? linked->description : "");
    else if (!pipewire->sinks.count)
        fault_set(reason, FAULT_STATE, NO_SINK);
    else if (is_silent)
        fault_set(reason, FAULT_STATE, NO_LINK);
    return *reason->message;
}

static void describe_sink(const struct pipewire *pipewire, const struct sink *sink,
                          struct output_status *status)
{
    char name[DEVICE_NAME_SIZE];
    sink_list_name(&pipewire->sinks, sink, name);
    text_copy(status->device, sizeof status->device, name, strlen(name));
    status->headphones = sink->headphones;
    status->device_channels = sink->channels;
}

/* Changes `status`, which starts as the last one. What is in flux, such as a stream between two sinks, is
 * left as it was. */
static void describe(const struct pipewire *pipewire, const char *choice, struct output_status *status)
{
    const struct sink *chosen = sink_list_find(&pipewire->sinks, choice), *sink = linked_sink(pipewire);
    struct fault problem = {0};
    if (find_absence(pipewire, &problem)) {
        device_status_mark_absent(status, problem.message);
        return;
    }
    const struct sink *expected = chosen ? chosen : pipewire->sinks.sinks[0];
    if (!pipewire->is_resting && !is_playing(pipewire)) {
        /* This gives the first sound the right HRTF mode. */
        if (!sink)
            status->headphones = expected->headphones;
        return;
    }
    sink = pipewire->is_resting ? expected : sink;
    if (sink)
        describe_sink(pipewire, sink, status);
    if (*choice && !chosen)
        fault_set(&problem, FAULT_NOT_FOUND,
                  "there is no device \"%s\", so the default plays; see \"foleyctl devices\"", choice);
    memcpy(status->problem, problem.message, sizeof status->problem);
    status->state = pipewire->is_resting ? OUTPUT_SUSPENDED : OUTPUT_PLAYING;
    /* Every client is told of a new latency, so the resampler's small changes are left out. */
    if (fabs(pipewire->figures.latency_s - status->latency_s) > 0.0005)
        status->latency_s = pipewire->figures.latency_s;
}

static bool differs(const struct output_status *one, const struct output_status *other)
{
    return one->state != other->state || strcmp(one->device, other->device) != 0 ||
           strcmp(one->problem, other->problem) != 0 || one->headphones != other->headphones ||
           one->device_channels != other->device_channels || one->latency_s != other->latency_s ||
           one->queue_blocks != other->queue_blocks || one->xruns != other->xruns ||
           one->list_stamp != other->list_stamp || one->stream_volume != other->stream_volume;
}

static void update_status(struct pipewire *pipewire, const char *choice)
{
    struct output_status status = pipewire->status, pulled = {0};
    describe(pipewire, choice, &status);
    pull_add_status(pipewire->pull, &pulled);
    status.queue_blocks = pulled.queue_blocks;
    status.xruns = pipewire->figures.xruns;
    status.stream_volume = pipewire->figures.is_muted ? 0 : (double)pipewire->figures.volume;
    status.list_stamp = sink_list_stamp(&pipewire->sinks);
    if (!differs(&status, &pipewire->status))
        return;
    pipewire->status = status;
    device_status_publish(pipewire->published, &status);
}

/* A listing waits for the server's answer to a ping, so that it is up to date and so that a hang shows. */
static void answer_listing(struct pipewire *pipewire)
{
    if (!pipewire->is_listing || expects_answer(pipewire))
        return;
    pipewire->is_listing = false;
    device_names_store_list(pipewire->names, sink_list_names(&pipewire->sinks));
    device_names_answer_request(pipewire->names);
}

/* libpipewire's events only record what has happened. This acts on it, after each turn of the loop. */
static void step(struct pipewire *pipewire)
{
    if (device_names_is_list_requested(pipewire->names)) {
        device_names_accept_request(pipewire->names);
        pipewire->is_listing = true;
        pipewire->probe_requested = true;
    }
    pipewire->is_resting = pipewire->suspended;
    char choice[DEVICE_NAME_SIZE];
    device_names_get_chosen(pipewire->names, choice);
    tend_connection(pipewire);
    update_verdict(pipewire);
    tend_stream(pipewire, sink_list_find(&pipewire->sinks, choice));
    if (pipewire->state != CONNECTION_STARTING)
        update_status(pipewire, choice);
    answer_listing(pipewire);
    /* New sounds need not wait for a stream that cannot come. */
    if (pipewire->verdict == PIPEWIRE_YES && pipewire->state != CONNECTION_STARTING && !pipewire->sinks.count)
        pipewire->starting_until_s = 0;
}

static void run_loop(struct pipewire *pipewire, double most_s)
{
    pw_loop_iterate(pipewire->loop, (int)ceil(most_s * 1000));
}

/* Lets the last blocks reach the speaker before the stream is closed. */
static void drain(struct pipewire *pipewire)
{
    struct output_status status = {.latency_s = pipewire->figures.latency_s};
    pull_add_status(pipewire->pull, &status);
    double until_s = monotonic_s() + fmin(status.latency_s + 0.02, CLOSING_S / 2);
    while (monotonic_s() < until_s)
        run_loop(pipewire, fmax(until_s - monotonic_s(), 0));
}

static void *run(void *argument)
{
    struct pipewire *pipewire = argument;
    pw_loop_enter(pipewire->loop);
    /* libpipewire's own way to real-time priority would have the process killed when the mixer is overloaded.
     */
    pipewire->context = pw_context_new(
        pipewire->loop,
        pw_properties_new(PW_KEY_APP_NAME, "Foley", "module.rt", "false", "support.dbus", "false", NULL), 0);
    while (!pipewire->close_requested) {
        step(pipewire);
        run_loop(pipewire, check_interval_s(pipewire));
    }
    if (is_playing(pipewire))
        drain(pipewire);
    disconnect(pipewire);
    if (pipewire->context)
        pw_context_destroy(pipewire->context);
    pw_loop_leave(pipewire->loop);
    return NULL;
}

static void destroy(struct pipewire *pipewire)
{
    if (pipewire->loop)
        pw_loop_destroy(pipewire->loop);
    pw_deinit();
    pull_close(pipewire->pull);
    device_status_close(pipewire->published);
    device_names_close(pipewire->names);
    free(pipewire);
}

static void on_wakeup(void *data, uint64_t count)
{
    (void)data, (void)count;
}

static bool open_parts(struct pipewire *pipewire, struct fault *fault)
{
    pw_init(NULL, NULL);
    /* The status explains what goes wrong, and a computer that has no PipeWire should not hear about it. */
    if (!getenv("PIPEWIRE_DEBUG"))
        pw_log_set_level(SPA_LOG_LEVEL_NONE);
    if (!(pipewire->loop = pw_loop_new(NULL)) ||
        !(pipewire->wakeup = pw_loop_add_event(pipewire->loop, on_wakeup, NULL)))
        return fault_set(fault, FAULT_SYSTEM, "cannot start libpipewire: %s; are its SPA modules installed?",
                         strerror(errno));
    if (!(pipewire->pull = pull_open(&pipewire->config, pull_least_ahead_blocks(&pipewire->config))) ||
        !(pipewire->published = device_status_open(&pipewire->config)) ||
        !(pipewire->names = device_names_open(pipewire->config.device)))
        return fault_no_memory(fault);
    /* No call waits for the server, so the thread needs no deadline. */
    device_status_clear_deadline(pipewire->published);
    return worker_start(&pipewire->thread, "foley-pipewire", run, pipewire) == 0 || fault_no_memory(fault);
}

static void *pipewire_open(const struct output_config *config, struct fault *fault)
{
    struct pipewire *pipewire = malloc(sizeof *pipewire);
    if (!pipewire) {
        fault_no_memory(fault);
        return NULL;
    }
    *pipewire =
        (struct pipewire){.config = *config,
                          .verdict = config->backend == BACKEND_AUTO ? PIPEWIRE_UNKNOWN : PIPEWIRE_YES,
                          .starting_until_s = monotonic_s() + STARTING_S,
                          .due_s = WORKER_NEVER};
    if (open_parts(pipewire, fault))
        return pipewire;
    destroy(pipewire);
    return NULL;
}

static void pipewire_close(void *self)
{
    struct pipewire *pipewire = self;
    pipewire->close_requested = true;
    wake_thread(pipewire);
    if (worker_join_or_abandon(pipewire->thread, monotonic_s() + CLOSING_S))
        destroy(pipewire);
}

static void pipewire_status(void *self, struct output_status *status)
{
    struct pipewire *pipewire = self;
    device_status_read(pipewire->published, status);
    status->backend = "pipewire";
    status->is_on_server = true;
    status->period_frames = status->state == OUTPUT_PLAYING ? pipewire->figures.period_frames : 0;
    status->underruns = status->xruns;
    pull_add_status(pipewire->pull, status);
}

static void pipewire_probe(void *self)
{
    struct pipewire *pipewire = self;
    pipewire->probe_requested = true;
    wake_thread(pipewire);
}

static void pipewire_select_device(void *self, const char *name)
{
    struct pipewire *pipewire = self;
    device_names_choose(pipewire->names, name);
    wake_thread(pipewire);
}

static char *pipewire_list_devices(void *self)
{
    struct pipewire *pipewire = self;
    device_names_request_list(pipewire->names);
    wake_thread(pipewire);
    return device_names_await_list(pipewire->names, monotonic_s() + LISTING_S);
}

static enum output_demand pipewire_demand(void *self)
{
    struct pipewire *pipewire = self;
    enum output_demand demand = pull_demand(pipewire->pull);
    if (demand != OUTPUT_UNPACED)
        pipewire->starting_until_s = 0;
    return monotonic_s() < pipewire->starting_until_s ? OUTPUT_STARTING : demand;
}

static void pipewire_write(void *self, const float *samples, int frames)
{
    (void)frames;
    pull_write(((struct pipewire *)self)->pull, samples);
}

static double pipewire_next_heard_s(void *self)
{
    return pull_next_heard_s(((struct pipewire *)self)->pull);
}

static struct pull *pipewire_pull(void *self)
{
    return ((struct pipewire *)self)->pull;
}

static void pipewire_suspend(void *self, bool suspended)
{
    struct pipewire *pipewire = self;
    if (suspended)
        pull_stop(pipewire->pull);
    pipewire->starting_until_s = monotonic_s() + STARTING_S;
    pipewire->suspended = suspended;
    wake_thread(pipewire);
}

enum pipewire_verdict pipewire_verdict(const void *self)
{
    return ((const struct pipewire *)self)->verdict;
}

const struct backend pipewire_backend = {
    .open = pipewire_open,
    .close = pipewire_close,
    .status = pipewire_status,
    .probe = pipewire_probe,
    .select_device = pipewire_select_device,
    .list_devices = pipewire_list_devices,
    .demand = pipewire_demand,
    .write = pipewire_write,
    .suspend = pipewire_suspend,
    .next_heard_s = pipewire_next_heard_s,
    .pull = pipewire_pull,
};
