#include "daemon/control/watchers.h"

/* Twenty seconds of stereo, for a recorder whose disk has stalled. */
enum { RECORDER_OUTBOX_BYTES = 8 << 20 };

static bool watch(struct request *request, bool *watching, int *count)
{
    struct watch_args args;
    if (!UNPACK(request, watch, &args))
        return false;
    *count += args.on - *watching;
    *watching = args.on;
    return true;
}

bool method_monitor(struct request *request)
{
    return watch(request, &request->client->monitors, &request->client->hub->monitor_count);
}

bool method_record(struct request *request)
{
    struct hub *hub = request->client->hub;
    watchers_send_mix(hub);
    if (!watch(request, &request->client->records, &hub->recorder_count))
        return false;
    engine_set_tap(hub->engine, hub->recorder_count);
    return true;
}

void watchers_tell(const struct held_voice *held, const enum end_reason *reason, const char *cause)
{
    const struct client *owner = held->client;
    struct hub *hub = owner->hub;
    if (!hub->monitor_count)
        return;
    struct activity_args args = {.present = BIT(ACTIVITY_client) | BIT(ACTIVITY_name)};
    memcpy(args.client, owner->name, sizeof args.client);
    memcpy(args.name, voices_name(held), sizeof args.name);
    PUT(&args, ACTIVITY, clock, hub_clock_s(hub));
    PUT(&args, ACTIVITY, voice, held->id);
    PUT(&args, ACTIVITY, channel, held->channel);
    if (reason)
        PUT(&args, ACTIVITY, reason, (int32_t)*reason);
    if (cause)
        PUT(&args, ACTIVITY, message, span_of(cause));
    LIST_EACH (link, &hub->clients) {
        struct client *client = CONTAINER(link, struct client, link);
        if (!client->monitors || (!client->is_operator && client != owner))
            continue;
        PUT(&args, ACTIVITY, missed, client->missed_activity);
        client->missed_activity = outbox_is_full(client) ? client->missed_activity + 1 : 0;
        if (!client->missed_activity)
            outbox_event(client, EVENT_activity, &activity_table, &args);
    }
}

static void send_block(struct client *client, const struct ring_block *block)
{
    client->missed_frames += block->gap_frames;
    if (buffer_size(&client->outbox) > RECORDER_OUTBOX_BYTES) {
        client->missed_frames += block->frames;
        return;
    }
    size_t size = (size_t)(block->frames * client->hub->options->channels) * sizeof(float);
    struct mix_args mix = {0};
    PUT(&mix, MIX, data, ((struct span){(const char *)block->samples, size}));
    PUT(&mix, MIX, missed, client->missed_frames);
    outbox_event(client, EVENT_mix, &mix_table, &mix);
    client->missed_frames = 0;
}

void watchers_send_mix(struct hub *hub)
{
    struct block_ring *tap = engine_tap(hub->engine);
    for (; block_ring_count(tap); block_ring_release(tap, 1))
        LIST_EACH (link, &hub->clients)
            if (CONTAINER(link, struct client, link)->records)
                send_block(CONTAINER(link, struct client, link), block_ring_peek(tap, 0));
}
