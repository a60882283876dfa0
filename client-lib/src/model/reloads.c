#include "client-lib/src/model/reloads.h"

#include "client-lib/src/model/loops.h"
#include "client-lib/src/model/playhead.h"
#include "protocol/base/rounding.h"

#include <sys/param.h>

bool reload_begin(struct model *model, struct clip *clip, struct asset *asset)
{
    if (!clip_add_successor(&model->clips, clip, asset))
        return false;
    /* With a daemon, the replica first copies the old sound out of it. */
    if (asset->state == ASSET_FAILED && (model->context.in_outage || !asset_depends_on_file(clip->asset)))
        reload_fail(model, clip);
    return true;
}

void reload_fail(struct model *model, struct clip *clip)
{
    asset_drop_partial_copy(&model->assets, clip->asset);
    asset_tell_failed_reload(&model->assets, clip->successor->asset, clip->object.id);
    clip_drop_successor(&model->clips, clip);
}

/* A daemon that has the voice follows the same rule. */
static void carry_repeats_over(const struct model *model, struct voice *voice, struct asset *next)
{
    struct asset *present = voice->asset;
    struct timeline before, after;
    if (voice->args.repeat <= 1 || !playhead_timeline(voice, &before))
        return;
    voice->asset = next;
    playhead_timeline(voice, &after);
    voice->asset = present;
    double offset_s = playhead_offset(&model->mix, voice, voices_now(&model->voices));
    int32_t repeat = timeline_repeat_carried(&before, round_nearest(offset_s * present->facts.rate), &after,
                                             round_nearest(offset_s * next->facts.rate));
    voice->args.repeat = MIN(repeat, (int32_t)voice_table.fields[VOICE_repeat].max);
}

void reload_succeed(struct model *model, struct clip *clip)
{
    struct asset *next = clip->successor->asset;
    LIST_EACH (link, &model->voices.all) {
        struct voice *voice = CONTAINER(link, struct voice, link);
        if (voice->clip == clip)
            carry_repeats_over(model, voice, next);
    }
    bool had_failed = clip->asset->state == ASSET_FAILED;
    asset_replace(&model->assets, clip->asset, next);
    clip_drop_successor(&model->clips, clip);
    if (had_failed)
        loops_retry_clip(model->loops, clip);
}
