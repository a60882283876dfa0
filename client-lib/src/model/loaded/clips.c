#include "client-lib/src/model/loaded/clips.h"

#include <stdlib.h>

enum { LONGEST_KEYED_CLIP_S = 3600 };

void clips_init(struct clips *clips, struct context *context, struct assets *assets)
{
    *clips = (struct clips){.context = context, .assets = assets};
    list_init(&clips->all);
    list_init(&clips->reloads);
}

void clips_finish(struct clips *clips)
{
    HASH_CLEAR(hh, clips->by_key);
    LIST_EACH (link, &clips->reloads)
        clip_drop_successor(clips, CONTAINER(link, struct clip, reload_link));
    /* The newest goes first, because a set is newer than the clips that it holds. */
    while (!list_is_empty(&clips->all)) {
        struct clip *clip = CONTAINER(clips->all.previous, struct clip, link);
        clip->holders = 1;
        clip_release(clips, clip);
    }
}

struct clip *clips_find(const struct clips *clips, uint64_t id)
{
    struct clip *clip = objects_find(&clips->context->objects, id, OBJECT_CLIP);
    return clip && !clip->is_unloaded ? clip : NULL;
}

struct clip *clips_find_keyed(const struct clips *clips, uint64_t key)
{
    struct clip *clip;
    HASH_FIND(hh, clips->by_key, &key, sizeof key, clip);
    return clip;
}

static void dispose_of_parts(struct clips *clips, struct clip *clip)
{
    asset_free(clips->assets, clip->asset);
    generators_retire(&clips->context->generators, clip->generator);
    free(clip->members);
}

void clip_hold(struct clip *clip)
{
    if (clip)
        clip->holders++;
}

void clip_release(struct clips *clips, struct clip *clip)
{
    if (!clip || --clip->holders)
        return;
    clip_drop_successor(clips, clip);
    for (int i = 0; clip->members && i < clip->variation.count; i++)
        clip_release(clips, clip->members[i]);
    objects_remove(&clips->context->objects, &clip->object);
    list_remove(&clip->link);
    clips->count--;
    dispose_of_parts(clips, clip);
    free(clip);
}

void clip_unload(struct clips *clips, struct clip *clip)
{
    if (clip->is_keyed)
        HASH_DELETE(hh, clips->by_key, clip);
    clip->is_unloaded = true;
    clip_release(clips, clip);
}

static struct clip *allocate(struct clips *clips, const struct clip *draft)
{
    if (clips->count == LIMIT_CLIPS) {
        FAIL(QUOTA, "clip: a game may have at most %d; unload some", LIMIT_CLIPS);
        return NULL;
    }
    struct clip *clip = malloc(sizeof *clip);
    if (!clip) {
        fault_no_memory(last_fault());
        return NULL;
    }
    *clip = *draft;
    if (objects_add(&clips->context->objects, &clip->object, OBJECT_CLIP))
        return clip;
    free(clip);
    return NULL;
}

/* Makes a clip that takes over the draft's parts. */
static struct clip *add(struct clips *clips, struct clip *draft)
{
    struct clip *clip = allocate(clips, draft);
    if (!clip) {
        dispose_of_parts(clips, draft);
        return NULL;
    }
    clip->holders = 1;
    list_init(&clip->link);
    list_init(&clip->reload_link);
    list_append(&clips->all, &clip->link);
    clips->count++;
    if (clip->asset && !clip->is_unloaded)
        asset_set_owner(clips->assets, clip->asset, &clip->object);
    return clip;
}

struct clip *clip_make(struct clips *clips, struct asset *asset)
{
    return add(clips, &(struct clip){.asset = asset});
}

void clip_drop_successor(struct clips *clips, struct clip *clip)
{
    if (!clip->successor)
        return;
    clip_release(clips, clip->successor);
    clip->successor = NULL;
    list_remove(&clip->reload_link);
    clips->assets->loading--;
}

/* A successor is made as an unloaded clip, so it has no handle and no events. It counts as loading for as
 * long as it lives. */
bool clip_add_successor(struct clips *clips, struct clip *clip, struct asset *asset)
{
    if (clips->count == LIMIT_CLIPS) {
        if (!clip->successor) {
            asset_free(clips->assets, asset);
            return FAIL(QUOTA, "clip: a game may have at most %d, and a reload counts as one; unload some",
                        LIMIT_CLIPS);
        }
        clip_drop_successor(clips, clip);
    }
    struct clip *successor = add(clips, &(struct clip){.asset = asset, .is_unloaded = true});
    if (!successor)
        return false;
    clip_drop_successor(clips, clip);
    clip->successor = successor;
    list_append(&clips->reloads, &clip->reload_link);
    clips->assets->loading++;
    return true;
}

