#include "daemon/scene/voice_commands.h"

#include "daemon/scene/budget.h"
#include "daemon/scene/instance_limits.h"
#include "daemon/scene/voice_clock.h"
#include "daemon/scene/voice_stop.h"

/* A `set` acts on these fields, and copies every other one into the voice. */
#define TIMING_FIELDS \
    (BIT(VOICE_offset) | BIT(VOICE_at) | BIT(VOICE_fade) | BIT(VOICE_fade_at) | BIT(VOICE_loop))

static void take_start_time(const struct scene *scene, struct voice *voice)
{
    voice_schedule(scene, voice, round((voice->args.at - scene->config.start_s) * scene->config.rate));
}

/* Records the anchor that a client assumes for a new voice, so that none is sent if the voice does as
 * expected. Where the client's assumption is unknown, a count of seeks that cannot match forces an anchor. */
static void assume_anchor(const struct world *world, struct voice *voice, double at_s)
{
    const struct voice_args *args = &voice->args;
    float pitch = args->pitch * args->pitch_scale * world->channels[args->channel].pitch;
    bool unknown = isnan(at_s) || voice->kind == KIND_FED_STREAM || HAS(args, VOICE_restored) ||
                   HAS(args, VOICE_after) || HAS(args, VOICE_sync) ||
                   at_s <= world->pitch_fades_until_s + LATE_S;
    voice->anchor = (struct anchor){args->offset, (double)pitch, HAS(args, VOICE_at) ? args->at : at_s,
                                    STATE_REAL,   args->repeat,  unknown ? -1 : 0};
}

/* Returns whether the limits on instances should wait for the voice's start. A voice that only waits for its
 * data is checked at once, or the order in which files happen to load would decide which voices get in. */
static bool starts_later(const struct scene *scene, const struct voice *voice, const struct voice *leader)
{
    const struct world *world = voice->world;
    const struct voice_args *args = &voice->args;
    if ((leader && leader->phase != VOICE_ENDED) || HAS(args, VOICE_sync) ||
        (HAS(args, VOICE_at) && voice->start_frame > (double)scene->now))
        return true;
    return !args->restored && voice_is_paused(&world->tree, world->channels[args->channel].ancestry,
                                              world->paused, pause_traits_of(voice->kind, args));
}

void voice_command_start(struct scene *scene, struct voice *voice, const struct start_command *start)
{
    struct world *world = voice->world;
    voice->serial = ++scene->last_serial;
    budget_charge(scene, WORK_START);
    scene->totals.started++;
    world->totals.started++;
    take_start_time(scene, voice);
    const char *refusal = NULL;
    if (voice_is_dropped(&world->tree, voice->args.channel, world->paused,
                         pause_traits_of(voice->kind, &voice->args)))
        refusal = "the world is paused";
    else if (!starts_later(scene, voice, start->leader))
        refusal = instance_limits_admit(scene, voice);
    if (refusal) {
        voice_end(scene, voice, END_REFUSED, refusal);
        return;
    }
    columns_add(&world->columns, voice);
    columns_write(&world->columns, voice, 0);
    voice->place_at = scene->now;
    assume_anchor(world, voice, start->believed_at_s);
    voice->fade_in = (struct fade){voice->args.fade > 0 ? 0.0f : 1.0f, 1, INFINITY, voice->args.fade};
    if (voice->args.fade > 0 && HAS(&voice->args, VOICE_fade_at)) {
        voice->fade_in.start_s = voice->args.fade_at;
        voice_note_fade(voice, &voice->fade_in);
    }
    /* A voice that is restored after a restart is in the middle of its sound, so it must fade in. */
    voice->from_start = !voice->args.restored || (voice->args.offset == 0 && voice->kind != KIND_FED_STREAM);
    if (start->leader && start->leader->phase != VOICE_ENDED) {
        list_append(&start->leader->followers, &voice->follower_link);
        world_queue_update(start->leader);
    }
    world_queue_update(voice);
}

void voice_command_ready(struct scene *scene, struct voice *voice, const struct voice_media *ready)
{
    (void)scene;
    voice_set_media(voice, ready);
    /* A voice that waits for an update keeps its turn. The order of updates decides the order in which voices
     * are summed, so otherwise the last bits of the mix would depend on which file happened to load first. */
    list_join(&voice->world->to_update, &voice->work_link);
}

static void carry_place_over(const struct scene *scene, struct voice *voice, const struct voice_media *media)
{
    struct timeline before = voice->timeline;
    double offset_s = voice_offset_s(scene, voice), old_rate = voice->media.format->rate;
    double ratio = media->format->rate / old_rate;
    voice_catch_up(scene, voice);
    voice_set_media(voice, media);
    voice->timeline.repeat = timeline_repeat_carried(&before, llround(offset_s * old_rate), &voice->timeline,
                                                     llround(offset_s * media->format->rate));
    double first_place = round(voice->first_place * ratio);
    voice->place = first_place + (voice->place - voice->first_place) * ratio;
    voice->first_place = first_place;
    voice->step *= ratio;
    /* A count of seeks that cannot match forces an anchor, which tells the client of the new `repeat`. */
    if (before.repeat > 1)
        voice->anchor.seeks = -1;
}

