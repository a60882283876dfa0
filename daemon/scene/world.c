#include "daemon/scene/world.h"

#include <math.h>

void limit_group_init(struct limit_group *group)
{
    *group = (struct limit_group){.last_start_s = -INFINITY};
    list_init(&group->members);
}

void world_init(struct world *world, uint64_t id)
{
    *world = (struct world){.id = id, .volume = 1, .duck = 1, .next_due = NEVER, .channels_changed = true};
    world->channels_fade_until_s = world->pitch_fades_until_s = -INFINITY;
    table_init(&listener_table, &world->listener.args);
    listener_orient(&world->listener);
    channel_tree_init(&world->tree);
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        struct channel *channel = &world->channels[number];
        for (int i = 0; i < CHANNEL_FADES; i++)
            channel->fades[i] = fade_steady(1);
        channel->state = fade_steady(1);
        channel->ancestry = BIT(number);
        channel->gain = channel->duck = channel->pitch = channel->lowpass = 1;
        limit_group_init(&channel->group);
    }
    struct list *lists[] = {&world->to_update, &world->update_next_block, &world->update_in_turn,
                            &world->real,      &world->unranked,          &world->link,
                            &world->starting};
    for (size_t i = 0; i < sizeof lists / sizeof(struct list *); i++)
        list_init(lists[i]);
}

static void join(struct limit_group *group, struct list *link)
{
    list_append(&group->members, link);
    group->count++;
}

void world_count_instance(struct voice *voice)
{
    if (voice->group)
        join(voice->group, &voice->group_link);
    join(&voice->world->channels[voice->args.channel].group, &voice->channel_link);
}

void world_uncount_instance(struct voice *voice)
{
    voice_enter_phase(voice, VOICE_ACTIVE);
    if (list_is_empty(&voice->channel_link))
        return;
    voice->world->channels[voice->args.channel].group.count--;
    list_remove(&voice->channel_link);
    if (voice->group)
        voice->group->count--;
    list_remove(&voice->group_link);
}
