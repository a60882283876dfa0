/* A voice's clock. Nothing is done for a voice that only plays on: its place is a straight line, and its row
 * says when that next needs looking at. */
#include "daemon/scene/instance_limits.h"
#include "daemon/scene/scene.h"
#include "daemon/scene/space.h"

#include <sys/param.h>

#define ANCHOR_STRAY_S 0.004
#define PLAYED_EVERY_S 0.008
#define STARVING_FADE_S 0.01

/* A voice whose start is known gets its source a block before the one that it starts in. OpenAL ramps the
 * first block of a source that starts between two frames, and this way the ramp falls on silence. */
enum { CUE_BLOCKS = 2 };

void voice_init(struct voice *voice, struct world *world, enum voice_kind kind, const struct voice_args *args)
{
    *voice = (struct voice){.args = *args, .kind = kind, .world = world, .row = -1, .hold = HOLD_LOADING};
    table_init_fades(&voice_table, args, voice->fades);
    voice->fade_in = voice->fade_out = fade_steady(1);
    voice->fading_until_s = -INFINITY;
    voice->fresh = voice->whole = true;
    struct list *lists[] = {&voice->followers,    &voice->work_link,     &voice->seat_link,
                            &voice->news_link,    &voice->follower_link, &voice->group_link,
                            &voice->channel_link, &voice->replaced,      &voice->replaced_link};
    for (size_t i = 0; i < sizeof lists / sizeof(struct list *); i++)
        list_init(lists[i]);
}

void voice_touch(struct voice *voice)
{
    list_append(&voice->world->touched, &voice->work_link);
}

void voice_tell(struct scene *scene, struct voice *voice, unsigned news)
{
    voice->news |= news;
    list_join(&scene->reports, &voice->news_link);
}

static void catch_up(const struct scene *scene, struct voice *voice)
{
    voice->place = voice_place(voice, scene->now);
    voice->place_at = scene->now;
    if (voice->kind == KIND_FED_STREAM)
        voice->place = MIN(voice->place, (double)voice->supplied);
    if (voice->place >= voice->first_place + 1)
        voice->whole = false;
}

double voice_offset_s(const struct scene *scene, const struct voice *voice)
{
    if (!voice->placed)
        return voice->args.offset;
    return MAX(voice_place(voice, scene->now), voice->first_place) / voice->media.format->rate;
}

void voice_release(struct scene *scene, struct voice *voice, enum parting parting)
{
    if (!voice->source)
        return;
    scene->stage.release(scene->stage.owner, voice, parting);
    voice->source = NULL;
    voice->world->columns.real[voice->row] = false;
    voice->lead = 0;
    list_remove(&voice->seat_link);
    voice->world->real_count--;
    scene->real_count--;
    world_changed(voice->world);
}

void voice_schedule(const struct scene *scene, struct voice *voice, double start_frame)
{
    voice->start_frame = start_frame;
    voice->start_known_at = scene->now;
}

double voice_start_s(const struct scene *scene, const struct voice *voice)
{
    return HAS(&voice->args, VOICE_at) ? scene->config.start_s + voice->start_frame / scene->config.rate
                                       : scene->time_s;
}

/* A pause puts off a start that lies ahead by as long as it lasts, so that a sequence keeps its spacing. */
static void put_off_start(const struct scene *scene, struct voice *voice)
{
    if (voice->hold == HOLD_PAUSED && !voice->placed && voice->start_frame > (double)voice->start_known_at)
        voice->start_frame += (double)(scene->now - voice->start_known_at);
    voice->start_known_at = scene->now;
}

static void cue_followers(const struct scene *scene, struct voice *voice, bool timed, double start_frame)
{
    LIST_EACH (link, &voice->followers) {
        struct voice *follower = CONTAINER(link, struct voice, follower_link);
        list_remove(link);
        voice_schedule(scene, follower, start_frame);
        follower->args.present &= ~BIT(VOICE_at);
        follower->args.present |= timed ? BIT(VOICE_at) : 0;
        voice_touch(follower);
    }
}

void voice_fade_out(struct voice *voice, double start_s, double length_s)
{
    if (voice->stopping && voice->fade_out.start_s + voice->fade_out.length_s <= start_s + length_s)
        return;
    voice->stopping = true;
    groups_leave(voice);
    fade_retarget(&voice->fade_out, 0, start_s, length_s);
    voice->fading_until_s = MAX(voice->fading_until_s, start_s + length_s);
    voice_touch(voice);
}

void voice_await_replacement(struct voice *voice, struct voice *replacement, double length_s)
{
    groups_leave(voice);
    voice->replaced_fade_s = length_s;
    list_append(&replacement->replaced, &voice->replaced_link);
}

