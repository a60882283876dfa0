/* The methods that change a client's world: its listener, reverb, channels, mix state and ducking. */
#include "daemon/base/reverb_presets.h"
#include "daemon/session/command_batch.h"
#include "daemon/session/dispatch.h"

#include <stdlib.h>

/* These visit every channel. */
enum { CHANNELS_COST = 16, NESTING_COST = 128 };

bool method_listener(struct request *request)
{
    struct client *client = request->client;
    struct listener_args listener = client->listener;
    if (!unpack_over(&listener_table, request->args, &listener, &request->fault) ||
        !listener_check(&listener, &request->fault) ||
        !parcel_reserve(client, sizeof listener, &request->fault))
        return false;
    client->listener = listener;
    PARCEL_ADD(client, listener, NULL, listener, 2);
    return true;
}

bool method_reverb(struct request *request)
{
    struct client *client = request->client;
    struct reverb_args change;
    if (!UNPACK(request, reverb, &change) || !parcel_reserve(client, sizeof change, &request->fault))
        return false;
    reverb_preset_apply(&client->reverb, &change);
    PARCEL_ADD(client, reverb, NULL, client->reverb, 2);
    return true;
}

bool method_hrtf(struct request *request)
{
    struct client *client = request->client;
    struct wish_args wish;
    if (!UNPACK(request, wish, &wish))
        return false;
    client->hrtf_wish = (enum hrtf_mode)wish.mode;
    client->hrtf_wish_serial = ++client->hub->serial;
    hub_apply_hrtf(client->hub);
    return true;
}

bool method_channel(struct request *request)
{
    struct client *client = request->client;
    struct channel_args args;
    if (!UNPACK(request, channel, &args) || !channel_args_check(&client->tree, &args, &request->fault) ||
        !parcel_reserve(client, sizeof args, &request->fault))
        return false;
    if (HAS(&args, CHANNEL_name)) {
        if (!client->channel_names && !(client->channel_names = calloc(LIMIT_CHANNELS, sizeof(name_text))))
            return fault_no_memory(&request->fault);
        memcpy(client->channel_names[args.channel], args.name, sizeof args.name);
    }
    channel_args_apply(&client->tree, &args);
    BACKDATE_FADE(request, &args, CHANNEL);
    PARCEL_ADD(client, channel, NULL, args, HAS(&args, CHANNEL_parent) ? NESTING_COST : 2);
    return true;
}

static bool read_gains(struct request *request, const msgpack_object_array *list, float *gains)
{
    const struct field *range = &channel_table.fields[CHANNEL_gain];
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        gains[number] = 1;
    for (uint32_t i = 0; i < list->size; i++) {
        double pair[2];
        if (!unpack_numbers(&list->ptr[i], pair, 2))
            return REFUSE(request, INVALID, "gains: each must be [channel, factor]");
        if (!(pair[0] >= 0 && pair[0] < LIMIT_CHANNELS) || pair[0] != floor(pair[0]))
            return REFUSE(request, INVALID, "gains: %g is not a channel from 0 to %d", pair[0],
                          LIMIT_CHANNELS - 1);
        if (!(pair[1] >= range->min && pair[1] <= range->max))
            return REFUSE(request, INVALID, "gains: %g is not between %g and %g", pair[1], range->min,
                          range->max);
        gains[(int)pair[0]] = (float)pair[1];
    }
    return true;
}

bool method_state(struct request *request)
{
    struct state_command state = {0};
    struct state_args *args = &state.args;
    if (!UNPACK(request, state, args) ||
        (args->gains && !read_gains(request, &args->gains->via.array, state.gains)) ||
        !parcel_reserve(request->client, sizeof state, &request->fault))
        return false;
    BACKDATE_FADE(request, args, STATE);
    PARCEL_ADD(request->client, state, NULL, state, CHANNELS_COST);
    return true;
}

bool method_duck(struct request *request)
{
    struct client *client = request->client;
    struct duck_args args;
    if (!UNPACK(request, duck, &args) || !duck_check(&args, &request->fault) ||
        !parcel_reserve(client, sizeof args, &request->fault))
        return false;
    uint64_t *rules = &client->duck_rules[args.channel];
    int change = (args.gain < 1) - ((*rules & BIT(args.by)) != 0);
    if (client->duck_count + change > LIMIT_DUCKS)
        return REFUSE(request, QUOTA, "channel: a client may have at most %d ducking rules", LIMIT_DUCKS);
    client->duck_count += change;
    *rules ^= change ? BIT(args.by) : 0;
    PARCEL_ADD(client, duck, NULL, args, 2);
    return true;
}