struct clip *clip_make_keyed(struct clips *clips, uint64_t key, struct generator *generator)
{
    struct clip draft = {.key = key, .generator = generator};
    float seconds = generator->given.seconds;
    if (seconds > 0 && seconds <= LONGEST_KEYED_CLIP_S)
        draft.asset = asset_make();
    else
        FAIL(INVALID, "seconds: %g is not between 0 and %d", (double)seconds, LONGEST_KEYED_CLIP_S);
    if (!draft.asset) {
        dispose_of_parts(clips, &draft);
        return NULL;
    }
    struct clip *clip = add(clips, &draft);
    if (!clip)
        return NULL;
    HASH_ADD(hh, clips->by_key, key, sizeof key, clip);
    if (!clip->hh.tbl) {
        clip_release(clips, clip);
        fault_no_memory(last_fault());
        return NULL;
    }
    clip->is_keyed = true;
    generators_add(&clips->context->generators, generator, clip->object.id);
    return clip;
}

static bool read_set(const struct clips *clips, struct clip *set, const foley_variations *given)
{
    struct variations_args args = {.seed = (int64_t)given->seed};
    PUT(&args, VARIATIONS, gain_min, given->gain_min);
    PUT(&args, VARIATIONS, gain_max, given->gain_max);
    PUT(&args, VARIATIONS, pitch_min, given->pitch_min);
    PUT(&args, VARIATIONS, pitch_max, given->pitch_max);
    if (!given->clips)
        return FAIL(INVALID, "clips: it is NULL");
    if (!table_check(&variations_table, &args, args.present, last_fault()) ||
        !variations_read(&set->variation, &args, given->count, last_fault()))
        return false;
    if (!(set->members = calloc(given->count, sizeof(struct clip *))))
        return fault_no_memory(last_fault());
    for (uint32_t i = 0; i < given->count; i++)
        if (!(set->members[i] = clips_find(clips, given->clips[i].id)) || set->members[i]->members)
            return FAIL(NOT_FOUND, "clips: entry %u is not a clip", (unsigned)i);
    return true;
}

struct clip *clip_make_set(struct clips *clips, const foley_variations *given)
{
    struct clip draft = {0};
    if (!read_set(clips, &draft, given)) {
        dispose_of_parts(clips, &draft);
        return NULL;
    }
    struct clip *set = add(clips, &draft);
    for (int i = 0; set && i < set->variation.count; i++)
        clip_hold(set->members[i]);
    return set;
}

bool clip_may_play(const struct clip *named, const struct clip *clip)
{
    for (int i = 0; named && named->members && i < named->variation.count; i++)
        if (named->members[i] == clip)
            return true;
    return named == clip;
}

void clip_set_limit(struct clips *clips, struct clip *clip, const struct limit_args *limit)
{
    clip->limit = *limit;
    objects_note_change(&clips->context->objects, &clip->object, CHANGED_LIMIT);
}

/* A set has failed if any member has, and is loaded when all are. */
bool clip_describe(const struct clip *clip, foley_clip_info *info)
{
    struct loaded_args facts = clip->asset ? clip->asset->facts : (struct loaded_args){0};
    *info = (foley_clip_info){.state = FOLEY_CLIP_LOADED,
                              .rate = facts.rate,
                              .channels = facts.channels,
                              .frames = facts.frames,
                              .loop_start = facts.loop_start,
                              .loop_end = facts.loop_end,
                              .duration = facts.rate ? (double)facts.frames / facts.rate : 0};
    const struct asset *failed = NULL;
    for (int i = 0; i < (clip->asset ? 1 : clip->variation.count); i++) {
        const struct asset *asset = clip->asset ? clip->asset : clip->members[i]->asset;
        if (asset->state == ASSET_FAILED)
            failed = asset;
        if (!asset_is_settled(asset))
            info->state = FOLEY_CLIP_LOADING;
    }
    if (!failed)
        return true;
    info->state = FOLEY_CLIP_FAILED;
    return fault_set(last_fault(), failed->failure_code, "%s",
                     failed->failure ? failed->failure : "it failed to load");
}
