#include "daemon/control/server.h"

#include "daemon/base/process_limits.h"
#include "daemon/control/jobs.h"
#include "daemon/control/restart.h"
#include "daemon/control/status_log.h"
#include "daemon/control/volumes.h"
#include "daemon/control/watchers.h"
#include "daemon/session/command_batch.h"
#include "daemon/session/outbox.h"
#include "protocol/base/clock.h"
#include "protocol/wire/trace.h"

#include <stdlib.h>
#include <sys/param.h>

/* Under HRTF, a shorter fade than either of these can be heard as a click. */
#define MIN_FADE_S 0.02
enum { MIN_FADE_BLOCKS = 4 };

static void wake_engine(void *owner)
{
    engine_wake(((struct hub *)owner)->engine);
}

static void output_changed(void *owner)
{
    struct hub *hub = owner;
    hub->output_changed = true;
    hub->host.notify(hub->host.owner);
}

static struct engine_config engine_config_of(const struct hub *hub)
{
    const struct options *options = hub->options;
    int fade_blocks = (int)ceil(MIN_FADE_S * options->rate / options->block_frames);
    struct engine_config config = {.mixer = {options->rate, options->channels, options->block_frames,
                                             options->voices, options->resampler,
                                             MAX(fade_blocks, MIN_FADE_BLOCKS)},
                                   .manual_clock = options->manual_clock,
                                   .threadless = hub->host.threadless,
                                   .slow_to_open = options->output == OUTPUT_DEVICE,
                                   .suspend_after_s = options->output == OUTPUT_FILE ? 0 : options->rest_s,
                                   .hrtf = settings_hrtf(hub->settings) == HRTF_ON,
                                   .volume = operator_gain(hub, NULL),
                                   .refiller = hub->refiller,
                                   .notify = hub->host.notify,
                                   .owner = hub->host.owner};
    for (int i = 0; i < options->duck_count; i++) {
        const struct client_duck *rule = &options->ducks[i];
        config.client_ducks[i] =
            (struct duck){.gain = rule->gain, .attack_s = rule->attack_s, .release_s = rule->release_s};
    }
    return config;
}

static bool open_parts(struct hub *hub, struct fault *fault)
{
    const struct options *options = hub->options;
    if (!(hub->settings = settings_open(options)))
        return fault_no_memory(fault);
    struct output_config output = {options->output,
                                   options->output_path,
                                   settings_device(hub->settings),
                                   options->rate,
                                   options->channels,
                                   options->block_frames,
                                   options->queue_blocks,
                                   wake_engine,
                                   output_changed,
                                   hub};
    output_prepare_process(&output);
    hub->zone = msgpack_zone_new(ZONE_BYTES);
    hub->job_packet.job = malloc(sizeof(struct job));
    hub->refiller = refiller_open(options->manual_clock);
    if (!hub->zone || !hub->job_packet.job || !hub->refiller)
        return fault_no_memory(fault);
    struct engine_config engine = engine_config_of(hub);
    return (hub->engine = engine_open(&engine, fault)) && (hub->output = output_open(&output, fault)) &&
           engine_start(hub->engine, hub->output, fault);
}

struct hub *hub_open(const struct options *options, const struct host *host, struct fault *fault)
{
    struct hub *hub = calloc(1, sizeof *hub);
    if (!hub) {
        fault_no_memory(fault);
        return NULL;
    }
    hub->options = options;
    hub->host = *host;
    hub->tracing = trace_wanted();
    hub->started_s = monotonic_s();
    struct list *lists[] = {&hub->clients,         &hub->stirred,        &hub->job_queue,
                            &hub->listing.waiting, &hub->saving.waiting, &hub->saving.writing,
                            &hub->restart.waiting, &hub->restart.covered};
    for (size_t i = 0; i < sizeof lists / sizeof(struct list *); i++)
        list_init(lists[i]);
    if (open_parts(hub, fault))
        return hub;
    hub_close(hub);
    return NULL;
}

void hub_announce_end(struct hub *hub, bool restart)
{
    struct closing_args closing = {0};
    PUT(&closing, CLOSING, restart, restart);
    LIST_EACH (link, &hub->clients) {
        struct client *client = CONTAINER(link, struct client, link);
        if (client->wants_events && client->level >= 2)
            outbox_event(client, EVENT_closing, &closing_table, &closing);
    }
}

