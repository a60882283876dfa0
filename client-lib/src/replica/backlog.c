#include "client-lib/src/replica/backlog.h"

#include "client-lib/src/model/anchors.h"
#include "client-lib/src/model/records/schedule.h"
#include "client-lib/src/replica/restore_order.h"

#include <sys/param.h>

static struct backlog *backlog_of(struct observer *observer)
{
    return CONTAINER(observer, struct backlog, observer);
}

/* Returns the list for an object that is no clip. */
static struct list *list_for(struct backlog *backlog, const struct object *object)
{
    return object->type == OBJECT_VOICE   ? &backlog->voices
           : object->type == OBJECT_CURVE ? &backlog->curves
                                          : &backlog->zones;
}

/* Puts a record that the daemon knows nothing of at the end of its list. */
static void owe_whole(struct backlog *backlog, struct record *record)
{
    if (record->object->type != OBJECT_CLIP) {
        list_append(list_for(backlog, record->object), &record->backlog_link);
        return;
    }
    const struct clip *clip = CONTAINER(record->object, struct clip, object);
    if (clip->asset && clip->asset->state != ASSET_FAILED)
        list_append(&backlog->clips, &record->backlog_link);
    if (clip->limit.present)
        list_append(&backlog->clip_limits, &record->limit_link);
}

static bool added(struct observer *observer, struct object *object)
{
    struct record *record = records_add(&backlog_of(observer)->records, object);
    if (record)
        owe_whole(backlog_of(observer), record);
    return record;
}

static void changed(struct observer *observer, const struct object *object, uint64_t changes)
{
    struct backlog *backlog = backlog_of(observer);
    struct record *record = backlog_record(backlog, object);
    if (object->type == OBJECT_VOICE) {
        record->changes |= changes;
        list_join(&backlog->voices, &record->backlog_link);
    } else if (object->type == OBJECT_CLIP) {
        list_join(&backlog->clip_limits, &record->limit_link);
    } else {
        list_join(list_for(backlog, object), &record->backlog_link);
    }
}

static void moved(struct observer *observer, uint32_t group, uint64_t slots)
{
    struct backlog *backlog = backlog_of(observer);
    backlog->moved[group] |= slots;
    if (group >= backlog->moved_groups)
        backlog->moved_groups = group + 1;
}

void backlog_forget(struct backlog *backlog, struct record *record)
{
    loads_cancel(backlog->loads, record);
    record_reset(record);
}

static void removed(struct observer *observer, const struct object *object)
{
    struct backlog *backlog = backlog_of(observer);
    struct record *record = backlog_record(backlog, object);
    struct removal removal = {object->id, !record_is_sent(record)        ? REMOVE_LIMIT
                                          : object->type == OBJECT_VOICE ? REMOVE_VOICE
                                          : object->type == OBJECT_CLIP  ? REMOVE_CLIP
                                          : object->type == OBJECT_ZONE  ? REMOVE_ZONE
                                                                         : REMOVE_CURVE};
    if (record_is_sent(record) || record->limit_is_known)
        buffer_append(&backlog->removals, &removal, sizeof removal);
    loads_cancel(backlog->loads, record);
    record_unlink(record);
}

static void mix_changed(struct observer *observer, struct mix_change change)
{
    struct mix_backlog *owed = &backlog_of(observer)->mix;
    if (change.part == MIX_CHANNEL) {
        owed->channels |= BIT(change.channel);
        owed->channel_fields[change.channel] |= change.fields;
    } else if (change.part == MIX_CHANNEL_LIMIT) {
        owed->channel_limits |= BIT(change.channel);
    } else if (change.part == MIX_EFFECTS) {
        owed->effects |= change.fields;
    } else {
        owed->parts |= BIT(change.part);
        if (change.part == MIX_LISTENER)
            owed->listeners[change.channel] |= change.fields;
    }
}

static bool add_all(struct backlog *backlog)
{
    struct model *model = backlog->model;
    bool has_all = true;
    LIST_EACH (link, &model->clips.all)
        has_all &= added(&backlog->observer, &CONTAINER(link, struct clip, link)->object);
    LIST_EACH (link, &model->curves.all)
        has_all &= added(&backlog->observer, &CONTAINER(link, struct curve, link)->object);
    LIST_EACH (link, &model->zones.all)
        has_all &= added(&backlog->observer, &CONTAINER(link, struct zone, link)->object);
    LIST_EACH (link, &model->voices.all)
        has_all &= added(&backlog->observer, &CONTAINER(link, struct voice, link)->object);
    return has_all;
}

