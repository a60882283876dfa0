#include "daemon/scene/commands.h"

#include "daemon/scene/ducking.h"
#include "daemon/scene/instance_limits.h"
#include "daemon/scene/space.h"

#include <string.h>
#include <sys/param.h>

/* A change to a SMOOTHED property takes this long, unless a `fade` is given. */
#define SMOOTHING_S 0.1

#define MOTION_FIELDS (BIT(VOICE_position) | BIT(VOICE_velocity))
#define TIMING_FIELDS \
    (BIT(VOICE_offset) | BIT(VOICE_at) | BIT(VOICE_fade) | BIT(VOICE_fade_at) | BIT(VOICE_loop))

struct context {
    struct scene *scene;
    struct world *world;
    struct voice *voice;
    bool touch_all; /* left to the end of the commands, so that many changes cost as one */
};

struct timeline voice_first_timeline(const struct voice_args *args, const struct format *format)
{
    bool own = HAS(args, VOICE_loop_start) || HAS(args, VOICE_loop_end);
    return timeline_make(format->frames, own ? args->loop_start : format->loop_start,
                         own ? args->loop_end : format->loop_end, args->repeat);
}

void voice_set_media(struct voice *voice, const struct voice_media *ready)
{
    voice->media = *ready;
    if (voice->kind != KIND_FED_STREAM)
        voice->timeline = voice_first_timeline(&voice->args, ready->format);
}

static void take_start_time(const struct scene *scene, struct voice *voice)
{
    voice_schedule(scene, voice, round((voice->args.at - scene->config.start_s) * scene->config.rate));
}

static void note_fade(struct voice *voice, const struct fade *fade)
{
    voice->fading_until_s = MAX(voice->fading_until_s, fade->start_s + fade->length_s);
}

/* What a client expects of a new voice, so that one that does just that needs no anchor. A count of seeks
 * that cannot match forces one, where the expectation is unknown. */
static void assume_anchor(const struct world *world, struct voice *voice, double at_s)
{
    const struct voice_args *args = &voice->args;
    float pitch = args->pitch * args->pitch_scale * world->channels[args->channel].pitch;
    bool unknown = isnan(at_s) || args->restored || HAS(args, VOICE_after) ||
                   at_s <= world->pitch_fades_until_s + LATE_S;
    voice->anchor = (struct anchor){args->offset, (double)pitch, HAS(args, VOICE_at) ? args->at : at_s,
                                    STATE_REAL,   args->repeat,  unknown ? -1 : 0};
}

/* A voice that only waits for its data does not start later in this sense. Otherwise the order in which files
 * happen to load would decide which voices a limit lets in. */
static bool starts_later(const struct scene *scene, const struct voice *voice, const struct voice *leader)
{
    const struct world *world = voice->world;
    const struct voice_args *args = &voice->args;
    if ((leader && !leader->ended) || (HAS(args, VOICE_at) && voice->start_frame > (double)scene->now))
        return true;
    return !args->restored && voice_is_paused(&world->tree, world->channels[args->channel].ancestry,
                                              world->paused, pause_traits_of(voice->kind, args));
}

static void run_start(struct context *context, const struct start_command *start)
{
    struct scene *scene = context->scene;
    struct world *world = context->world;
    struct voice *voice = context->voice;
    voice->serial = ++scene->admissions;
    scene->totals.started++;
    world->totals.started++;
    take_start_time(scene, voice);
    voice->awaits_admission = starts_later(scene, voice, start->leader);
    const char *refusal = NULL;
    if (voice_is_dropped(&world->tree, voice->args.channel, world->paused,
                         pause_traits_of(voice->kind, &voice->args)))
        refusal = "the world is paused";
    else if (!voice->awaits_admission)
        refusal = groups_admit(scene, voice);
    if (refusal) {
        voice_end(scene, voice, END_REFUSED, refusal);
        return;
    }
    columns_add(world, voice);
    columns_write(world, voice, 0);
    voice->place_at = scene->now;
    assume_anchor(world, voice, start->believed_at_s);
    voice->fade_in = (struct fade){voice->args.fade > 0 ? 0.0f : 1.0f, 1, INFINITY, voice->args.fade};
    if (voice->args.fade > 0 && HAS(&voice->args, VOICE_fade_at)) {
        voice->fade_in.start_s = voice->args.fade_at;
        note_fade(voice, &voice->fade_in);
    }
    /* What a restart brings back is in mid-sound, so it fades in. */
    voice->whole = !voice->args.restored || (voice->args.offset == 0 && voice->kind != KIND_FED_STREAM);
    if (start->leader && !start->leader->ended) {
        list_append(&start->leader->followers, &voice->follower_link);
        voice_touch(start->leader);
    }
    voice_touch(voice);
}

