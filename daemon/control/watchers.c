#include "daemon/control/watchers.h"

#include <stdlib.h>

/* This is twenty seconds of stereo, for a recorder whose disk has stalled. */
enum { RECORDER_OUTBOX_BYTES = 8 << 20 };

struct watcher {
    struct client *client;
    int64_t missed; /* Events for a monitor, and frames for a recorder. */
    int tap;        /* A recorder gets what this tap copies. */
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
    uint64_t tap_keys[TAP_COUNT];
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

static void leave(struct watcher_set *set, const struct client *client)
{
    struct watcher *watcher = find(set, client);
    if (watcher)
        *watcher = set->members[--set->count];
}

static struct watcher *join(struct watcher_set *set, struct client *client)
{
    if (!find(set, client))
        set->members[set->count++] = (struct watcher){.client = client};
    return find(set, client);
}

bool watchers_monitor(struct watchers *watchers, struct client *client, struct request *request)
{
    struct watch_args args;
    if (!UNPACK(request, watch, &args))
        return false;
    if (args.on)
        join(&watchers->monitors, client);
    else
        leave(&watchers->monitors, client);
    return true;
}

static void set_tap(struct watchers *watchers, int tap, uint64_t key)
{
    if (watchers->tap_keys[tap] != key)
        engine_set_tap(watchers->engine, tap, key);
    watchers->tap_keys[tap] = key;
}

static void stop_unused_taps(struct watchers *watchers)
{
    bool used[TAP_COUNT] = {0};
    for (int i = 0; i < watchers->recorders.count; i++)
        used[watchers->recorders.members[i].tap] = true;
    for (int tap = 0; tap < TAP_COUNT; tap++)
        if (!used[tap])
            set_tap(watchers, tap, 0);
}

/* Returns the client tap that has this key, or else one that is off. Returns -1 if there is neither. */
static int find_client_tap(const struct watchers *watchers, uint64_t key)
{
    int found = -1;
    for (int tap = MIX_TAP + 1; tap < TAP_COUNT; tap++)
        if (watchers->tap_keys[tap] == key || (found < 0 && !watchers->tap_keys[tap]))
            found = tap;
    return found;
}

bool watchers_record(struct watchers *watchers, struct client *client, struct request *request)
{
    struct recording_args args;
    if (!UNPACK(request, recording, &args))
        return false;
    /* The blocks so far go to those who were recording when they were mixed. */
    watchers_send_mix(watchers);
    if (args.on) {
        uint64_t key = world_name_key(args.client);
        int tap = HAS(&args, RECORDING_client) ? find_client_tap(watchers, key) : MIX_TAP;
        if (tap < 0)
            return REFUSE(request, QUOTA, "client: at most %d clients can be recorded at once", CLIENT_TAPS);
        join(&watchers->recorders, client)->tap = tap;
        set_tap(watchers, tap, key);
    } else {
        leave(&watchers->recorders, client);
    }
    stop_unused_taps(watchers);
    return true;
}

void watchers_forget(struct watchers *watchers, const struct client *client)
{
    leave(&watchers->monitors, client);
    leave(&watchers->recorders, client);
    stop_unused_taps(watchers);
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
    for (int tap = 0; tap < TAP_COUNT; tap++) {
        struct block_ring *ring = engine_tap(watchers->engine, tap);
        for (; block_ring_count(ring); block_ring_release(ring, 1))
            for (int i = 0; i < watchers->recorders.count; i++)
                if (watchers->recorders.members[i].tap == tap)
                    send_block(&watchers->recorders.members[i], block_ring_peek(ring, 0), watchers->channels);
    }
}