static void fade_out_replaced(struct voice *voice, double start_s)
{
    LIST_EACH (link, &voice->replaced) {
        struct voice *old = CONTAINER(link, struct voice, replaced_link);
        list_remove(link);
        voice_fade_out(old, start_s, old->replaced_fade_s);
        voice->world->sounds_changed = true;
    }
}

void voice_end(struct scene *scene, struct voice *voice, enum end_reason reason, const char *cause)
{
    struct world *world = voice->world;
    list_remove(&voice->replaced_link);
    fade_out_replaced(voice, scene->time_s);
    voice_release(scene, voice, reason == END_FINISHED ? PARTING_FINISHED : PARTING_FADE);
    cue_followers(scene, voice, false, 0);
    groups_leave(voice);
    list_remove(&voice->work_link);
    list_remove(&voice->seat_link);
    list_remove(&voice->follower_link);
    if (voice->row >= 0)
        columns_remove(world, voice);
    world_changed(world);
    voice->ended = true;
    voice->reason = reason;
    voice->cause = cause;
    world->totals.ended[reason]++;
    scene->totals.ended[reason]++;
    voice->news &= VOICE_EVENT_PLAYED;
    voice_tell(scene, voice, VOICE_EVENT_ENDED);
}

/* Frames of the sound in a frame of the mix, while it runs. */
static double free_step(const struct scene *scene, const struct voice *voice)
{
    const struct world *world = voice->world;
    double middle_s = (scene->time_s + scene_block_end_s(scene)) / 2;
    double pitch = (double)(fade_value(&voice->fades[voice_fade_index(VOICE_pitch)], middle_s) *
                            voice->args.pitch_scale) *
                   (double)world->channels[voice->args.channel].pitch;
    if (voice->args.position.set)
        pitch *= (double)space_doppler(world, voice);
    double step = pitch * voice->media.format->rate / scene->config.rate;
    return MIN(MAX(step, 1.0 / 4096), MAX_STEP);
}

static double length_of(const struct voice *voice)
{
    if (voice->kind == KIND_FED_STREAM)
        return voice->supply_ended ? (double)voice->supplied : (double)INFINITY;
    return (double)timeline_length(&voice->timeline);
}

double voice_end_s(const struct scene *scene, const struct voice *voice)
{
    if (voice->hold != HOLD_NONE)
        return (double)INFINITY;
    double left = length_of(voice) - voice_place(voice, scene->now) - voice->lead;
    return scene->time_s + left / free_step(scene, voice) / scene->config.rate;
}

static void start_fade_in(struct voice *voice, double start_s)
{
    if (voice->fade_in.start_s < (double)INFINITY)
        return;
    voice->fade_in.start_s = start_s;
    if (voice->fade_in.length_s > 0)
        voice->fading_until_s = MAX(voice->fading_until_s, start_s + voice->fade_in.length_s);
    fade_out_replaced(voice, start_s);
}

/* Turns `offset` and `at` into a place, once all that they depend on is known. */
static enum hold find_place(struct scene *scene, struct voice *voice, bool paused)
{
    if (!voice->media.format)
        return HOLD_LOADING;
    if (voice->kind != KIND_FED_STREAM)
        voice->first_place = round(voice->args.offset * voice->media.format->rate);
    voice->place = voice->first_place;
    voice->step = 0;
    if (!list_is_empty(&voice->follower_link))
        return HOLD_FOLLOWING;
    double wait = voice->start_frame - (double)scene->now;
    bool stood_still = paused || voice->hold == HOLD_PAUSED || voice->kind == KIND_FED_STREAM;
    if (wait <= 0 && stood_still)
        voice->args.present &= ~BIT(VOICE_at);
    if (HAS(&voice->args, VOICE_at)) {
        if (paused || wait >= CUE_BLOCKS * scene->config.block_frames)
            return HOLD_SCHEDULED;
        voice->place -= wait * free_step(scene, voice);
        start_fade_in(voice, scene->time_s + wait / scene->config.rate);
    }
    voice->placed = true;
    voice->whole &= voice->place < voice->first_place + 1;
    return HOLD_NONE;
}

/* Whether a stream has the frames for this block, and for a fade after it. */
static bool is_supplied(const struct scene *scene, const struct voice *voice)
{
    if ((double)voice->supplied >= length_of(voice))
        return true;
    int blocks = voice->hold == HOLD_STARVED ? 2 : 1;
    double step = free_step(scene, voice),
           need = blocks * scene->config.block_frames * step + LOOKAHEAD_FRAMES;
    if (voice->kind == KIND_FED_STREAM)
        need += STARVING_FADE_S * voice->media.format->rate;
    else
        need += (scene->config.fade_frames + scene->config.block_frames) * step;
    return (double)voice->supplied - MAX(voice->place, voice->first_place) >=
           MIN(need, (double)voice->media.capacity * 0.7);
}

