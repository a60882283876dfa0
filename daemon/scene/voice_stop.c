#include "daemon/scene/voice_stop.h"

#include "daemon/scene/voice_clock.h"

void voice_release_source(struct scene *scene, struct voice *voice, enum release_mode mode)
{
    if (!voice->source)
        return;
    scene->hooks.release_source(scene->hooks.owner, voice, mode);
    voice->source = NULL;
    voice->world->columns.real[voice->row] = false;
    list_remove(&voice->ranking_link);
    voice->world->real_count--;
    scene->real_count--;
    world_mark_levels_changed(voice->world);
}

void voice_fade_out(struct voice *voice, double start_s, double length_s)
{
    if (voice->phase == VOICE_STOPPING &&
        voice->fade_out.start_s + voice->fade_out.length_s <= start_s + length_s)
        return;
    voice_enter_phase(voice, VOICE_STOPPING);
    world_uncount_instance(voice);
    fade_retarget(&voice->fade_out, 0, start_s, length_s);
    voice->fading_until_s = MAX(voice->fading_until_s, start_s + length_s);
    world_queue_update(voice);
}

void voice_await_replacement(struct voice *voice, struct voice *replacement, double length_s)
{
    world_uncount_instance(voice);
    voice->replaced_fade_s = length_s;
    list_append(&replacement->replaced, &voice->replaced_link);
}

void voice_fade_out_replaced(struct voice *voice, double start_s)
{
    LIST_EACH (link, &voice->replaced) {
        struct voice *old = CONTAINER(link, struct voice, replaced_link);
        list_remove(link);
        voice_fade_out(old, start_s, old->replaced_fade_s);
        voice->world->sounds_changed = true;
    }
}

void voice_schedule_followers(const struct scene *scene, struct voice *voice, bool timed, double start_frame)
{
    LIST_EACH (link, &voice->followers) {
        struct voice *follower = CONTAINER(link, struct voice, follower_link);
        list_remove(link);
        voice_schedule(scene, follower, start_frame);
        follower->args.present &= ~BIT(VOICE_at);
        follower->args.present |= timed ? BIT(VOICE_at) : 0;
        world_queue_update(follower);
    }
}

void voice_end(struct scene *scene, struct voice *voice, enum end_reason reason, const char *cause)
{
    struct world *world = voice->world;
    list_remove(&voice->replaced_link);
    voice_fade_out_replaced(voice, scene->time_s);
    voice_release_source(scene, voice, reason == END_FINISHED ? RELEASE_FINISHED : RELEASE_FADE);
    voice_schedule_followers(scene, voice, false, 0);
    world_uncount_instance(voice);
    list_remove(&voice->work_link);
    list_remove(&voice->ranking_link);
    list_remove(&voice->follower_link);
    if (voice->row >= 0)
        columns_remove(&world->columns, voice);
    world_mark_levels_changed(world);
    voice_enter_phase(voice, VOICE_ENDED);
    voice->reason = reason;
    voice->cause = cause;
    world->totals.ended[reason]++;
    scene->totals.ended[reason]++;
    voice->events &= VOICE_EVENT_PLAYED;
    scene_post_event(scene, voice, VOICE_EVENT_ENDED);
}
