#include "daemon/scene/world_commands.h"

#include "daemon/scene/budget.h"
#include "daemon/scene/ducking.h"
#include "daemon/scene/records/channel_effects.h"
#include "daemon/scene/voice_commands.h"

#include <string.h>
#include <sys/param.h>

#define MOTION_FIELDS (BIT(VOICE_position) | BIT(VOICE_velocity))

/* After this, the sound of every real voice and the doppler of every virtual one are worked out again. */
static void mark_space_changed(struct world *world)
{
    /* The sweep counts the rows when it begins, because more voices may start before then. */
    world->sweep_left = INT32_MAX;
    world->sounds_changed = true;
    world_mark_levels_changed(world);
}

static void move_voice(const struct scene *scene, struct world *world, const struct move_layout *layout,
                       const char *record)
{
    struct voice *voice;
    memcpy(&voice, record, sizeof(struct voice *));
    if (voice->phase == VOICE_ENDED)
        return;
    uint64_t id = voice->args.voice, present = voice->args.present;
    bool was_positioned = voice->args.position.set;
    move_read(layout, record, &voice->args);
    voice->args.voice = id;
    voice->args.present = present;
    if (was_positioned && !(layout->mask & ~MOTION_FIELDS)) {
        /* The ranking needs only the row, and the sweep in world_update.c will refresh the doppler. */
        columns_write_position(&world->columns, voice);
        return;
    }
    voice_start_fades(voice, scene->time_s, layout->mask, NULL);
    world_queue_update(voice);
}

void world_command_move(struct scene *scene, struct world *world, const struct move_command *move)
{
    const char *record = (const char *)(move + 1);
    for (size_t i = 0; i < move->count; i++, record += move->layout.record_bytes)
        move_voice(scene, world, &move->layout, record);
    budget_charge(scene, (int64_t)move->count * (move->layout.mask & ~MOTION_FIELDS ? 2 : 1) * WORK_MOVE);
    if (move->layout.mask & MOTION_FIELDS)
        mark_space_changed(world);
    world_mark_levels_changed(world);
}

void world_command_listener(struct scene *scene, struct world *world, const struct listener_args *listener)
{
    (void)scene;
    listeners_set(&world->listeners, listener);
    mark_space_changed(world);
}

/* Has the channels follow a fade that has just been given a new target. */
static void follow_fade(const struct scene *scene, struct world *world, struct fade *fade)
{
    world->channels_fade_until_s = MAX(world->channels_fade_until_s, fade_end_s(fade));
    world->channels_changed = true;
    if (fade->length_s == 0 && fade->start_s <= scene->time_s)
        *fade = fade_steady(fade->to);
}

/* A fade that has yet to start is taken back by one that starts sooner. */
static void keep_earlier_gain(const struct scene *scene, struct channel *channel, double start_s)
{
    struct fade *gain = &channel->fades[channel_fade_index(CHANNEL_gain)];
    *gain = channel->earlier_gain = *channel_gain_fade(channel, MAX(start_s, scene->time_s));
}

void world_command_channel(struct scene *scene, struct world *world, const struct channel_args *args)
{
    struct channel *channel = &world->channels[args->channel];
    double start_s = HAS(args, CHANNEL_fade_at) ? args->fade_at : scene->time_s;
    if (HAS(args, CHANNEL_gain))
        keep_earlier_gain(scene, channel, start_s);
    for (uint64_t mask = args->present & CHANNEL_FADING; mask;) {
        int number = mask_take(&mask);
        channel_fade_retarget(channel->fades, number, table_float(&channel_table, args, number), start_s,
                              args->fade);
        follow_fade(scene, world, &channel->fades[channel_fade_index(number)]);
    }
    if (HAS(args, CHANNEL_effect)) {
        channel->effect = args->effect;
        world->channels_changed = true;
    }
    if (args->present & CHANNEL_TREATING_FIELDS)
        world->treating_channels |= BIT(args->channel);
    if (HAS(args, CHANNEL_pitch))
        world->pitch_fades_until_s = MAX(world->pitch_fades_until_s, start_s + args->fade);
    channel_args_apply(&world->tree, args);
    if (HAS(args, CHANNEL_parent)) {
        world_nest_channel(world, args->channel, (int)world->tree.parents[args->channel]);
        budget_charge(scene, LIMIT_CHANNELS / CHANNELS_A_WORK);
        world->channels_changed = world->ducks_changed = true;
    }
    world->all_changed |= (args->present & (BIT(CHANNEL_pitch) | BIT(CHANNEL_parent) | BIT(CHANNEL_paused) |
                                            BIT(CHANNEL_pausable))) != 0;
}

