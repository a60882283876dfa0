#include "client-lib/src/replica/flush.h"

#include "client-lib/src/replica/schedules.h"
#include "client-lib/src/replica/send_assets.h"
#include "client-lib/src/replica/send_feeds.h"
#include "client-lib/src/replica/send_mix.h"
#include "client-lib/src/replica/send_moves.h"
#include "client-lib/src/replica/send_queues.h"
#include "client-lib/src/replica/send_reloads.h"
#include "client-lib/src/replica/send_voices.h"

enum {
    /* A batch is closed after the entry that passes its limit. No entry is larger than the margin here. */
    BATCH_BYTES = LIMIT_MESSAGE_BYTES - 128 * 1024,
    /* A restore goes in small batches, so that what is audible is heard before the rest has been read. */
    RESTORE_BATCH_BYTES = 48 * 1024,
};

/* Each of these adds nothing to a batch that is full. So a part is sent only when the parts before it, which
 * it may depend on, are complete. Most frames have only the listener and voices, and the tests here spare
 * them the code of the rest, which would be cold. */
static void add_entries(struct batch *batch)
{
    const struct backlog *backlog = batch->backlog;
    const struct model *model = backlog->model;
    if (backlog->is_due) {
        if (buffer_size(&backlog->removals) || backlog->removals.failed)
            send_removals(batch);
        if (!list_is_empty(&model->clips.reloads) && !model->context.has_standby)
            send_reloads(batch);
        send_mix(batch);
        if (!list_is_empty(&backlog->curves))
            send_curves(batch);
        if (!list_is_empty(&backlog->zones))
            send_zones(batch);
        if (!list_is_empty(&backlog->clip_limits))
            send_clip_limits(batch);
        schedules_catch_up(batch);
        send_voices(batch);
        send_motions(batch);
        if (!list_is_empty(&model->voices.schedules))
            send_schedules(batch);
        if (!list_is_empty(&model->voices.crossfades))
            send_crossfades(batch);
    }
    if (!list_is_empty(&model->voices.fed) || backlog->owes_queues) {
        send_feeds(batch);
        send_queues(batch);
    }
    if (!list_is_empty(&backlog->clips))
        send_clips(batch);
}

bool flush(struct backlog *backlog, struct connection *connection, int level, double clock_shift_s)
{
    struct buffer *out = connection_outbox(connection);
    uint64_t too_new = level < 2 ? FIELDS_WITH(VOICE_FIELDS, VOICE, LEVEL_2) : 0;
    uint64_t too_new_for_listener = level < 2 ? FIELDS_WITH(LISTENER_FIELDS, LISTENER, LEVEL_2) : 0;
    struct batch batch = {.backlog = backlog,
                          .connection = connection,
                          .out = out,
                          .level = level,
                          .limit_bytes = backlog->is_restoring ? RESTORE_BATCH_BYTES : BATCH_BYTES,
                          .now_s = game_clock_now(&backlog->model->context.clock),
                          .clock_shift_s = clock_shift_s,
                          .voice_fields = ALL_FIELDS(VOICE) & ~too_new,
                          .listener_fields = ALL_FIELDS(LISTENER) & ~too_new_for_listener};
    pack_notification(out, method_words[METHOD_batch]);
    size_t keys = pack_open_map(out);
    pack_string(out, "time");
    pack_double(out, batch_daemon_time(&batch, batch.now_s));
    pack_string(out, "messages");
    size_t entries = pack_open_array(out);
    add_entries(&batch);
    pack_close(out, entries, batch.count);
    if (batch.frame) {
        pack_string(out, "frame");
        pack_int(out, batch.frame);
    }
    pack_close(out, keys, batch.frame ? 3 : 2);
    if (backlog->is_due) {
        backlog->is_due = batch_is_full(&batch) || !list_is_empty(&backlog->voices);
        backlog->is_restoring &= backlog->is_due;
        backlog->flushed_s = batch.now_s;
    }
    if (!batch.count && !batch.frame && !out->failed)
        buffer_rewind(out, 0);
    return batch_is_full(&batch);
}
