#include "daemon/session/zone_table.h"

#include "daemon/session/world_settings.h"

#include <stdlib.h>

enum { ZONE_COST = 4 };

/* The first two arrays have the rows in the order that the audio thread's will have. */
struct zone_store {
    uint64_t ids[LIMIT_ZONES];
    struct zone *records[LIMIT_ZONES];
    struct zones heard; /* Only the audio thread reads and writes this. */
};

/* A client that has any zone is charged for as many as it may have. */
#define STORE_BYTES ((int64_t)(sizeof(struct zone_store) + LIMIT_ZONES * sizeof(struct zone)))

void zone_table_finish(struct zone_table *table)
{
    if (!table->store)
        return;
    for (int row = 0; row < table->count; row++)
        command_batch_discard(table->batches, table->store->records[row]);
    free(table->store);
    memory_quota_give_back(table->memory, STORE_BYTES);
}

static bool open_store(struct zone_table *table, struct fault *fault)
{
    if (table->store)
        return true;
    if (!memory_quota_take(table->memory, STORE_BYTES, fault))
        return false;
    if ((table->store = calloc(1, sizeof *table->store)))
        return true;
    memory_quota_give_back(table->memory, STORE_BYTES);
    return fault_no_memory(fault);
}

/* Returns `count` if there is no such zone. */
static int find_row(const struct zone_table *table, uint64_t id)
{
    int row = 0;
    while (row < table->count && table->store->ids[row] != id)
        row++;
    return row;
}

bool zone_table_contains(const struct zone_table *table, uint64_t id)
{
    return find_row(table, id) < table->count;
}

static void apply_shape(struct zone_shape *shape, const struct zone_args *args, bool is_new)
{
    if (is_new || HAS(args, ZONE_position))
        shape->centre = args->position;
    if (is_new || HAS(args, ZONE_blend))
        shape->blend = args->blend;
    if (HAS(args, ZONE_radius) || HAS(args, ZONE_size)) {
        shape->radius = args->radius;
        shape->half_size = vec3_scaled(args->size, 0.5f);
        shape->volume = args->size.x * args->size.y * args->size.z +
                        (float)(4 * M_PI / 3) * args->radius * args->radius * args->radius;
    }
}

static uint64_t key_of(const struct effect *reverb)
{
    uint64_t key = 0xcbf29ce484222325U; /* This is FNV-1a. */
    for (int number = 0; number < eax_reverb_table.count; number++) {
        const struct field *field = &eax_reverb_table.fields[number];
        const unsigned char *bytes = field_of(field, &reverb->parameters);
        for (size_t i = 0; field->efx && i < field->size; i++)
            key = (key ^ bytes[i]) * 0x100000001b3U;
    }
    return reverb->args.type == EFFECT_REVERB ? key | 1 : 0;
}

/* A message that leaves the reverb as it is keeps the fade of the last one that changed it. */
static void apply_reverb(struct zone *zone, const struct reverb_args *args, bool is_new)
{
    struct effect change, reverb = zone->reverb;
    effect_from_reverb(&change, args);
    if (!is_new && !change.parameters.present)
        return;
    if (reverb.args.type == EFFECT_REVERB)
        change.args.present &= ~BIT(EFFECT_type);
    world_settings_apply_effect(&reverb, &change);
    uint64_t key = key_of(&reverb);
    if (key != zone->reverb_key)
        zone->reverb = reverb;
    zone->reverb_key = key;
}

static void send_row(struct zone_table *table, int row, const struct zone *zone)
{
    struct zone_command command = {&table->store->heard, row, zone};
    COMMAND_BATCH_ADD(table->batches, zone, NULL, command, ZONE_COST);
    if (row < table->count)
        command_batch_discard(table->batches, table->store->records[row]);
}

bool zone_table_define(struct zone_table *table, struct request *request)
{
    struct zone_args args;
    struct reverb_args reverb;
    if (!UNPACK(request, zone, &args) || !UNPACK(request, reverb, &reverb))
        return false;
    int row = find_row(table, args.zone);
    bool is_new = row == table->count;
    if (HAS(&args, ZONE_radius) && HAS(&args, ZONE_size))
        return REFUSE(request, INVALID, "size: give it for a box, or radius for a sphere, but not both");
    if (is_new && !HAS(&args, ZONE_radius) && !HAS(&args, ZONE_size))
        return REFUSE(request, INVALID, "radius: a new zone needs it, or size");
    if (row == LIMIT_ZONES)
        return REFUSE(request, QUOTA, "zone: a client may have at most %d zones; unload some", LIMIT_ZONES);
    if (!command_batch_reserve(table->batches, sizeof(struct zone_command), &request->fault) ||
        !open_store(table, &request->fault))
        return false;
    struct zone *zone = command_batch_allocate(sizeof *zone);
    if (!zone)
        return fault_no_memory(&request->fault);
    *zone = is_new ? (struct zone){.id = args.zone} : *table->store->records[row];
    if (is_new)
        effect_init(&zone->reverb, 0, EFFECT_NONE);
    BACKDATE_FADE(request, &reverb, REVERB);
    apply_shape(&zone->shape, &args, is_new);
    apply_reverb(zone, &reverb, is_new);
    send_row(table, row, zone);
    table->store->ids[row] = args.zone;
    table->store->records[row] = zone;
    table->count += is_new;
    return true;
}

void zone_table_remove(struct zone_table *table, uint64_t id)
{
    int row = find_row(table, id);
    send_row(table, row, NULL);
    table->count--;
    table->store->ids[row] = table->store->ids[table->count];
    table->store->records[row] = table->store->records[table->count];
}
