#include "client-lib/src/replica/send_reloads.h"

#include "client-lib/src/model/reloads.h"
#include "client-lib/src/replica/inbox.h"
#include "client-lib/src/replica/send_assets.h"

static struct record *record_of(const struct backlog *backlog, const struct clip *clip)
{
    return backlog_record(backlog, &clip->object);
}

static bool has_failed(const struct clip *clip)
{
    return clip->successor && clip->successor->asset->state == ASSET_FAILED;
}

static bool must_be_copied(const struct backlog *backlog, const struct clip *clip)
{
    return has_failed(clip) && asset_depends_on_file(clip->asset) &&
           record_is_sent(record_of(backlog, clip)) && backlog->model->context.daemon.level >= 2;
}

static void swap(struct batch *batch, struct clip *clip)
{
    struct backlog *backlog = batch->backlog;
    struct reload_args args = {0};
    PUT(&args, RELOAD, clip, clip->object.id);
    PUT(&args, RELOAD, from, clip->successor->object.id);
    batch_add(batch, METHOD_reload, &reload_table, &args, args.present);
    struct record *record = record_of(backlog, clip);
    loads_cancel(backlog->loads, record);
    list_remove(&record->backlog_link);
    record->state = RECORD_KNOWN;
    backlog_forget(backlog, record_of(backlog, clip->successor));
    reload_succeed(backlog->model, clip);
}

static void refuse_for_level(struct model *model, struct asset *asset)
{
    struct fault fault;
    fault_set(&fault, FAULT_UNKNOWN_METHOD, "%s: the daemon is too old to reload a clip", asset->source.name);
    asset_fail(&model->assets, asset, &fault);
}

void send_reloads(struct batch *batch)
{
    struct backlog *backlog = batch->backlog;
    LIST_EACH (link, &backlog->model->clips.reloads) {
        if (batch_is_full(batch))
            return;
        struct clip *clip = CONTAINER(link, struct clip, reload_link), *successor = clip->successor;
        if (batch->level < 2)
            refuse_for_level(backlog->model, successor->asset);
        else
            send_wanted_clip(batch, successor);
        if (has_failed(clip)) {
            if (!must_be_copied(backlog, clip))
                reload_fail(backlog->model, clip);
        } else if (record_of(backlog, successor)->state == RECORD_KNOWN &&
                   clip->asset->state != ASSET_RENDERING) {
            swap(batch, clip);
        }
    }
}

bool reloads_want_samples(const struct backlog *backlog, struct excerpt_args *wanted)
{
    LIST_EACH (link, &backlog->model->clips.reloads) {
        const struct clip *clip = CONTAINER(link, struct clip, reload_link);
        if (must_be_copied(backlog, clip) && record_of(backlog, clip)->state == RECORD_KNOWN) {
            *wanted = (struct excerpt_args){.present = ALL_FIELDS(EXCERPT),
                                            .clip = clip->object.id,
                                            .first = clip->asset->copy ? clip->asset->copy->frames : 0};
            return true;
        }
    }
    return false;
}

static bool take_piece(struct assets *assets, struct asset *asset, const struct rpc *reply)
{
    struct error_args error;
    struct piece_args piece;
    if (reply->error) {
        inbox_unpack_error(reply->error, &error, last_fault());
        return false;
    }
    return inbox_unpack(&piece_table, reply->args, &piece)
               ? asset_extend_copy(assets, asset, &piece)
               : FAIL(PROTOCOL, "the daemon's samples cannot be read");
}

void reloads_take_samples(struct backlog *backlog, uint64_t id, const struct rpc *reply)
{
    struct model *model = backlog->model;
    struct clip *clip = objects_find(&model->context.objects, id, OBJECT_CLIP);
    if (!clip || !must_be_copied(backlog, clip))
        return;
    /* This is no call of the game's, so it must leave foley_last_error as it was. */
    struct fault games = *last_fault(), warning;
    bool is_taken = take_piece(&model->assets, clip->asset, reply);
    if (!is_taken || asset_has_whole_copy(clip->asset))
        reload_fail(model, clip);
    if (!is_taken) {
        fault_set(&warning, last_fault()->code, "%s: its old sound may not outlast a restart: %s",
                  clip->asset->source.name, last_fault()->message);
        struct queued_event event = {.type = FOLEY_EVENT_ERROR, .clip = id, .detail = (uint8_t)warning.code};
        events_post(model->context.events, event, warning.message);
    }
    *last_fault() = games;
}
