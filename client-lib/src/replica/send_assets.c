#include "client-lib/src/replica/send_assets.h"

void send_removals(struct batch *batch)
{
    /* A `limit` with nothing but its clip removes that limit. */
    static const struct {
        enum method method;
        const char *key;
    } messages[] = {[REMOVE_VOICE] = {METHOD_stop, "voice"},
                    [REMOVE_CLIP] = {METHOD_unload, "clip"},
                    [REMOVE_CURVE] = {METHOD_unload, "curve"},
                    [REMOVE_ZONE] = {METHOD_unload, "zone"},
                    [REMOVE_LIMIT] = {METHOD_limit, "clip"}};
    struct buffer *removals = &batch->backlog->removals;
    batch->out->failed |= removals->failed;
    while (buffer_size(removals) && !batch_is_full(batch)) {
        struct removal removal;
        memcpy(&removal, removals->data + removals->start, sizeof removal);
        buffer_consume(removals, sizeof removal);
        pack_map(batch_entry(batch, messages[removal.kind].method), 1);
        pack_string(batch->out, messages[removal.kind].key);
        pack_id(batch->out, removal.id);
    }
}

static void send_curve(struct batch *batch, const struct curve *curve)
{
    struct buffer *out = batch_entry(batch, METHOD_curve);
    pack_map(out, 2);
    pack_string(out, "curve");
    pack_id(out, curve->object.id);
    pack_string(out, "points");
    pack_array(out, curve->count);
    for (size_t i = 0; i < curve->count; i++) {
        pack_array(out, 2);
        pack_float(out, curve->points[i].distance);
        pack_float(out, curve->points[i].gain);
    }
}

void send_curves(struct batch *batch)
{
    LIST_EACH (link, &batch->backlog->curves) {
        if (batch_is_full(batch))
            return;
        struct record *record = CONTAINER(link, struct record, backlog_link);
        send_curve(batch, CONTAINER(record->object, struct curve, object));
        record->state = RECORD_KNOWN;
        list_remove(link);
    }
}

static void send_zone(struct batch *batch, const struct zone *zone)
{
    struct zone_args area = zone->setting.area;
    const struct reverb_args *reverb = &zone->setting.reverb;
    PUT(&area, ZONE, zone, zone->object.id);
    pack_map(batch_entry(batch, METHOD_zone), mask_count(area.present) + mask_count(reverb->present));
    pack_fields(batch->out, &zone_table, &area, area.present);
    pack_fields(batch->out, &reverb_table, reverb, reverb->present);
}

/* A daemon of level 1 has no zones. */
void send_zones(struct batch *batch)
{
    LIST_EACH (link, &batch->backlog->zones) {
        if (batch_is_full(batch))
            return;
        struct record *record = CONTAINER(link, struct record, backlog_link);
        if (batch->level >= 2) {
            send_zone(batch, CONTAINER(record->object, struct zone, object));
            record->state = RECORD_KNOWN;
        }
        list_remove(link);
    }
}

void send_clip_limits(struct batch *batch)
{
    LIST_EACH (link, &batch->backlog->clip_limits) {
        if (batch_is_full(batch))
            return;
        struct record *record = CONTAINER(link, struct record, limit_link);
        const struct limit_args *limit = &CONTAINER(record->object, struct clip, object)->limit;
        batch_add(batch, METHOD_limit, &limit_table, limit, limit->present);
        record->limit_is_known = true;
        list_remove(link);
    }
}

static void write_clip(struct batch *batch, uint64_t id, const struct asset *asset)
{
    const struct source_args *source = &asset->source;
    struct loop_points loop = asset->loop;
    struct clip_args args = {0};
    PUT(&args, CLIP, clip, id);
    if (asset_has_whole_copy(asset)) {
        source = &asset->copy->source;
        loop =
            (struct loop_points){asset->facts.loop_end > 0, asset->facts.loop_start, asset->facts.loop_end};
        if (batch->level >= 2)
            PUT(&args, CLIP, speakers, ((struct span){asset->copy->speakers, (size_t)source->channels}));
    }
    if (loop.are_given) {
        PUT(&args, CLIP, loop_start, loop.start);
        PUT(&args, CLIP, loop_end, loop.end);
    }
    pack_map(batch_entry(batch, METHOD_clip), mask_count(args.present) + mask_count(source->present));
    pack_fields(batch->out, &clip_table, &args, args.present);
    pack_fields(batch->out, &source_table, source, source->present);
}

/* A daemon that does not have a clip yet is spared its old sound, unless the reload fails. */
static bool send_clip(struct batch *batch, struct record *record, bool is_wanted)
{
    const struct clip *clip = CONTAINER(record->object, struct clip, object);
    const struct asset *asset = clip->asset;
    bool is_spared = clip->successor && !batch->backlog->is_standby;
    if (!record_is_sent(record) && !is_spared && loads_start(batch->backlog->loads, record, is_wanted))
        write_clip(batch, clip->object.id, asset);
    if (record_is_sent(record) || record->is_refused || asset->state == ASSET_FAILED)
        list_remove(&record->backlog_link);
    return record_is_sent(record);
}

bool send_wanted_clip(struct batch *batch, const struct clip *clip)
{
    return send_clip(batch, backlog_record(batch->backlog, &clip->object), true);
}

void send_clips(struct batch *batch)
{
    const struct backlog *backlog = batch->backlog;
    /* A clip that the game has unloaded counts against the daemon's limits until the daemon has been told. */
    if (buffer_size(&backlog->removals))
        return;
    LIST_EACH (link, &backlog->clips) {
        if (batch_is_full(batch) || !loads_have_room(backlog->loads))
            return;
        if (!send_clip(batch, CONTAINER(link, struct record, backlog_link), false) &&
            loads_problem(backlog->loads)->code)
            return;
    }
}