static void run_ready(struct context *context, const struct voice_media *ready)
{
    voice_set_media(context->voice, ready);
    voice_touch(context->voice);
}

static void start_fades(const struct scene *scene, struct voice *voice, uint64_t mask,
                        const struct voice_args *how)
{
    for (mask &= VOICE_FADING; mask;) {
        int number = mask_take(&mask);
        struct fade *fade = &voice->fades[voice_fade_index(number)];
        double length_s = (voice_table.fields[number].traits & SMOOTHED) && !voice->fresh ? SMOOTHING_S : 0;
        double start_s = how && HAS(how, VOICE_fade_at) ? how->fade_at : scene->time_s;
        if (how && HAS(how, VOICE_fade))
            length_s = how->fade;
        float to = table_float(&voice_table, &voice->args, number);
        if (length_s == 0 && start_s <= scene->time_s) {
            *fade = fade_steady(to);
        } else if (how || to != fade->to || length_s == 0) {
            fade_retarget(fade, to, start_s, length_s);
            note_fade(voice, fade);
        }
    }
}

static void fade_in_afresh(const struct scene *scene, struct voice *voice, double length_s)
{
    double start_s = MAX(voice->fade_in.start_s, scene->time_s);
    voice->fade_in = (struct fade){length_s > 0 ? 0.0f : 1.0f, 1, start_s, length_s};
    if (!isinf(start_s))
        note_fade(voice, &voice->fade_in);
}

static void seek(struct scene *scene, struct voice *voice, const struct voice_args *args)
{
    double offset_s = HAS(args, VOICE_offset) ? args->offset : voice_offset_s(scene, voice);
    bool was_heard = voice->placed && !voice->fresh;
    voice_release(scene, voice, PARTING_FADE);
    voice->args.offset = offset_s;
    if (HAS(args, VOICE_at) || (voice->placed && voice->start_frame <= (double)scene->now)) {
        voice->args.present &= ~BIT(VOICE_at);
        table_copy(&voice_table, &voice->args, args, args->present & BIT(VOICE_at));
        take_start_time(scene, voice);
    }
    voice->whole = offset_s == 0 || (voice->whole && !was_heard);
    voice->placed = false;
    voice->fresh = true;
}

static void set_looping(const struct scene *scene, struct voice *voice, bool loop)
{
    if (!voice->media.format) {
        voice->args.repeat = !loop;
        return;
    }
    int64_t place = (int64_t)ceil(voice_offset_s(scene, voice) * voice->media.format->rate - 1e-6);
    voice->timeline.repeat = timeline_repeat_after(&voice->timeline, place, loop);
}

static void run_set(struct context *context, const struct set_command *set)
{
    struct scene *scene = context->scene;
    struct voice *voice = context->voice;
    const struct voice_args *args = &set->args;
    table_copy(&voice_table, &voice->args, args, args->present & ~TIMING_FIELDS);
    if (HAS(args, VOICE_curve))
        voice->falloff = set->falloff;
    start_fades(scene, voice, args->present, args);
    if (HAS(args, VOICE_fade_in))
        fade_in_afresh(scene, voice, args->fade_in);
    if (HAS(args, VOICE_offset) || HAS(args, VOICE_at))
        seek(scene, voice, args);
    if (HAS(args, VOICE_loop))
        set_looping(scene, voice, args->loop);
    voice->seeks += HAS(args, VOICE_offset) || HAS(args, VOICE_loop);
    /* A virtual voice that is now to end without a source must face a ranking again. */
    voice->fresh |= HAS(args, VOICE_when_virtual) && args->when_virtual == VIRTUAL_END && !voice->source;
    world_changed(context->world);
    voice_touch(voice);
}

static void run_stop(struct context *context, const struct stop_command *stop)
{
    struct scene *scene = context->scene;
    struct voice *voice = context->voice, *replacement = stop->replacement;
    double start_s = isnan(stop->start_s) ? scene->time_s : stop->start_s;
    if (replacement)
        start_s = replacement->ended ? scene->time_s : MAX(replacement->fade_in.start_s, scene->time_s);
    if (start_s + stop->fade_s <= scene->time_s)
        voice_end(scene, voice, END_STOPPED, NULL);
    else if (replacement && isinf(start_s))
        voice_await_replacement(voice, replacement, stop->fade_s);
    else
        voice_fade_out(voice, start_s, stop->fade_s);
}

static void run_fail(struct context *context, const void *nothing)
{
    (void)nothing;
    voice_end(context->scene, context->voice, END_FAILED, NULL);
}

static void run_feed(struct context *context, const struct feed_command *feed)
{
    struct voice *voice = context->voice;
    voice->supplied = feed->supplied;
    voice->supply_ended = feed->ended;
    if (feed->loud)
        voice->loud_until = feed->supplied;
    voice_touch(voice);
}

