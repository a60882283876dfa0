#include "client-lib/src/replica/batch.h"

#include "client-lib/src/model/assets.h"
#include "client-lib/src/model/clips.h"
#include "client-lib/src/model/playhead.h"

/* No entry is larger than the room that these leave. A restore goes in small batches, so that what is audible
 * is heard before the rest has been read. */
enum { BATCH_BYTES = LIMIT_MESSAGE_BYTES - 128 * 1024, RESTORE_BATCH_BYTES = 48 * 1024 };

struct buffer *batch_entry(struct batch *batch, enum method method)
{
    batch->count++;
    pack_array(batch->out, 2);
    pack_string(batch->out, method_words[method]);
    return batch->out;
}

void batch_record(struct batch *batch, enum method method, const struct table *table, const void *record,
                  uint64_t mask)
{
    pack_map(batch_entry(batch, method), mask_count(mask));
    pack_fields(batch->out, table, record, mask);
}

bool batch_fade_is_on(const struct batch *batch, struct fade *fade)
{
    if (fade->length_s > 0 && fade->start_s > batch->audio->flushed_s && fade->start_s < batch->now_s &&
        batch->now_s - fade->start_s < LATE_S)
        fade->start_s = batch->now_s;
    return !fade_is_over(fade, batch->now_s);
}

static void flush_farewells(struct batch *batch)
{
    struct buffer *farewells = &batch->audio->farewells;
    batch->out->failed |= farewells->failed;
    for (struct farewell last; buffer_size(farewells) && !batch_is_full(batch);
         buffer_consume(farewells, sizeof last)) {
        memcpy(&last, farewells->data + farewells->start, sizeof last);
        static const enum method methods[] = {METHOD_stop, METHOD_unload, METHOD_unload, METHOD_limit};
        static const char *const keys[] = {"voice", "clip", "curve", "clip"};
        pack_map(batch_entry(batch, methods[last.type]), 1);
        pack_string(batch->out, keys[last.type]);
        pack_id(batch->out, last.id);
    }
}

bool flush_clip(struct batch *batch, struct clip *clip, bool wanted)
{
    struct asset *asset = &clip->asset;
    if (asset->state == ASSET_UNSENT && asset_may_fly(batch->audio, asset, wanted) &&
        asset_send(batch->audio, asset)) {
        pack_map(batch_entry(batch, METHOD_clip),
                 mask_count(clip->args.present) + mask_count(asset->source.present));
        pack_fields(batch->out, &clip_table, &clip->args, clip->args.present);
        pack_fields(batch->out, &source_table, &asset->source, asset->source.present);
        clip->known = true;
    }
    if (clip->known || asset->state == ASSET_FAILED)
        list_remove(&clip->unsent_link);
    return clip->known;
}

static void flush_clips(struct batch *batch)
{
    foley *audio = batch->audio;
    const struct asset any = {0};
    LIST_EACH (link, &audio->unsent_clips) {
        if (batch_is_full(batch) || !asset_may_fly(audio, &any, false))
            return;
        if (!flush_clip(batch, CONTAINER(link, struct clip, unsent_link), false) && audio->load_problem.code)
            return;
    }
}

static void flush_limits(struct batch *batch)
{
    LIST_EACH (link, &batch->audio->dirty_limits) {
        if (batch_is_full(batch))
            return;
        const struct limit_args *limit = &CONTAINER(link, struct clip, limit_link)->limit;
        batch_record(batch, METHOD_limit, &limit_table, limit, limit->present);
        list_remove(link);
    }
}

bool flush(foley *audio, bool whole)
{
    struct buffer *out = &audio->link.outbox;
    struct batch batch = {audio,           out, 0, 0, audio->restoring ? RESTORE_BATCH_BYTES : BATCH_BYTES,
                          clock_now(audio)};
    pack_notification(out, method_words[METHOD_batch]);
    pack_map(out, 2);
    pack_string(out, "time");
    pack_double(out, batch_daemon_time(&batch, batch.now_s));
    pack_string(out, "messages");
    batch.opened = pack_open_array(out);
    /* Each part comes only once those before it are complete, since voices depend on them. */
    if (whole) {
        flush_farewells(&batch);
        flush_mix(&batch);
        flush_limits(&batch);
        flush_voices(&batch);
        flush_crossfades(&batch);
    }
    flush_feeds(&batch);
    /* A clip that has been unloaded still counts against the daemon's limits until it has been told. */
    if (!buffer_size(&audio->farewells))
        flush_clips(&batch);
    pack_close(out, batch.opened, batch.count);
    if (whole) {
        audio->owes = batch_is_full(&batch) || !list_is_empty(&audio->dirty_voices);
        audio->restoring &= audio->owes;
        audio->changed_s = 0;
        audio->flushed_s = batch.now_s;
    }
    if (!batch.count && !out->failed)
        buffer_rewind(out, 0);
    return batch_is_full(&batch);
}
