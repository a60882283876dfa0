#include "daemon/scene/world_commands.h"

#include "daemon/scene/ducking.h"

#include <string.h>
#include <sys/param.h>

#define MOTION_FIELDS (BIT(VOICE_position) | BIT(VOICE_velocity))

/* After this, the sound of every real voice and the doppler of every virtual one are worked out again. */
static void mark_space_changed(struct world *world)
{
    world->sweep_left = world->columns.count;
    world->sounds_changed = true;
    world_mark_levels_changed(world);
}

static void move_voice(struct command_context *context, const struct move_layout *layout, const char *record)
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
        columns_write_position(&context->world->columns, voice);
        return;
    }
    voice_start_fades(voice, context->scene->time_s, layout->mask, NULL);
    world_queue_update(voice);
}

void world_command_move(struct command_context *context, const struct move_command *move)
{
    const char *record = (const char *)(move + 1);
    for (size_t i = 0; i < move->count; i++, record += move->layout.record_bytes)
        move_voice(context, &move->layout, record);
    if (move->layout.mask & MOTION_FIELDS)
        mark_space_changed(context->world);
    world_mark_levels_changed(context->world);
}

void world_command_listener(struct command_context *context, const struct listener_args *listener)
{
    context->world->listener.args = *listener;
    listener_orient(&context->world->listener);
    mark_space_changed(context->world);
}

static void fade_channel(struct command_context *context, struct fade *fade, float to, double start_s,
                         double length_s)
{
    struct world *world = context->world;
    if (length_s == 0 && start_s <= context->scene->time_s)
        *fade = fade_steady(to);
    else
        fade_retarget(fade, to, start_s, length_s);
    world->channels_fade_until_s = MAX(world->channels_fade_until_s, start_s + length_s);
    world->channels_changed = true;
}

void world_command_channel(struct command_context *context, const struct channel_args *args)
{
    struct world *world = context->world;
    struct channel *channel = &world->channels[args->channel];
    double start_s = HAS(args, CHANNEL_fade_at) ? args->fade_at : context->scene->time_s;
    for (uint64_t mask = args->present & CHANNEL_FADING; mask;) {
        int number = mask_take(&mask);
        fade_channel(context, &channel->fades[channel_fade_index(number)],
                     table_float(&channel_table, args, number), start_s, args->fade);
    }
    if (HAS(args, CHANNEL_pitch))
        world->pitch_fades_until_s = MAX(world->pitch_fades_until_s, start_s + args->fade);
    channel_args_apply(&world->tree, args);
    if (HAS(args, CHANNEL_parent)) {
        for (int number = 0; number < LIMIT_CHANNELS; number++)
            world->channels[number].ancestry = channel_ancestry(&world->tree, number);
        world->channels_changed = world->ducks_changed = true;
    }
    context->update_all |= (args->present & (BIT(CHANNEL_pitch) | BIT(CHANNEL_parent) | BIT(CHANNEL_paused) |
                                             BIT(CHANNEL_pausable))) != 0;
}

void world_command_state(struct command_context *context, const struct state_command *state)
{
    struct world *world = context->world;
    const struct state_args *args = &state->args;
    double start_s = HAS(args, STATE_fade_at) ? args->fade_at : context->scene->time_s;
    for (int number = 0; HAS(args, STATE_gains) && number < LIMIT_CHANNELS; number++)
        fade_channel(context, &world->channels[number].state, state->gains[number], start_s, args->fade);
    if (HAS(args, STATE_paused) && args->paused != world->paused) {
        world->paused = args->paused;
        context->update_all = true;
    }
}

void world_command_limit(struct command_context *context, const struct limit_command *limit)
{
    struct limit_group *group =
        limit->group ? limit->group : &context->world->channels[limit->args.channel].group;
    group->instances = limit->args.instances;
    group->steal = (enum steal_policy)limit->args.steal;
    group->interval_s = limit->args.interval;
}

void world_command_duck(struct command_context *context, const struct duck_args *duck)
{
    ducking_set(context->world, duck);
}

void world_command_curve(struct command_context *context, const struct curve_command *curve)
{
    *curve->falloff = curve->points;
    mark_space_changed(context->world);
}

void world_command_reverb(struct command_context *context, const struct reverb_args *reverb)
{
    context->world->reverb = *reverb;
    context->world->reverb_serial++;
    mark_space_changed(context->world);
}

void world_command_grow(struct command_context *context, const struct grow_command *grow)
{
    columns_grow(&context->world->columns, grow->memory, grow->capacity);
}

void world_command_volume(struct command_context *context, const float *volume)
{
    context->update_all |= (*volume > 0) != (context->world->volume > 0);
    context->world->volume = *volume;
    mark_space_changed(context->world);
}