static void move_voice(struct context *context, const struct move_layout *layout, const char *record)
{
    struct voice *voice;
    memcpy(&voice, record, sizeof(struct voice *));
    if (voice->ended)
        return;
    uint64_t id = voice->args.voice, present = voice->args.present;
    bool was_positioned = voice->args.position.set;
    move_read(layout, record, &voice->args);
    voice->args.voice = id;
    voice->args.present = present;
    if (was_positioned && !(layout->mask & ~MOTION_FIELDS)) {
        /* The row is all that ranking needs, and the sweep will see to its doppler. */
        columns_write_position(context->world, voice);
        return;
    }
    start_fades(context->scene, voice, layout->mask, NULL);
    voice_touch(voice);
}

static void space_changed(struct world *world)
{
    world->sweep_left = world->count;
    world->sounds_changed = true;
    world_changed(world);
}

static void run_move(struct context *context, const struct move_command *move)
{
    const char *record = (const char *)(move + 1);
    for (size_t i = 0; i < move->count; i++, record += move->layout.record_bytes)
        move_voice(context, &move->layout, record);
    if (move->layout.mask & MOTION_FIELDS)
        space_changed(context->world);
    world_changed(context->world);
}

static void run_listener(struct context *context, const struct listener_args *listener)
{
    context->world->listener.args = *listener;
    space_orient(&context->world->listener);
    space_changed(context->world);
}

static void fade_channel(struct context *context, struct fade *fade, float to, double start_s,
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

static void run_channel(struct context *context, const struct channel_args *args)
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
    context->touch_all |= (args->present & (BIT(CHANNEL_pitch) | BIT(CHANNEL_parent) | BIT(CHANNEL_paused) |
                                            BIT(CHANNEL_pausable))) != 0;
}

static void run_state(struct context *context, const struct state_command *state)
{
    struct world *world = context->world;
    const struct state_args *args = &state->args;
    double start_s = HAS(args, STATE_fade_at) ? args->fade_at : context->scene->time_s;
    for (int number = 0; HAS(args, STATE_gains) && number < LIMIT_CHANNELS; number++)
        fade_channel(context, &world->channels[number].state, state->gains[number], start_s, args->fade);
    if (HAS(args, STATE_paused) && args->paused != world->paused) {
        world->paused = args->paused;
        context->touch_all = true;
    }
}

static void run_limit(struct context *context, const struct limit_command *limit)
{
    struct limit_group *group =
        limit->group ? limit->group : &context->world->channels[limit->args.channel].group;
    group->instances = limit->args.instances;
    group->steal = (enum steal_policy)limit->args.steal;
    group->interval_s = limit->args.interval;
}

static void run_duck(struct context *context, const struct duck_args *duck)
{
    ducking_set(context->world, duck);
}

static void run_curve(struct context *context, const struct curve_command *curve)
{
    *curve->falloff = curve->points;
    space_changed(context->world);
}

static void run_reverb(struct context *context, const struct reverb_args *reverb)
{
    context->world->reverb = *reverb;
    context->world->reverb_serial++;
    space_changed(context->world);
}

static void run_grow(struct context *context, const struct grow_command *grow)
{
    columns_grow(context->world, grow->memory, grow->capacity);
}

static void run_volume(struct context *context, const float *volume)
{
    context->touch_all |= (*volume > 0) != (context->world->volume > 0);
    context->world->volume = *volume;
    space_changed(context->world);
}

void commands_run(struct scene *scene, struct world *world, const char *commands, size_t size)
{
    struct context context = {scene, world, NULL, false};
    list_join(&scene->worlds, &world->link);
    for (size_t at = 0; at < size;) {
        const struct command *command = (const void *)(commands + at);
        at += command->size;
        context.voice = command->voice;
        if (command->kind <= COMMAND_feed && command->voice->ended)
            continue;
        switch (command->kind) {
#define X(name, payload)                                                    \
    case COMMAND_##name:                                                    \
        run_##name(&context, (const payload *)(const void *)(command + 1)); \
        break;
            COMMANDS(X)
#undef X
        }
    }
    if (context.touch_all)
        world_touch_all(scene, world);
}

void commands_leave(struct scene *scene, struct world *world)
{
    LIST_EACH (link, &world->real)
        voice_release(scene, CONTAINER(link, struct voice, seat_link), PARTING_FADE);
    LIST_EACH (link, &scene->reports)
        if (CONTAINER(link, struct voice, news_link)->world == world)
            list_remove(link);
    scene->totals.ended[END_STOPPED] += (uint64_t)world->count;
    scene->stage.forget(scene->stage.owner, world);
    list_remove(&world->link);
}
