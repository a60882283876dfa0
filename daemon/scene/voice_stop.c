#include "daemon/scene/voice_stop.h"

#include "daemon/scene/budget.h"
#include "daemon/scene/voice_clock.h"

enum { ALWAYS_WOKEN = 8 };

/* A cut takes at least this long, so that it does not click. */
#define SHORTEST_CUT_S 0.005

void voice_release_source(struct scene *scene, struct voice *voice, enum release_mode mode)
{
    if (!voice->source)
        return;
    scene->hooks.release_source(scene->hooks.owner, voice, mode);
    voice->source = NULL;
    voice_publish_looping(scene, voice);
    voice->world->columns.real[voice->row] = false;
    list_remove(&voice->ranking_link);
    voice->world->real_count--;
    scene->real_count--;
    world_mark_levels_changed(voice->world);
}

/* A fade can begin on its exact frame only if the source has not yet read the samples there. The mixer sees a
 * cut at once, so the commands of a batch, which must all be heard together, make none. */
static bool can_be_cut(const struct scene *scene, const struct voice *voice, double start_frame)
{
    if (!voice->source || !voice->sound.cut || voice->phase == VOICE_STOPPING ||
        voice->world->phase == WORLD_IN_BATCH || start_frame < (double)scene->now)
        return false;
    double place = voice_place(voice, (int64_t)start_frame) + voice_source_lead(scene, voice);
    return place + 1 >= (double)scene->hooks.source_read_until(voice->source);
}

void voice_fade_out(const struct scene *scene, struct voice *voice, double start_s, double length_s)
{
    if (voice->phase == VOICE_STOPPING &&
        voice->fade_out.start_s + voice->fade_out.length_s <= start_s + length_s)
        return;
    double start_frame = round((start_s - scene->config.start_s) * scene->config.rate);
    bool is_cut = can_be_cut(scene, voice, start_frame);
    if (is_cut) {
        length_s = MAX(length_s, SHORTEST_CUT_S);
        voice->schedule->cut =
            (struct cut){start_frame, length_s * scene->config.rate, (enum fade_shape)voice->args.fade_shape};
    }
    voice_enter_phase(voice, VOICE_STOPPING);
    world_uncount_instance(voice);
    /* A cut lowers the samples themselves, so `fade_out` then only says when the voice ends. */
    fade_retarget(&voice->fade_out, is_cut ? 1 : 0, start_s, length_s);
    voice->fading_until_s = MAX(voice->fading_until_s, start_s + length_s);
    world_queue_update(voice);
}

void voice_await_replacement(struct voice *voice, struct voice *replacement, double length_s)
{
    world_uncount_instance(voice);
    voice->replaced_fade_s = length_s;
    list_append(&replacement->replaced, &voice->replaced_link);
}

void voice_forget_replacement(struct voice *voice)
{
    if (list_is_empty(&voice->replaced_link))
        return;
    list_remove(&voice->replaced_link);
    if (voice->phase == VOICE_ACTIVE)
        world_count_instance(voice);
}

/* Any number of voices may wait for one. A few are always dealt with, and more while the allowance lasts. For
 * the rest, that voice is updated again. */
static bool must_defer(struct scene *scene, struct voice *voice, int done)
{
    budget_charge(scene, WORK_VISIT);
    if (done < ALWAYS_WOKEN || budget_left(scene) > 0)
        return false;
    world_queue_update(voice);
    return true;
}

void voice_fade_out_replaced(struct scene *scene, struct voice *voice, double start_s)
{
    for (int done = 0; !list_is_empty(&voice->replaced) && !must_defer(scene, voice, done); done++) {
        struct voice *old = CONTAINER(voice->replaced.next, struct voice, replaced_link);
        if (voice->phase == VOICE_ENDED && end_calls_off_crossfade(voice->reason)) {
            voice_forget_replacement(old);
            continue;
        }
        list_remove(&old->replaced_link);
        voice_fade_out(scene, old, start_s, old->replaced_fade_s);
        voice->world->sounds_changed = true;
    }
}

void voice_schedule_followers(struct scene *scene, struct voice *voice, bool timed, double start_frame)
{
    for (int done = 0; !list_is_empty(&voice->followers) && !must_defer(scene, voice, done); done++) {
        struct voice *follower = CONTAINER(voice->followers.next, struct voice, follower_link);
        list_remove(&follower->follower_link);
        voice_schedule(scene, follower, start_frame);
        follower->args.present &= ~BIT(VOICE_at);
        follower->args.present |= timed ? BIT(VOICE_at) : 0;
        world_queue_update(follower);
    }
}

static void wake_dependants(struct scene *scene, struct voice *voice)
{
    voice_fade_out_replaced(scene, voice, scene->time_s);
    voice_schedule_followers(scene, voice, false, 0);
}

void voice_finish_end(struct scene *scene, struct voice *voice)
{
    struct world *world = voice->world;
    list_remove(&voice->work_link);
    voice_release_source(scene, voice, voice->reason == END_FINISHED ? RELEASE_FINISHED : RELEASE_FADE);
    list_remove(&voice->ranking_link);
    if (voice->row >= 0) {
        columns_remove(&world->columns, voice);
        world_mark_levels_changed(world);
    }
    wake_dependants(scene, voice);
    if (!list_is_empty(&voice->followers) || !list_is_empty(&voice->replaced))
        return;
    world->totals.ended[voice->reason]++;
    scene->totals.ended[voice->reason]++;
    voice->events &= VOICE_EVENT_PLAYED | VOICE_EVENT_DROPPED_SEND;
    scene_post_event(scene, voice, VOICE_EVENT_ENDED);
}

void voice_end(struct scene *scene, struct voice *voice, enum end_reason reason, const char *cause)
{
    struct world *world = voice->world;
    budget_charge(scene, WORK_VISIT + (int)mask_count(world->channels[voice->args.channel].ancestry) /
                                          CHANNELS_A_WORK);
    list_remove(&voice->replaced_link);
    list_remove(&voice->follower_link);
    if (voice->schedule)
        schedule_end(voice->schedule, &world->cues);
    world_uncount_instance(voice);
    voice_enter_phase(voice, VOICE_ENDED);
    voice->reason = reason;
    voice->cause = cause;
    if (voice->source && world->phase != WORLD_LIVE) {
        wake_dependants(scene, voice);
        world_queue_update(voice);
    } else {
        voice_finish_end(scene, voice);
    }
}
