/* The methods that change voices once they have started: set, move and stop. */
#include "daemon/session/command_batch.h"
#include "daemon/session/curves.h"
#include "daemon/session/voices.h"

#include <inttypes.h>

bool method_set(struct request *request)
{
    struct client *client = request->client;
    struct set_command set = {0};
    struct voice_args *args = &set.args;
    if (!UNPACK(request, voice, args))
        return false;
    args->present &= ~BIT(VOICE_voice);
    for (uint64_t mask = args->present; mask;) {
        const struct field *field = &voice_table.fields[mask_take(&mask)];
        if (!(field->traits & LIVE))
            return REFUSE(request, INVALID, "%s: it cannot change once the voice has started", field->name);
    }
    struct held_voice *held = voices_find(client, args->voice);
    if (!held)
        return true;
    struct shared *curve = args->curve ? shared_find(client->curves, args->curve) : NULL;
    if (args->curve && !curve)
        return REFUSE(request, NOT_FOUND, "curve: there is no curve %" PRIu64, args->curve);
    if (held->kind == KIND_FED_STREAM &&
        (args->present & (BIT(VOICE_offset) | BIT(VOICE_at) | BIT(VOICE_loop))))
        return REFUSE(request, INVALID, "offset: a fed stream can neither seek nor loop");
    if (!parcel_reserve(client, sizeof set, &request->fault))
        return false;
    BACKDATE_FADE(request, args, VOICE);
    if (HAS(args, VOICE_curve)) {
        set.falloff = shared_hold(curve) ? &curve->falloff : NULL;
        shared_release(client, held->curve);
        held->curve = curve;
    }
    PARCEL_ADD(client, set, &held->voice, set, 4);
    return true;
}

bool method_move(struct request *request)
{
    struct client *client = request->client;
    struct move_args args;
    struct move_layout layout;
    if (!UNPACK(request, move, &args) || !move_layout_read(&layout, &args, &request->fault) ||
        !parcel_reserve(client, sizeof(struct move_command) + args.data.size, &request->fault))
        return false;
    size_t count = args.data.size / layout.record_bytes;
    struct move_command *move =
        parcel_add(client, COMMAND_move, NULL, sizeof *move + args.data.size, (int)count);
    *move = (struct move_command){layout, 0};
    char *next = (char *)(move + 1);
    struct voice_args values;
    for (size_t i = 0; i < count; i++) {
        const char *record = args.data.data + i * layout.record_bytes;
        move_read(&layout, record, &values);
        struct held_voice *held = voices_find(client, values.voice);
        if (!table_check(&voice_table, &values, layout.mask, &request->fault)) {
            dispatch_entry_failed(request, (int64_t)i, (struct subject){.voice = values.voice});
        } else if (held) {
            struct voice *voice = &held->voice;
            memcpy(next, record, layout.record_bytes);
            memcpy(next, &voice, sizeof(struct voice *));
            next += layout.record_bytes;
            move->count++;
        }
    }
    parcel_shorten(client, move, (size_t)(next - (char *)move));
    return true;
}

static void stop_voice(struct client *client, struct held_voice *held, const struct stop_args *args)
{
    struct held_voice *replacement = HAS(args, STOP_with) ? voices_find(client, args->with) : NULL;
    if (replacement == held && !HAS(args, STOP_voice))
        return;
    struct stop_command stop = {args->fade, HAS(args, STOP_fade_at) ? args->fade_at : (double)NAN,
                                replacement && replacement != held ? &replacement->voice : NULL};
    PARCEL_ADD(client, stop, &held->voice, stop, 2);
    client->stopped_count += !held->stopped;
    held->stopped = true;
    held->silenced = args->fade == 0 && !HAS(args, STOP_fade_at) && !stop.replacement;
}

static bool is_named(const struct held_voice *held, const struct stop_args *args, uint64_t channels)
{
    return !held->silenced && (channels & BIT(held->channel)) && (args->all || held->kind == KIND_ONE_SHOT);
}

static bool stop_many(struct request *request, const struct stop_args *args)
{
    struct client *client = request->client;
    /* Each such stop looks at every voice, and a batch could hold sixty thousand of them. */
    if (!parcel_reserve(client, 0, &request->fault))
        return false;
    if (client->open_parcel->packet.cost > 64 * COST_A_BLOCK)
        return REFUSE(request, QUOTA, "channel: the batch stops too many voices over and over; split it");
    client->open_parcel->packet.cost += client->voice_count / 2;
    uint64_t channels = HAS(args, STOP_channel) ? channel_family(&client->tree, args->channel) : UINT64_MAX;
    size_t count = 0;
    for (struct held_voice *held = client->voices; held; held = held->hh.next)
        count += is_named(held, args, channels);
    if (!parcel_reserve(client, count * (sizeof(struct command) + sizeof(struct stop_command)),
                        &request->fault))
        return false;
    for (struct held_voice *held = client->voices; held; held = held->hh.next)
        if (is_named(held, args, channels))
            stop_voice(client, held, args);
    return true;
}

bool method_stop(struct request *request)
{
    struct stop_args args;
    if (!UNPACK(request, stop, &args))
        return false;
    BACKDATE_FADE(request, &args, STOP);
    if (!HAS(&args, STOP_voice))
        return args.all || HAS(&args, STOP_channel)
                   ? stop_many(request, &args)
                   : REFUSE(request, INVALID, "voice: give it, or channel, or all");
    struct held_voice *held = voices_find(request->client, args.voice);
    if (held && !parcel_reserve(request->client, sizeof(struct stop_command), &request->fault))
        return false;
    if (held)
        stop_voice(request->client, held, &args);
    return true;
}
