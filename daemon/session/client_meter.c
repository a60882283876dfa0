#include "daemon/session/client_meter.h"

#include <stdlib.h>

/* Starting a meter clears half a megabyte on the loop thread. */
enum { START_COST = COST_A_BLOCK / 4 };
/* A client that has this much left to read gets no readings, so they can never fill its outbox. */
enum { BEHIND_BYTES = 16 * 1024 };

struct client_meter {
    const struct options *options;
    struct command_batches *batches;
    struct outbox *outbox;
    bool is_subscribed, is_watched; /* The client reads the meter, and the operator does. */
    bool has_changed, must_reset;
    struct meter_request request;
    struct meter *running; /* There is one exactly when the request has a ring. */
};

struct client_meter *client_meter_open(const struct options *options, struct command_batches *batches,
                                       struct outbox *outbox)
{
    struct client_meter *meter = malloc(sizeof *meter);
    if (meter)
        *meter = (struct client_meter){.options = options, .batches = batches, .outbox = outbox};
    return meter;
}

static void stop(struct client_meter *meter, struct meter_ring *ring)
{
    command_batch_discard(meter->batches, ring);
    meter_close(meter->running);
    meter->running = NULL;
}

void client_meter_free(struct client_meter *meter)
{
    if (meter)
        stop(meter, meter->request.ring);
    free(meter);
}

static bool read_lists(struct request *request, const struct meter_args *args, struct meter_request *wanted)
{
    for (uint32_t i = 0; args->channels && i < args->channels->via.array.size; i++) {
        const msgpack_object *item = &args->channels->via.array.ptr[i];
        if (item->type != MSGPACK_OBJECT_POSITIVE_INTEGER || item->via.u64 >= LIMIT_CHANNELS)
            return REFUSE(request, INVALID, "channels: each must be a number from 0 to %d",
                          LIMIT_CHANNELS - 1);
        wanted->channels |= BIT(item->via.u64);
    }
    if (args->voices && args->voices->via.array.size > LIMIT_METERED_VOICES)
        return REFUSE(request, QUOTA, "voices: the levels of at most %d can be read at once",
                      LIMIT_METERED_VOICES);
    for (uint32_t i = 0; args->voices && i < args->voices->via.array.size; i++) {
        const msgpack_object *item = &args->voices->via.array.ptr[i];
        if (item->type != MSGPACK_OBJECT_POSITIVE_INTEGER || !item->via.u64)
            return REFUSE(request, INVALID, "voices: each must be an id");
        wanted->voices[wanted->voice_count++] = item->via.u64;
    }
    return true;
}

bool client_meter_handle(struct client_meter *meter, struct request *request)
{
    struct meter_args args;
    struct meter_request wanted = {.ring = meter->request.ring};
    if (!UNPACK(request, meter, &args) || (args.on && !read_lists(request, &args, &wanted)))
        return false;
    meter->request = wanted;
    meter->is_subscribed = args.on;
    meter->has_changed = true;
    return true;
}

bool client_meter_set_watched(struct client_meter *meter, bool is_watched)
{
    meter->has_changed |= meter->is_watched != is_watched;
    meter->is_watched = is_watched;
    return meter->has_changed;
}

void client_meter_reset(struct client_meter *meter)
{
    meter->has_changed = meter->must_reset = true;
}

static bool start(struct client_meter *meter)
{
    int rate = meter->options->rate, channels = meter->options->channels;
    struct meter *fresh = meter_open(rate, channels);
    struct meter_ring *ring = fresh ? command_batch_allocate(meter_ring_bytes(rate, channels)) : NULL;
    if (!ring) {
        meter_close(fresh);
        return false;
    }
    meter_ring_init(ring, rate, channels);
    meter_close(meter->running);
    meter->running = fresh;
    meter->request.ring = ring;
    return true;
}

/* If memory runs out, the change stays noted, and is tried again with the next flush. */
void client_meter_flush(struct client_meter *meter)
{
    struct fault unused;
    if (!meter->has_changed || !command_batch_reserve(meter->batches, sizeof meter->request, &unused))
        return;
    struct meter_ring *old_ring = meter->request.ring;
    bool is_wanted = meter->is_subscribed || meter->is_watched;
    bool starts = is_wanted && (!old_ring || meter->must_reset);
    if (starts && !start(meter))
        return;
    if (!is_wanted)
        meter->request.ring = NULL;
    COMMAND_BATCH_ADD(meter->batches, meter, NULL, meter->request, starts ? START_COST : 2);
    if (!is_wanted)
        stop(meter, old_ring);
    else if (starts)
        command_batch_discard(meter->batches, old_ring);
    meter->has_changed = meter->must_reset = false;
}

/* Packs the pairs whose level is above 0. Without `ids`, each level goes by its index. */
static void pack_levels(struct buffer *out, const char *key, const uint64_t *ids, const float *levels,
                        int count)
{
    pack_string(out, key);
    size_t opened = pack_open_array(out), listed = 0;
    for (int i = 0; i < count; i++) {
        if (!(levels[i] > 0))
            continue;
        pack_array(out, 2);
        pack_id(out, ids ? ids[i] : (uint64_t)i);
        pack_float(out, levels[i]);
        listed++;
    }
    pack_close(out, opened, listed);
}

static void send_reading(const struct client_meter *meter)
{
    struct reading_args reading = meter_read(meter->running, false);
    const struct meter_levels *levels = meter_newest_levels(meter->running);
    struct buffer *out = outbox_begin_event(meter->outbox, EVENT_reading);
    pack_map(out, mask_count(reading.present) + 2);
    pack_fields(out, &reading_table, &reading, reading.present);
    pack_levels(out, "channels", NULL, levels->channels, LIMIT_CHANNELS);
    pack_levels(out, "voices", levels->voice_ids, levels->voices, LIMIT_METERED_VOICES);
    outbox_end(meter->outbox);
}

bool client_meter_collect(struct client_meter *meter)
{
    if (meter->running && meter_take(meter->running, meter->request.ring) && meter->is_subscribed &&
        buffer_size(outbox_bytes(meter->outbox)) < BEHIND_BYTES)
        send_reading(meter);
    return meter->running || meter->has_changed;
}

const struct meter *client_meter_running(const struct client_meter *meter)
{
    return meter->running;
}
