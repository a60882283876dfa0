#include "daemon/session/command_batch.h"

#include "daemon/session/voices.h"

#include <stdlib.h>

enum { PARCEL_COST = 8, COMMANDS_A_MESSAGE = 4, GARBAGE_HEADER = 16 };

struct parcel *parcel_make(struct client *client)
{
    struct parcel *parcel = calloc(1, sizeof *parcel);
    if (parcel) {
        parcel->client = client;
        parcel->packet.cost = PARCEL_COST;
        list_init(&parcel->dead_voices);
    }
    return parcel;
}

bool parcel_reserve(struct client *client, size_t bytes, struct fault *fault)
{
    if (!client->open_parcel && !(client->open_parcel = parcel_make(client)))
        return fault_no_memory(fault);
    client->last_parcel = client->open_parcel;
    struct buffer *commands = &client->open_parcel->packet.commands;
    client_stir(client);
    return buffer_reserve(commands, bytes + COMMANDS_A_MESSAGE * (sizeof(struct command) + 8)) ||
           fault_no_memory(fault);
}

static uint32_t padded(size_t bytes)
{
    return (uint32_t)((sizeof(struct command) + bytes + 7) / 8 * 8);
}

void *parcel_add(struct client *client, enum command_kind kind, struct voice *voice, size_t bytes, int cost)
{
    struct engine_message *packet = &client->open_parcel->packet;
    struct command *command = (void *)(packet->commands.data + packet->commands.end);
    *command = (struct command){kind, padded(bytes), voice};
    packet->commands.end += command->size;
    packet->cost += cost;
    return command + 1;
}

void parcel_shorten(struct client *client, void *payload, size_t bytes)
{
    struct command *command = (struct command *)payload - 1;
    client->open_parcel->packet.commands.end -= command->size - padded(bytes);
    command->size = padded(bytes);
}

void *parcel_allocate(size_t bytes)
{
    char *block = malloc(GARBAGE_HEADER + bytes);
    return block ? block + GARBAGE_HEADER : NULL;
}

void parcel_discard(struct client *client, void *memory)
{
    if (!memory)
        return;
    void **block = (void *)((char *)memory - GARBAGE_HEADER);
    if (client->last_parcel) {
        *block = client->last_parcel->garbage;
        client->last_parcel->garbage = block;
    } else {
        free(block);
    }
}

static void submit(struct client *client, struct parcel *parcel)
{
    parcel->packet.world = client->world;
    client->cost_under_way += parcel->packet.cost;
    client->last_parcel = parcel;
    engine_submit(client->hub->engine, &parcel->packet);
}

void parcel_send(struct client *client)
{
    if (client->open_parcel)
        submit(client, client->open_parcel);
    client->open_parcel = NULL;
}

void parcel_send_farewell(struct client *client)
{
    parcel_send(client);
    client->farewell->packet.leaving = true;
    submit(client, client->farewell);
    client->farewell = NULL;
}

void parcel_returned(struct engine_message *packet)
{
    struct parcel *parcel = CONTAINER(packet, struct parcel, packet);
    struct client *client = parcel->client;
    if (!client_wants_input(client))
        client_stir(client);
    client->cost_under_way -= packet->cost;
    if (client->last_parcel == parcel)
        client->last_parcel = NULL;
    voices_free_list(client, &parcel->dead_voices);
    for (void **block = parcel->garbage, **next; block; block = next) {
        next = *block;
        free(block);
    }
    buffer_finish(&packet->commands);
    free(parcel);
    client_free_if_done(client);
}
