#include "daemon/session/base/command_batch.h"

#include <stdlib.h>

enum { EMPTY_BATCH_COST = 8, COMMANDS_A_MESSAGE = 4, BUDGET = 2 * COST_A_BLOCK };

struct command_batch {
    struct engine_message message;
    struct command_batches *owner;
    struct list deferred_releases;
};

struct command_batches {
    struct engine *engine;
    struct world *world;
    const struct client_hooks *hooks;
    struct command_batch *open;   /* Commands are added to this one. NULL until space is reserved. */
    struct command_batch *newest; /* The open one, or else the last one sent, until it comes back. */
    struct command_batch *final;
    int64_t cost_in_flight;
};

struct allocation {
    struct deferred_release deferred;
    max_align_t memory[];
};

static struct command_batch *make_batch(struct command_batches *batches)
{
    struct command_batch *batch = calloc(1, sizeof *batch);
    if (batch) {
        batch->owner = batches;
        batch->message.world = batches->world;
        batch->message.batch.cost = EMPTY_BATCH_COST;
        list_init(&batch->deferred_releases);
    }
    return batch;
}

struct command_batches *command_batches_open(struct engine *engine, struct world *world,
                                             const struct client_hooks *hooks)
{
    struct command_batches *batches = malloc(sizeof *batches);
    if (!batches)
        return NULL;
    *batches = (struct command_batches){.engine = engine, .world = world, .hooks = hooks};
    if ((batches->open = make_batch(batches)) && (batches->final = make_batch(batches)))
        return batches;
    command_batches_free(batches);
    return NULL;
}

void command_batches_free(struct command_batches *batches)
{
    if (!batches)
        return;
    free(batches->open);
    free(batches->final);
    free(batches);
}

bool command_batches_are_idle(const struct command_batches *batches)
{
    return !batches->newest;
}

bool command_batches_are_over_budget(const struct command_batches *batches)
{
    return batches->cost_in_flight + (batches->open ? batches->open->message.batch.cost : 0) >= BUDGET;
}

bool command_batch_reserve(struct command_batches *batches, size_t bytes, struct fault *fault)
{
    if (!batches->open) {
        if (!(batches->open = make_batch(batches)))
            return fault_no_memory(fault);
        batches->newest = batches->open;
        batches->hooks->request_service(batches->hooks->client);
    }
    size_t headers = COMMANDS_A_MESSAGE * (sizeof(struct command) + 8);
    return buffer_reserve(&batches->open->message.batch.commands, bytes + headers) || fault_no_memory(fault);
}

static uint32_t command_size(size_t payload_bytes)
{
    return (uint32_t)((sizeof(struct command) + payload_bytes + 7) / 8 * 8);
}

void *command_batch_add(struct command_batches *batches, enum command_kind kind, struct voice *voice,
                        size_t bytes, int cost)
{
    struct engine_message *message = &batches->open->message;
    struct command *command = (void *)(message->batch.commands.data + message->batch.commands.end);
    *command = (struct command){.kind = kind, .size = command_size(bytes), .voice = voice};
    message->batch.commands.end += command->size;
    message->batch.cost += cost;
    return command + 1;
}

void command_batch_shorten(struct command_batches *batches, void *payload, size_t bytes)
{
    struct command *command = (struct command *)payload - 1;
    batches->open->message.batch.commands.end -= command->size - command_size(bytes);
    command->size = command_size(bytes);
}

bool command_batch_charge(struct command_batches *batches, int cost, int64_t most)
{
    if (batches->open->message.batch.cost > most)
        return false;
    batches->open->message.batch.cost += cost;
    return true;
}

static void submit(struct command_batches *batches, struct command_batch *batch)
{
    batches->cost_in_flight += batch->message.batch.cost;
    batches->newest = batch;
    engine_submit(batches->engine, &batch->message);
}

void command_batch_send(struct command_batches *batches)
{
    if (batches->open)
        submit(batches, batches->open);
    batches->open = NULL;
}

void command_batch_send_final(struct command_batches *batches)
{
    command_batch_send(batches);
    batches->final->message.leaving = true;
    submit(batches, batches->final);
    batches->final = NULL;
}

void command_batch_returned(struct engine_message *message)
{
    struct command_batch *batch = CONTAINER(message, struct command_batch, message);
    struct command_batches *batches = batch->owner;
    if (command_batches_are_over_budget(batches))
        batches->hooks->request_service(batches->hooks->client);
    batches->cost_in_flight -= message->batch.cost;
    if (batches->newest == batch)
        batches->newest = NULL;
    LIST_EACH (link, &batch->deferred_releases) {
        struct deferred_release *deferred = CONTAINER(link, struct deferred_release, link);
        deferred->release(deferred);
    }
    buffer_finish(&message->batch.commands);
    free(batch);
    batches->hooks->work_returned(batches->hooks->client);
}

void command_batch_defer(struct command_batches *batches, struct deferred_release *deferred,
                         void (*release)(struct deferred_release *deferred))
{
    deferred->release = release;
    list_init(&deferred->link);
    if (batches->newest)
        list_append(&batches->newest->deferred_releases, &deferred->link);
    else
        release(deferred);
}

void *command_batch_allocate(size_t bytes)
{
    struct allocation *allocation = malloc(sizeof *allocation + bytes);
    return allocation ? allocation->memory : NULL;
}

static void free_allocation(struct deferred_release *deferred)
{
    free(CONTAINER(deferred, struct allocation, deferred));
}

void command_batch_discard(struct command_batches *batches, void *memory)
{
    if (memory)
        command_batch_defer(batches, &CONTAINER(memory, struct allocation, memory)->deferred,
                            free_allocation);
}
