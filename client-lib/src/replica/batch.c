#include "client-lib/src/replica/batch.h"

struct buffer *batch_entry(struct batch *batch, enum method method)
{
    batch->count++;
    pack_array(batch->out, 2);
    pack_string(batch->out, method_words[method]);
    return batch->out;
}

void batch_add(struct batch *batch, enum method method, const struct table *table, const void *args,
               uint64_t mask)
{
    pack_map(batch_entry(batch, method), mask_count(mask));
    pack_fields(batch->out, table, args, mask);
}

bool batch_includes_fade(const struct batch *batch, struct fade *fade)
{
    if (!batch->backlog->is_standby && fade->length_s > 0 && fade->start_s > batch->backlog->flushed_s &&
        fade->start_s < batch->now_s && batch->now_s - fade->start_s < LATE_S)
        fade->start_s = batch->now_s;
    return !fade_is_over(fade, batch->now_s);
}