static void report_played(struct scene *scene, struct voice *voice, bool at_once)
{
    int64_t played = (int64_t)voice->place;
    double least = at_once ? 1 : PLAYED_EVERY_S * voice->media.format->rate * MIN(free_step(scene, voice), 1);
    if ((double)(played - voice->played) >= least) {
        voice->played = played;
        voice_tell(scene, voice, VOICE_EVENT_PLAYED);
    }
}

static enum hold check_supply(struct scene *scene, struct voice *voice, enum hold hold)
{
    if (voice->kind == KIND_FILE_STREAM)
        scene->stage.supply(scene->stage.owner, voice, (int64_t)MAX(voice->place, voice->first_place));
    if (hold == HOLD_NONE && !is_supplied(scene, voice))
        hold = HOLD_STARVED;
    if (voice->kind == KIND_FED_STREAM) {
        if (hold == HOLD_STARVED && voice->step > 0 && !voice->whole) {
            voice_release(scene, voice, PARTING_STARVED);
            voice->place = (double)voice->supplied;
        }
        report_played(scene, voice, hold != HOLD_NONE || voice->place >= length_of(voice));
    }
    return hold;
}

/* A voice that fades out is over when it has lost its source: it is never heard again. A new one may still be
 * waiting for its first source or its data, and then plays what is left of the fade. */
static bool has_stopped(const struct scene *scene, const struct voice *voice)
{
    const struct fade *fade = &voice->fade_out;
    if (!voice->stopping || scene->time_s < fade->start_s)
        return false;
    bool starts_soon = voice->hold == HOLD_NONE || voice->hold == HOLD_LOADING || voice->hold == HOLD_STARVED;
    bool awaits_its_turn = voice->fresh && (voice->args.restored || starts_soon);
    return fade_is_over(fade, scene->time_s + 1e-9) || (!voice->source && !awaits_its_turn);
}

void voice_update(struct scene *scene, struct voice *voice)
{
    struct world *world = voice->world;
    list_remove(&voice->work_link);
    catch_up(scene, voice);
    put_off_start(scene, voice);
    bool paused = voice_is_paused(&world->tree, world->channels[voice->args.channel].ancestry, world->paused,
                                  pause_traits_of(voice->kind, &voice->args));
    enum hold hold = voice->placed ? HOLD_NONE : find_place(scene, voice, paused);
    hold = paused ? HOLD_PAUSED : hold;
    if (voice->awaits_admission && hold == HOLD_NONE) {
        groups_queue(scene, voice);
        return;
    }
    if (kind_is_stream(voice->kind) && voice->media.format)
        hold = check_supply(scene, voice, hold);
    bool hold_changed = hold != voice->hold;
    voice->hold = hold;
    if (voice->placed && voice->place >= length_of(voice)) {
        /* Its followers have been cued already, unless it was over before it began. */
        if (!voice->source && !list_is_empty(&voice->followers))
            cue_followers(scene, voice, true,
                          (double)scene->now - (voice->place - length_of(voice)) / free_step(scene, voice));
        voice_end(scene, voice, voice->stopping ? END_STOPPED : END_FINISHED, NULL);
        return;
    }
    if (has_stopped(scene, voice)) {
        voice_end(scene, voice, END_STOPPED, NULL);
        return;
    }
    if (hold == HOLD_STARVED && voice->supply_broken) {
        voice_end(scene, voice, END_FAILED, "the file has shrunk, or can no longer be read");
        return;
    }
    if (hold != HOLD_NONE)
        voice_release(scene, voice, PARTING_FADE);
    float gain = hold == HOLD_NONE ? space_rank_gain(voice, scene->time_s) : 0;
    if (hold_changed || gain != world->columns.gain[voice->row])
        world_changed(world);
    columns_write(world, voice, gain);
    if (voice->source) {
        voice_pace(scene, voice);
    } else if (voice->fresh && hold == HOLD_NONE) {
        list_join(&world->fresh, &voice->seat_link);
        world_changed(world);
    } else {
        list_remove(&voice->seat_link);
        voice_pace(scene, voice);
    }
}

/* A muted client's voices keep time, whatever they asked: the operator changes no game's logic. */
static bool waits_for_source(const struct voice *voice)
{
    return !voice->source && voice->args.when_virtual == VIRTUAL_WAIT && voice->world->volume > 0;
}

