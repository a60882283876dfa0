#include "daemon/scene/records/scene.h"

#include <sys/param.h>

void scene_init(struct scene *scene, const struct scene_config *config, const struct scene_hooks *hooks,
                struct candidate *heap)
{
    *scene = (struct scene){.config = *config, .hooks = *hooks, .time_s = config->start_s, .heap = heap};
    list_init(&scene->worlds);
    list_init(&scene->turns);
    list_init(&scene->worlds_with_events);
    list_init(&scene->accounts);
    list_init(&scene->accounts_with_batches);
}

void scene_add_world(struct scene *scene, struct world *world)
{
    if (!list_is_empty(&world->link))
        return;
    list_append(&scene->worlds, &world->link);
    list_append(&scene->turns, &world->turn_link);
    scene->account_count += list_is_empty(&world->account->worlds);
    list_join(&scene->accounts, &world->account->link);
    list_append(&world->account->worlds, &world->account_link);
    world->send_law = &scene->send_law;
    world->is_silenced = scene->is_silenced;
    world->index = 0;
    while (scene->index_in_use[world->index])
        world->index++;
    scene->index_in_use[world->index] = true;
}

void scene_remove_world(struct scene *scene, struct world *world)
{
    list_remove(&world->event_link);
    list_remove(&world->turn_link);
    list_remove(&world->account_link);
    if (list_is_empty(&world->account->worlds)) {
        list_remove(&world->account->link);
        scene->account_count--;
    }
    scene->totals.ended[END_STOPPED] += (uint64_t)world->columns.count;
    scene->hooks.forget_world(scene->hooks.owner, world);
    scene->index_in_use[world->index] = false;
    list_remove(&world->link);
}

void scene_advance(struct scene *scene, int64_t frames)
{
    scene->now += frames;
    scene->time_s = scene->config.start_s + (double)scene->now / scene->config.rate;
}

int64_t scene_next_change(const struct scene *scene)
{
    int64_t next = NEVER;
    LIST_EACH (link, &scene->worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        bool busy = world_has_backlog(world) || !list_is_empty(&world->batches) ||
                    !list_is_empty(&world->to_update) || !list_is_empty(&world->update_next_block) ||
                    !list_is_empty(&world->update_in_turn) || world->levels_changed || world->rank_due ||
                    world->channels_changed || (world->columns.count && world->sweep_left) ||
                    (world->columns.count && scene->time_s <= world->channels_fade_until_s);
        next = MIN(next, busy ? scene->now + 1 : MIN(world->next_due, world->cues.next_due));
    }
    return next;
}

bool scene_expects_sound(const struct scene *scene)
{
    return scene->now < scene->expected_until;
}

enum hrtf_mode scene_latest_wish(const struct scene *scene)
{
    const struct world *latest = NULL;
    LIST_EACH (link, &scene->worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        latest = !latest || world->wish_serial > latest->wish_serial ? world : latest;
    }
    return latest ? latest->next_hrtf_wish : HRTF_AUTO;
}

void scene_post_event(struct scene *scene, struct voice *voice, unsigned events)
{
    voice->events |= events;
    list_join(&voice->world->with_events, &voice->event_link);
    list_join(&scene->worlds_with_events, &voice->world->event_link);
}

bool scene_take_event(struct scene *scene, struct voice_event *event)
{
    if (list_is_empty(&scene->worlds_with_events))
        return false;
    struct world *world = CONTAINER(scene->worlds_with_events.next, struct world, event_link);
    struct voice *voice = CONTAINER(world->with_events.next, struct voice, event_link);
    *event = (struct voice_event){.voice = voice,
                                  .kinds = voice->events,
                                  .reason = voice->reason,
                                  .cause = voice->cause,
                                  .played = voice->fed.played,
                                  .anchor = voice->anchor,
                                  .dropped_effect = sound_first_slot(voice->dropped_effects)};
    voice->events = 0;
    /* A report holds one cue or beat, so a voice may take several. */
    if ((event->kinds & VOICE_EVENT_CUE) && voice->schedule->unreported) {
        schedule_take_report(voice->schedule, &event->cue);
        voice->events = voice->schedule->unreported ? VOICE_EVENT_CUE : 0;
    } else {
        event->kinds &= ~(unsigned)VOICE_EVENT_CUE;
    }
    if (!voice->events)
        list_remove(&voice->event_link);
    if (list_is_empty(&world->with_events))
        list_remove(&world->event_link);
    return true;
}