void voice_reload(struct scene *scene, struct voice *voice, const struct voice_media *media)
{
    budget_charge(scene, WORK_VISIT);
    /* A voice that is fading out would end with the loss of its source, unless it waits for a ranking. */
    if (voice->source && voice->phase == VOICE_STOPPING)
        voice_change_playhead(voice, ON_RANK_AGAIN);
    voice_release_source(scene, voice, RELEASE_FADE);
    if (voice->phase == VOICE_ENDED)
        return;
    if (voice->media.format)
        carry_place_over(scene, voice, media);
    else
        voice_set_media(voice, media);
    world_queue_update(voice);
}

static void restart_fade_in(const struct scene *scene, struct voice *voice, double length_s)
{
    double start_s = MAX(voice->fade_in.start_s, scene->time_s);
    voice->fade_in = (struct fade){length_s > 0 ? 0.0f : 1.0f, 1, start_s, length_s};
    if (!isinf(start_s))
        voice_note_fade(voice, &voice->fade_in);
}

/* A real voice keeps its source until voice_update finds that it has no place. */
static void seek(const struct scene *scene, struct voice *voice, const struct voice_args *args)
{
    double offset_s = HAS(args, VOICE_offset) ? args->offset : voice_offset_s(scene, voice);
    bool was_heard = voice_has_started(voice);
    voice->args.offset = offset_s;
    if (HAS(args, VOICE_at) || (voice_is_placed(voice) && voice->start_frame <= (double)scene->now)) {
        voice->args.present &= ~BIT(VOICE_at);
        table_copy(&voice_table, &voice->args, args, args->present & BIT(VOICE_at));
        take_start_time(scene, voice);
    }
    voice->from_start = offset_s == 0 || (voice->from_start && !was_heard);
    voice_change_playhead(voice, ON_SEEK);
    if (voice->schedule)
        voice_count_beats_afresh(scene, voice);
}

/* A `set` with `at` or `sync` replaces a wait for a beat. With `sync` or `fade_in` it gives the voice a whole
 * new start, whatever that waited for. */
static void replace_start(struct voice *voice, const struct voice_args *args)
{
    if (voice->schedule)
        schedule_drop_cues(voice->schedule, BIT(CUE_START));
    voice->args.present &= ~BIT(HAS(args, VOICE_sync) ? VOICE_at : VOICE_sync);
    if (HAS(args, VOICE_sync) || HAS(args, VOICE_fade_in))
        list_remove(&voice->follower_link);
    if (HAS(args, VOICE_fade_in))
        voice->fade_in.start_s = INFINITY;
}

static void set_looping(const struct scene *scene, struct voice *voice, bool loop)
{
    if (!voice->media.format) {
        voice->args.repeat = !loop;
        return;
    }
    voice_change_looping(scene, voice, loop);
}

void voice_command_set(struct scene *scene, struct voice *voice, const struct set_command *set)
{
    const struct voice_args *args = &set->args;
    budget_charge(scene, WORK_VISIT + (int)mask_count(args->present));
    table_copy(&voice_table, &voice->args, args, args->present & ~TIMING_FIELDS);
    if (HAS(args, VOICE_curve))
        voice->falloff = set->falloff;
    voice_start_fades(voice, scene->time_s, args->present, args);
    bool has_moment = HAS(args, VOICE_at) || HAS(args, VOICE_sync);
    if (has_moment)
        replace_start(voice, args);
    if (HAS(args, VOICE_fade_in))
        restart_fade_in(scene, voice, args->fade_in);
    if (HAS(args, VOICE_offset) || has_moment)
        seek(scene, voice, args);
    if (HAS(args, VOICE_loop))
        set_looping(scene, voice, args->loop);
    voice->seeks += HAS(args, VOICE_offset) || HAS(args, VOICE_loop);
    /* A virtual voice that is now to end without a source must be ranked again, since the ranking ends it. */
    if (HAS(args, VOICE_when_virtual) && args->when_virtual == VIRTUAL_END && !voice->source)
        voice_change_playhead(voice, ON_RANK_AGAIN);
    world_mark_levels_changed(voice->world);
    world_queue_update(voice);
}

void voice_command_stop(struct scene *scene, struct voice *voice, const struct stop_command *stop)
{
    struct voice *replacement = stop->replacement;
    double start_s = isnan(stop->start_s) ? scene->time_s : stop->start_s;
    if (replacement && replacement->phase == VOICE_ENDED && end_calls_off_crossfade(replacement->reason))
        return;
    if (replacement)
        start_s = replacement->phase == VOICE_ENDED ? scene->time_s
                                                    : MAX(replacement->fade_in.start_s, scene->time_s);
    if (start_s + stop->fade_s <= scene->time_s)
        voice_end(scene, voice, END_STOPPED, NULL);
    else if (replacement && isinf(start_s))
        voice_await_replacement(voice, replacement, stop->fade_s);
    else
        voice_fade_out(scene, voice, start_s, stop->fade_s);
}

void voice_command_fail(struct scene *scene, struct voice *voice, const void *nothing)
{
    (void)nothing;
    voice_end(scene, voice, END_FAILED, NULL);
}

void voice_command_halt(struct scene *scene, struct voice *voice, const void *nothing)
{
    (void)nothing;
    voice_end(scene, voice, END_OPERATOR, "the operator stopped it");
}

void voice_command_feed(struct scene *scene, struct voice *voice, const struct feed_command *feed)
{
    (void)scene;
    voice->fed.offered = MAX(voice->fed.offered, feed->supplied);
    voice->fed.is_complete = feed->ended;
    world_queue_update(voice);
}
