#include "client-lib/src/replica/metering.h"

#include "client-lib/src/replica/inbox.h"

#include <sys/param.h>

void metering_send(struct batch *batch)
{
    const struct meters *meters = &batch->backlog->model->meters;
    if (batch->level < 2)
        return;
    struct buffer *out = batch_entry(batch, METHOD_meter);
    pack_map(out, 3);
    pack_string(out, "on");
    pack_bool(out, meters->is_on);
    pack_string(out, "channels");
    pack_array(out, mask_count(meters->channels));
    for (uint64_t channels = meters->channels; channels;)
        pack_int(out, mask_take(&channels));
    pack_string(out, "voices");
    pack_array(out, (size_t)meters->voice_count);
    for (int i = 0; i < meters->voice_count; i++)
        pack_id(out, meters->voices[i].id);
}

/* Returns the level that a list of [id, level] gives this id, or 0. */
static float level_in(const msgpack_object *list, uint64_t id, double most)
{
    for (uint32_t i = 0; list && i < list->via.array.size; i++) {
        const msgpack_object *item = &list->via.array.ptr[i];
        double pair[2];
        if (unpack_numbers(item, pair, 2) && item->via.array.ptr[0].type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
            item->via.array.ptr[0].via.u64 == id && pair[1] > 0)
            return (float)MIN(pair[1], most);
    }
    return 0;
}

void metering_take_reading(struct meters *meters, const msgpack_object *map, double clock_shift_s)
{
    struct reading_args reading;
    if (!meters->is_on || !inbox_unpack(&reading_table, map, &reading))
        return;
    memset(meters->channel_levels, 0, sizeof meters->channel_levels);
    for (uint64_t channels = meters->channels; channels;) {
        int number = mask_take(&channels);
        meters->channel_levels[number] = level_in(reading.channels, (uint64_t)number, 1e9);
    }
    for (int i = 0; i < meters->voice_count; i++)
        meters->voices[i].level = level_in(reading.voices, meters->voices[i].id, 1);
    reading.channels = reading.voices = NULL;
    reading.at += clock_shift_s;
    meters->reading = reading;
}