void hub_stop(struct hub *hub)
{
    engine_stop(hub->engine);
    hub->stopped = true;
}

void hub_close(struct hub *hub)
{
    output_close(hub->output);
    engine_close(hub->engine);
    refiller_close(hub->refiller);
    if (hub->settings)
        settings_close(hub->settings);
    if (hub->zone)
        msgpack_zone_free(hub->zone);
    free(hub->job_packet.job);
    free(hub);
}

static void tell_clock(struct hub *hub)
{
    LIST_EACH (link, &hub->clients) {
        struct client *client = CONTAINER(link, struct client, link);
        client->clock_is_news = client->wants_anchors;
        client_stir(client);
    }
}

void hub_output_status(const struct hub *hub, struct output_status *status)
{
    output_status(hub->output, status);
    if (hub->options->output == OUTPUT_DEVICE && status->state == OUTPUT_ABSENT)
        process_limits_explain(status->problem, sizeof status->problem);
}

static void note_output(struct hub *hub)
{
    struct output_status *status = &hub->output_status, before = *status;
    hub_output_status(hub, status);
    journal_note_output(&hub->journal, status);
    hub_apply_hrtf(hub);
    if (status->latency_s != before.latency_s || strcmp(status->problem, before.problem) != 0)
        tell_clock(hub);
    if (status->needs_fresh_process && !hub->wants_restart && !hub->restart.checking) {
        log_line("restarting, to reach the sound server that has appeared");
        restart_unasked(hub);
    }
}

void hub_collect(struct hub *hub)
{
    if (hub->stopped)
        engine_run_pending(hub->engine);
    for (struct engine_report report; engine_take(hub->engine, &report);) {
        if (!report.message)
            voices_take_news(&report.event);
        else if (report.message == &hub->job_packet)
            jobs_returned(hub);
        else
            parcel_returned(report.message);
    }
    jobs_start(hub);
    watchers_send_mix(hub);
    const struct gauges *gauges = engine_gauges(hub->engine);
    journal_note_gauges(&hub->journal, gauges, hub->options);
    if (gauges->offset_s != hub->told_offset_s) {
        hub->told_offset_s = gauges->offset_s;
        tell_clock(hub);
    }
    if (atomic_exchange(&hub->output_changed, false))
        note_output(hub);
}

struct client *hub_take_stirred(struct hub *hub)
{
    if (list_is_empty(&hub->stirred))
        return NULL;
    struct client *client = CONTAINER(hub->stirred.next, struct client, stirred_link);
    list_remove(&client->stirred_link);
    return client;
}

void hub_start_chore(struct hub *hub, struct chore *chore)
{
    hub->host.start_chore(hub->host.owner, chore);
}

double hub_clock_s(const struct hub *hub)
{
    return hub_clock(hub).clock;
}

struct clock_args hub_clock(const struct hub *hub)
{
    const struct gauges *gauges = engine_gauges(hub->engine);
    const struct output_status *output = &hub->output_status;
    struct clock_args clock = {0};
    PUT(&clock, CLOCK, monotonic, monotonic_s());
    PUT(&clock, CLOCK, clock,
        hub->options->manual_clock ? gauges->clock_s : clock.monotonic + gauges->offset_s);
    PUT(&clock, CLOCK, latency, output->latency_s);
    if (output->state == OUTPUT_ABSENT)
        PUT(&clock, CLOCK, problem, span_of(output->problem));
    return clock;
}

enum hrtf_mode hub_hrtf_mode(const struct hub *hub)
{
    enum hrtf_mode mode = settings_hrtf(hub->settings);
    if (mode != HRTF_AUTO)
        return mode;
    uint64_t latest = 0;
    LIST_EACH (link, &hub->clients) {
        const struct client *client = CONTAINER(link, struct client, link);
        if (client->connection && client->hrtf_wish_serial > latest) {
            latest = client->hrtf_wish_serial;
            mode = client->hrtf_wish;
        }
    }
    return mode;
}

void hub_apply_hrtf(struct hub *hub)
{
    enum hrtf_mode mode = hub_hrtf_mode(hub);
    engine_set_hrtf(hub->engine, mode == HRTF_AUTO ? hub->output_status.headphones : mode == HRTF_ON);
}
