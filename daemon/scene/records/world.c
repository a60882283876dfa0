#include "daemon/scene/records/world.h"

#include <math.h>

void limit_group_init(struct limit_group *group)
{
    *group = (struct limit_group){.last_start_s = -INFINITY};
    list_init(&group->members);
}

uint64_t world_name_key(const char *name)
{
    uint64_t key = 0xcbf29ce484222325U; /* This is FNV-1a. */
    for (; *name; name++)
        key = (key ^ (unsigned char)*name) * 0x100000001b3U;
    return key ? key : 1;
}

void scene_account_init(struct scene_account *account)
{
    *account = (struct scene_account){0};
    list_init(&account->link);
    list_init(&account->worlds);
    list_init(&account->finished);
    list_init(&account->finished_link);
}

void world_init(struct world *world, uint64_t id, struct scene_account *account)
{
    *world = (struct world){.id = id,
                            .account = account,
                            .search_left = SEARCHED_A_BLOCK,
                            .volume = 1,
                            .duck = 1,
                            .next_due = NEVER,
                            .channels_changed = true};
    world->channels_fade_until_s = world->pitch_fades_until_s = -INFINITY;
    struct listener_args listener;
    table_init(&listener_table, &listener);
    listeners_set(&world->listeners, &listener);
    channel_tree_init(&world->tree);
    world_cues_init(&world->cues);
    struct channel_args defaults;
    table_init(&channel_table, &defaults);
    for (int number = 0; number < LIMIT_CHANNELS; number++) {
        struct channel *channel = &world->channels[number];
        table_init_fades(&channel_table, &defaults, channel->fades);
        channel->effect = defaults.effect;
        channel->treatment.dry = 1;
        channel->state = fade_steady(1);
        channel->trim = channel->progress = 1;
        channel->earlier_gain = fade_steady(1);
        channel->ancestry = channel->family = BIT(number);
        channel->gain = channel->duck = channel->pitch = channel->lowpass = 1;
        limit_group_init(&channel->group);
    }
    struct list *lists[] = {&world->to_update,   &world->update_next_block, &world->update_in_turn,
                            &world->real,        &world->unranked,          &world->link,
                            &world->starting,    &world->batches,           &world->denied,
                            &world->with_events, &world->account_link,      &world->turn_link,
                            &world->event_link};
    for (size_t i = 0; i < sizeof lists / sizeof(struct list *); i++)
        list_init(lists[i]);
}

static void count_in(struct world *world, uint64_t channels, int change)
{
    while (channels)
        world->channels[mask_take(&channels)].family_count += change;
}

void world_nest_channel(struct world *world, int number, int parent)
{
    const struct channel *moved = &world->channels[number];
    uint64_t before = moved->ancestry & ~BIT(number),
             after = parent < 0 ? 0 : world->channels[parent].ancestry;
    uint64_t changed = before ^ after;
    for (uint64_t family = moved->family; family;)
        world->channels[mask_take(&family)].ancestry ^= changed;
    for (uint64_t ancestors = changed; ancestors;)
        world->channels[mask_take(&ancestors)].family ^= moved->family;
    count_in(world, before & changed, -moved->family_count);
    count_in(world, after & changed, moved->family_count);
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
    count_in(voice->world, voice->world->channels[voice->args.channel].ancestry, 1);
}

void world_uncount_instance(struct voice *voice)
{
    voice_enter_phase(voice, VOICE_ACTIVE);
    if (list_is_empty(&voice->channel_link))
        return;
    voice->world->channels[voice->args.channel].group.count--;
    count_in(voice->world, voice->world->channels[voice->args.channel].ancestry, -1);
    list_remove(&voice->channel_link);
    if (voice->group)
        voice->group->count--;
    list_remove(&voice->group_link);
}

void world_set_effect(struct world *world, const struct effect *next, double now_s)
{
    struct world_effect *slot = &world->effects[next->args.effect];
    bool is_on = next->args.type != EFFECT_NONE;
    slot->change_s = HAS(&next->args, EFFECT_fade_at) ? next->args.fade_at : now_s;
    /* An effect that has only now been turned on fades in by its input. */
    if (is_on && !slot->is_on)
        slot->gain = fade_steady(next->args.gain);
    else if (next->args.gain != slot->gain.to)
        fade_retarget(&slot->gain, next->args.gain, slot->change_s, next->args.fade);
    if (is_on)
        slot->effect = *next;
    slot->effect.args.fade = next->args.fade;
    slot->is_on = is_on;
    slot->serial++;
    world->used_effects |= is_on ? BIT(next->args.effect) : 0;
}

void world_publish_effects(struct world *world, double now_s)
{
    while (world->changed_effects)
        world_set_effect(world, &world->next_effects[mask_take(&world->changed_effects)], now_s);
}

void world_add_send(const struct world *world, struct sound *sound, struct sound_send send)
{
    int at = 0;
    while (at < sound->send_count && sound->sends[at].effect != send.effect)
        at++;
    if (at < sound->send_count && sound->sends[at].gain >= send.gain)
        return;
    if (at == MAX_SOUND_SENDS) {
        if (!world->effects[send.effect].is_on)
            return;
        for (at = 0; at < MAX_SOUND_SENDS && world->effects[sound->sends[at].effect].is_on;)
            at++;
        if (at == MAX_SOUND_SENDS) {
            sound->dropped_effects |= (uint32_t)BIT(send.effect);
            return;
        }
        sound->fed_effects &= (uint32_t)~BIT(sound->sends[at].effect);
    }
    if (at == sound->send_count)
        sound->send_count++;
    sound->sends[at] = send;
    sound->fed_effects |= (uint32_t)BIT(send.effect);
}