void world_command_state(struct scene *scene, struct world *world, const struct state_command *state)
{
    const struct state_args *args = &state->args;
    double start_s = HAS(args, STATE_fade_at) ? args->fade_at : scene->time_s;
    for (int number = 0; HAS(args, STATE_gains) && number < LIMIT_CHANNELS; number++) {
        fade_retarget(&world->channels[number].state, state->gains[number], start_s, args->fade);
        follow_fade(scene, world, &world->channels[number].state);
    }
    budget_charge(scene, LIMIT_CHANNELS / 2);
    if (HAS(args, STATE_paused) && args->paused != world->paused) {
        world->paused = args->paused;
        world->all_changed = true;
    }
}

void world_command_limit(struct scene *scene, struct world *world, const struct limit_command *limit)
{
    (void)scene;
    struct limit_group *group = limit->group ? limit->group : &world->channels[limit->args.channel].group;
    group->instances = limit->args.instances;
    group->steal = (enum steal_policy)limit->args.steal;
    group->interval_s = limit->args.interval;
}

void world_command_duck(struct scene *scene, struct world *world, const struct duck_args *duck)
{
    (void)scene;
    ducking_set(world, duck);
}

void world_command_curve(struct scene *scene, struct world *world, const struct curve_command *curve)
{
    (void)scene;
    *curve->falloff = curve->points;
    mark_space_changed(world);
}

void world_command_effect(struct scene *scene, struct world *world, const struct effect *effect)
{
    const struct effect_args *args = &effect->args;
    struct fade *presence = &world->effect_presence[args->effect];
    float is_on = args->type != EFFECT_NONE ? 1 : 0;
    if (presence->to != is_on) {
        fade_retarget(presence, is_on, HAS(args, EFFECT_fade_at) ? args->fade_at : scene->time_s, args->fade);
        follow_fade(scene, world, presence);
    }
    world->next_effects[effect->args.effect] = *effect;
    world->changed_effects |= BIT(effect->args.effect);
    mark_space_changed(world);
}

void world_command_zone(struct scene *scene, struct world *world, const struct zone_command *command)
{
    (void)scene;
    struct zones *zones = world->zones = command->zones;
    struct zone_row *row = &zones->rows[command->row];
    if (command->zone) {
        bool is_new = command->row == zones->count;
        *row = (struct zone_row){command->zone->shape, !is_new && row->is_near, command->zone};
        zones->count += is_new;
    } else {
        *row = zones->rows[--zones->count];
    }
    zones->has_changed = true;
    world_mark_levels_changed(world);
}

void world_command_hrtf(struct scene *scene, struct world *world, const struct wish_args *wish)
{
    world->next_hrtf_wish = (enum hrtf_mode)wish->mode;
    world->wish_serial = ++scene->last_serial;
}

void world_command_reload(struct scene *scene, struct world *world, const struct reload_command *reload)
{
    (void)world;
    voice_reload(scene, reload->voice, &reload->media);
}

void world_command_grow(struct scene *scene, struct world *world, const struct grow_command *grow)
{
    budget_charge(scene, world->columns.count / 2);
    columns_grow(&world->columns, grow->memory, grow->capacity);
}

void world_command_trims(struct scene *scene, struct world *world, const struct trims *trims)
{
    budget_charge(scene, LIMIT_CHANNELS / CHANNELS_A_WORK);
    /* With the last trim gone, trims_resolve does nothing. */
    if (!(trims->trimmed | trims->muted | trims->soloed))
        for (int number = 0; number < LIMIT_CHANNELS; number++)
            world->channels[number].trim = 1;
    world->trims = *trims;
    world->channels_changed = true;
}

void world_command_meter(struct scene *scene, struct world *world, const struct meter_request *meter)
{
    (void)scene;
    bool took_sources = world_takes_sources(world);
    world->meter = *meter;
    world->all_changed |= took_sources != world_takes_sources(world);
}

void world_command_volume(struct scene *scene, struct world *world, const float *volume)
{
    (void)scene;
    world->all_changed |= (*volume > 0) != (world->volume > 0);
    world->volume = *volume;
    mark_space_changed(world);
}
