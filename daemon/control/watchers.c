#include "daemon/control/watchers.h"

#include <stdlib.h>

/* This is twenty seconds of stereo, for a recorder whose disk has stalled. */
enum { RECORDER_OUTBOX_BYTES = 8 << 20 };

struct watcher {
    struct client *client;
    int64_t missed; /* Events for a monitor, and frames for a recorder. */
};

struct watcher_set {
    int count;
    struct watcher members[MAX_CONNECTIONS];
};

struct watchers {
    struct engine *engine;
    const struct mix_clock *clock;
    int channels;
    struct watcher_set monitors, recorders;
};

struct watchers *watchers_open(struct engine *engine, const struct mix_clock *clock, int channels)
{
    struct watchers *watchers = malloc(sizeof *watchers);
    if (watchers)
        *watchers = (struct watchers){.engine = engine, .clock = clock, .channels = channels};
    return watchers;
}

void watchers_free(struct watchers *watchers)
{
    free(watchers);
}

static struct watcher *find(struct watcher_set *set, const struct client *client)
{
    for (int i = 0; i < set->count; i++)
        if (set->members[i].client == client)
            return &set->members[i];
    return NULL;
}

/* Returns whether the client was a member. */
static bool leave(struct watcher_set *set, const struct client *client)
{
    struct watcher *watcher = find(set, client);
    if (watcher)
        *watcher = set->members[--set->count];
    return watcher;
}

static bool watch(struct watcher_set *set, struct client *client, struct request *request)
{
    struct watch_args args;
    if (!UNPACK(request, watch, &args))
        return false;
    if (!args.on)
        leave(set, client);
    else if (!find(set, client))
        set->members[set->count++] = (struct watcher){.client = client};
    return true;
}

bool watchers_monitor(struct watchers *watchers, struct client *client, struct request *request)
{
    return watch(&watchers->monitors, client, request);
}

bool watchers_record(struct watchers *watchers, struct client *client, struct request *request)
{
    /* The blocks so far go to those who were recording when they were mixed. */
    watchers_send_mix(watchers);
    if (!watch(&watchers->recorders, client, request))
        return false;
    engine_set_tap(watchers->engine, watchers->recorders.count);
    return true;
}

void watchers_forget(struct watchers *watchers, const struct client *client)
{
    leave(&watchers->monitors, client);
    if (leave(&watchers->recorders, client))
        engine_set_tap(watchers->engine, watchers->recorders.count);
}

/* A monitor that is not the operator sees only its own voices. */
static void send_activity(void *owner, const struct identity *client, const struct voice_summary *voice,
                          const enum end_reason *reason, const char *cause)
{
    struct watchers *watchers = owner;
    if (!watchers->monitors.count)
        return;
    struct activity_args args = {.present = BIT(ACTIVITY_client) | BIT(ACTIVITY_name)};
    memcpy(args.client, client->name, sizeof args.client);
    memcpy(args.name, voice->input->name, sizeof args.name);
    PUT(&args, ACTIVITY, clock, mix_clock_read(watchers->clock).clock);
    PUT(&args, ACTIVITY, voice, voice->id);
    PUT(&args, ACTIVITY, channel, voice->channel);
    if (reason)
        PUT(&args, ACTIVITY, reason, (int32_t)*reason);
    if (cause)
        PUT(&args, ACTIVITY, message, span_of(cause));
    for (int i = 0; i < watchers->monitors.count; i++) {
        struct watcher *monitor = &watchers->monitors.members[i];
        const struct identity *identity = client_identity(monitor->client);
        struct outbox *outbox = client_outbox(monitor->client);
        if (!identity->is_operator && identity->id != client->id)
            continue;
        PUT(&args, ACTIVITY, missed, monitor->missed);
        monitor->missed = outbox_is_full(outbox) ? monitor->missed + 1 : 0;
        if (!monitor->missed)
            outbox_event(outbox, EVENT_activity, &activity_table, &args);
    }
}

struct voice_observer watchers_observer(struct watchers *watchers)
{
    return (struct voice_observer){.notify = send_activity, .owner = watchers};
}

static void send_block(struct watcher *recorder, const struct ring_block *block, int channels)
{
    struct outbox *outbox = client_outbox(recorder->client);
    recorder->missed += block->gap_frames;
    if (buffer_size(outbox_bytes(outbox)) > RECORDER_OUTBOX_BYTES) {
        recorder->missed += block->frames;
        return;
    }
    size_t size = (size_t)(block->frames * channels) * sizeof(float);
    struct mix_args mix = {0};
    PUT(&mix, MIX, data, ((struct span){(const char *)block->samples, size}));
    PUT(&mix, MIX, missed, recorder->missed);
    outbox_event(outbox, EVENT_mix, &mix_table, &mix);
    recorder->missed = 0;
}

void watchers_send_mix(struct watchers *watchers)
{
    struct block_ring *tap = engine_tap(watchers->engine);
    for (; block_ring_count(tap); block_ring_release(tap, 1))
        for (int i = 0; i < watchers->recorders.count; i++)
            send_block(&watchers->recorders.members[i], block_ring_peek(tap, 0), watchers->channels);
}
