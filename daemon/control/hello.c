/* `hello`, which gives a client its world, and `clock`. */
#include "daemon/control/volumes.h"
#include "daemon/session/command_batch.h"
#include "daemon/session/descriptor_quota.h"
#include "daemon/session/dispatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

static void pack_limits(struct buffer *out, const struct options *options)
{
    const struct {
        const char *key;
        int64_t value;
    } limits[] = {{"client_memory_bytes", options->client_memory_bytes},
                  {"total_memory_bytes", options->total_memory_bytes},
                  {"real_voices", options->voices},
#define X(constant, key, value, meaning) {key, value},
                  FIXED_LIMITS(X)
#undef X
    };
    pack_string(out, "limits");
    pack_map(out, sizeof limits / sizeof *limits);
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        pack_string(out, limits[i].key);
        pack_int(out, limits[i].value);
    }
}

static void welcome(struct request *request)
{
    const struct hub *hub = request->client->hub;
    const struct options *options = hub->options;
    struct clock_args clock = hub_clock(hub);
    struct welcome_args args = {.present = ALL_FIELDS(WELCOME),
                                .level = request->client->level,
                                .version = FOLEY_RELEASE,
                                .rate = options->rate,
                                .block = options->block_frames,
                                .channels = options->channels,
                                .manual = options->manual_clock};
    struct buffer *out = outbox_begin_reply(request->client, request->call);
    pack_map(out, mask_count(args.present) + mask_count(clock.present) + 1);
    pack_fields(out, &welcome_table, &args, args.present);
    pack_fields(out, &clock_table, &clock, clock.present);
    pack_limits(out, options);
    outbox_end(request->client);
    request->answered = true;
}

static void join_ducking(struct world *world, const struct options *options, const char *name)
{
    for (int i = 0; i < options->duck_count; i++) {
        const struct client_duck *rule = &options->ducks[i];
        if (strcmp(rule->by, name) == 0)
            world->ducks_others |= 1U << i;
        else if (strcmp(rule->client, name) == 0 || strcmp(rule->client, "*") == 0)
            world->ducked_by |= 1U << i;
    }
}

/* Games run as the operator too, so only the name tells foleyctl from them. */
static bool may_stay(struct client *client, const char *name, struct fault *fault)
{
    if (!client->is_seated || strcmp(name, "foleyctl") == 0)
        return true;
    if (!room_for_client(client->hub, fault))
        return false;
    client->is_seated = false;
    client->hub->seated_count--;
    return true;
}

bool method_hello(struct request *request)
{
    struct client *client = request->client;
    struct hello_args hello;
    if (client->world)
        return REFUSE(request, STATE, "hello: it has been said already");
    if (!UNPACK(request, hello, &hello))
        return false;
    if (!may_stay(client, hello.name, &request->fault)) {
        client_expel(client, &request->fault);
        return false;
    }
    struct world *world = malloc(sizeof *world);
    struct parcel *farewell = parcel_make(client), *first = parcel_make(client);
    if (!world || !farewell || !first) {
        free(world);
        free(farewell);
        free(first);
        return fault_no_memory(&request->fault);
    }
    snprintf(client->name, sizeof client->name, "%s", *hello.name ? hello.name : "unnamed");
    world_init(world, client->id);
    world->wants_anchors = client->wants_anchors = hello.anchors;
    world->volume = operator_gain(client->hub, client->name);
    join_ducking(world, client->hub->options, client->name);
    client->level = MIN(hello.level, PROTOCOL_LEVEL);
    client->wants_events = hello.events;
    client->world = world;
    client->farewell = farewell;
    client->open_parcel = first;
    parcel_send(client);
    if (request->call.wants_reply)
        welcome(request);
    return true;
}

bool method_clock(struct request *request)
{
    struct clock_args clock = hub_clock(request->client->hub);
    outbox_reply(request->client, request->call, &clock_table, &clock);
    request->answered = true;
    return true;
}