bool backlog_init(struct backlog *backlog, struct model *model, struct loads *loads)
{
    backlog->observer = (struct observer){
        .added = added, .changed = changed, .moved = moved, .removed = removed, .mix_changed = mix_changed};
    backlog->model = model;
    backlog->loads = loads;
    list_init(&backlog->voices);
    list_init(&backlog->clips);
    list_init(&backlog->curves);
    list_init(&backlog->zones);
    list_init(&backlog->clip_limits);
    objects_add_observer(&model->context.objects, &backlog->observer);
    return add_all(backlog);
}

void backlog_finish(struct backlog *backlog)
{
    objects_remove_observer(&backlog->model->context.objects, &backlog->observer);
    buffer_finish(&backlog->removals);
    buffer_finish(&backlog->held_events);
    records_finish(&backlog->records);
}

static void owe_again(struct backlog *backlog, const struct object *object)
{
    struct record *record = backlog_record(backlog, object);
    backlog_forget(backlog, record);
    owe_whole(backlog, record);
}

void backlog_lose_daemon(struct backlog *backlog)
{
    const struct model *model = backlog->model;
    buffer_finish(&backlog->removals);
    LIST_EACH (link, &model->clips.all)
        owe_again(backlog, &CONTAINER(link, struct clip, link)->object);
    /* The next daemon may read another sound from the file. */
    LIST_EACH (link, &model->clips.reloads)
        asset_drop_partial_copy(&backlog->model->assets, CONTAINER(link, struct clip, reload_link)->asset);
    LIST_EACH (link, &model->curves.all)
        owe_again(backlog, &CONTAINER(link, struct curve, link)->object);
    LIST_EACH (link, &model->zones.all)
        owe_again(backlog, &CONTAINER(link, struct zone, link)->object);
    LIST_EACH (link, &model->voices.all)
        owe_again(backlog, &CONTAINER(link, struct voice, link)->object);
}

static void owe_mix(struct mix_backlog *owed, const struct mix *mix)
{
    *owed = (struct mix_backlog){.parts = mix->used_parts, .effects = mix->used_effects};
    for (int index = 0; index < LIMIT_LISTENERS; index++)
        owed->listeners[index] = mix->listeners[index].present;
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        const struct channel *channel = &mix->channels[number];
        owed->channel_fields[number] = channel->args.present;
        owed->channels = mask_with(owed->channels, number, channel->args.present);
        owed->channel_limits = mask_with(owed->channel_limits, number, channel->limit.present);
    }
}

void backlog_begin_restore(struct backlog *backlog)
{
    struct model *model = backlog->model;
    owe_mix(&backlog->mix, &model->mix);
    /* Nobody waits for a standby, so its voices keep the order in which limits would steal them. */
    if (!backlog->is_standby)
        restore_order_voices(model, &backlog->records, &backlog->voices);
    /* A voice's start says where it is. */
    while (backlog->moved_groups)
        backlog->moved[--backlog->moved_groups] = 0;
    backlog->is_restoring = true;
    backlog->flushed_s = voices_now(&model->voices);
}

void backlog_defer_refusal(struct backlog *backlog, struct record *record)
{
    /* A daemon keeps a clip that has failed, and its id, until it is unloaded. */
    if (record->object->type == OBJECT_CLIP)
        buffer_append(&backlog->removals, &(struct removal){record->object->id, REMOVE_CLIP},
                      sizeof(struct removal));
    loads_take_back(backlog->loads, record);
    record_reset(record);
    record->is_refused = true;
}

static void promote_voice(struct backlog *backlog, struct voice *voice, double now_s)
{
    struct voices *voices = &backlog->model->voices;
    struct record *record = backlog_record(backlog, &voice->object);
    record->is_refused = false;
    if (!record_is_sent(record)) {
        if (voice->phase == VOICE_IN_DAEMON)
            anchor_lose_daemon(voices, voice, now_s);
        list_join(&backlog->voices, &record->backlog_link);
        return;
    }
    if (voice->phase != VOICE_IN_DAEMON)
        anchor_start(voices, voice, now_s, &(struct voice_args){0});
    if (voice->feed) {
        voice->feed->is_watched = false;
        voice->feed->played = MAX(voice->feed->played, MIN(record->feed_played, voice->feed->pushed));
    }
}

void backlog_promote(struct backlog *backlog)
{
    struct model *model = backlog->model;
    double now_s = voices_now(&model->voices);
    backlog->is_standby = false;
    LIST_EACH (link, &model->clips.all) {
        const struct clip *clip = CONTAINER(link, struct clip, link);
        struct record *record = backlog_record(backlog, &clip->object);
        if (record->is_refused)
            owe_whole(backlog, record);
        record->is_refused = false;
    }
    LIST_EACH (link, &model->voices.all)
        promote_voice(backlog, CONTAINER(link, struct voice, link), now_s);
    backlog->is_due |= !list_is_empty(&backlog->voices) || buffer_size(&backlog->removals);
    model_change_daemon(model, backlog->daemon);
}