enum voice_state voice_state(const struct voice *voice)
{
    if (voice->source)
        return STATE_REAL;
    if (voice->hold == HOLD_PAUSED)
        return STATE_PAUSED;
    return voice->hold != HOLD_NONE || waits_for_source(voice) ? STATE_WAITING : STATE_VIRTUAL;
}

static bool clock_runs(const struct voice *voice)
{
    if (waits_for_source(voice) && voice->place >= voice->first_place)
        return false;
    /* A file stream that is late keeps time, unless it may start when it likes and has not. */
    if (voice->hold == HOLD_STARVED && voice->kind == KIND_FILE_STREAM)
        return !voice->fresh || HAS(&voice->args, VOICE_at);
    return voice->hold == HOLD_NONE && (!voice->fresh || HAS(&voice->args, VOICE_at));
}

/* Returns the frames until the client's belief will have strayed too far, if nothing changes. */
static double keep_anchor(struct scene *scene, struct voice *voice)
{
    struct anchor now = {voice_offset_s(scene, voice), 0,           scene->time_s, voice_state(voice),
                         voice->timeline.repeat,       voice->seeks};
    if (voice->step > 0) {
        now.speed = voice->step * scene->config.rate / voice->media.format->rate;
        now.at_s += MAX(voice->first_place - voice->place, 0) / voice->step / scene->config.rate;
    }
    const struct anchor *last = &voice->anchor;
    double stray_s = now.offset_s - last->offset_s - last->speed * (now.at_s - last->at_s);
    if (fabs(stray_s) >= ANCHOR_STRAY_S || now.state != last->state || now.seeks != last->seeks ||
        (now.speed == 0) != (last->speed == 0)) {
        voice->anchor = now;
        voice_tell(scene, voice, VOICE_EVENT_ANCHOR);
        return (double)INFINITY;
    }
    double drift = now.speed - last->speed;
    return drift == 0 ? (double)INFINITY
                      : (copysign(ANCHOR_STRAY_S, drift) - stray_s) / drift * scene->config.rate;
}

/* Returns the frames until the voice ends, or until its followers must be cued. */
static double watch_end(struct scene *scene, struct voice *voice)
{
    double left = (length_of(voice) - voice->place) / voice->step;
    if (list_is_empty(&voice->followers))
        return left;
    double cue_frames = CUE_BLOCKS * scene->config.block_frames;
    double heard_left = left - voice->lead / voice->step;
    if (heard_left >= cue_frames)
        return heard_left - cue_frames + 1;
    cue_followers(scene, voice, true, (double)scene->now + heard_left);
    return left;
}

static void book_update(struct scene *scene, struct voice *voice, double frames)
{
    struct world *world = voice->world;
    bool file_is_late = voice->kind == KIND_FILE_STREAM && voice->hold == HOLD_STARVED;
    bool streams = kind_is_stream(voice->kind) && voice->step > 0;
    if (file_is_late || (streams && (voice->source || voice->kind == KIND_FED_STREAM)))
        list_join(&world->watched, &voice->work_link);
    else if (scene->time_s < voice->fading_until_s + (double)scene->config.block_frames / scene->config.rate)
        list_join(voice->source ? &world->watched : &world->fading, &voice->work_link);
    else if (streams)
        frames = MIN(frames, (double)voice->media.capacity / 4 / voice->step);
    if (voice->hold == HOLD_SCHEDULED) {
        double wait = voice->start_frame - (double)scene->now;
        double notice =
            wait > scene->config.rate ? scene->config.rate : CUE_BLOCKS * scene->config.block_frames;
        frames = MIN(frames, wait - notice + 1);
        if (wait <= scene->config.rate)
            scene->expected_until = MAX(scene->expected_until, (int64_t)voice->start_frame);
    }
    int64_t due = frames < 1e15 ? scene->now + (int64_t)ceil(MAX(frames, 1)) : NEVER;
    world->columns.due[voice->row] = due;
    world->next_due = MIN(world->next_due, due);
}

void voice_pace(struct scene *scene, struct voice *voice)
{
    catch_up(scene, voice);
    voice->step = clock_runs(voice) ? free_step(scene, voice) : 0;
    if (voice->step > 0)
        start_fade_in(voice, scene->time_s);
    if (voice->source) {
        struct levels levels;
        space_hear(voice->world, voice, scene_block_end_s(scene), &levels, &voice->sound);
    }
    double frames = voice->step > 0 ? watch_end(scene, voice) : (double)INFINITY;
    if (voice->world->wants_anchors) {
        double until_stray = keep_anchor(scene, voice);
        frames = MIN(frames, until_stray);
    }
    book_update(scene, voice, frames);
}
