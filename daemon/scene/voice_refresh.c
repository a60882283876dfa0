#include "daemon/scene/voice_refresh.h"

#include "daemon/scene/budget.h"
#include "daemon/scene/hearing/nearest_listener.h"
#include "daemon/scene/space.h"
#include "daemon/scene/voice_clock.h"
#include "daemon/scene/voice_stop.h"

/* A client gets a new anchor once the position that it would work out is wrong by this much. */
#define ANCHOR_ERROR_S 0.004

void voice_start_fade_in(struct scene *scene, struct voice *voice, double start_s)
{
    if (isinf(voice->fade_in.start_s)) {
        voice->fade_in.start_s = start_s;
        if (voice->fade_in.length_s > 0)
            voice->fading_until_s = MAX(voice->fading_until_s, start_s + voice->fade_in.length_s);
    }
    if (!list_is_empty(&voice->replaced))
        voice_fade_out_replaced(scene, voice, voice->fade_in.start_s);
}

static bool clock_runs(const struct voice *voice)
{
    if (voice_waits_for_source(voice) && voice->place >= voice->first_place)
        return false;
    /* A voice whose decoder is late keeps time, unless it has not started and has no set time to start. */
    if (voice->hold == HOLD_STARVED && voice_awaits_decoder(voice))
        return voice_has_started(voice) || HAS(&voice->args, VOICE_at);
    return voice->hold == HOLD_NONE && (voice_has_started(voice) || HAS(&voice->args, VOICE_at));
}

/* Returns the frames until the client's anchor will be too far wrong, if nothing changes. */
static double update_anchor(struct scene *scene, struct voice *voice)
{
    struct anchor now = {voice_offset_s(scene, voice), 0,           scene->time_s, voice_state(voice),
                         voice->timeline.repeat,       voice->seeks};
    if (voice->step > 0) {
        now.speed = voice->step * scene->config.rate / voice->media.format->rate;
        now.at_s += MAX(voice->first_place - voice->place, 0) / voice->step / scene->config.rate;
    }
    const struct anchor *last = &voice->anchor;
    /* The other daemon of a handover is playing it. */
    if (voice->world->is_silenced && now.state == STATE_VIRTUAL && last->state == STATE_REAL)
        now.state = STATE_REAL;
    double error_s = now.offset_s - last->offset_s - last->speed * (now.at_s - last->at_s);
    if (fabs(error_s) >= ANCHOR_ERROR_S || now.state != last->state || now.seeks != last->seeks ||
        (now.speed == 0) != (last->speed == 0)) {
        voice->anchor = now;
        scene_post_event(scene, voice, VOICE_EVENT_ANCHOR);
        return (double)INFINITY;
    }
    double drift = now.speed - last->speed;
    return drift == 0 ? (double)INFINITY
                      : (copysign(ANCHOR_ERROR_S, drift) - error_s) / drift * scene->config.rate;
}

/* Returns the frames until the voice ends, or until its followers must be scheduled. If that time has come,
 * it schedules them. */
static double frames_until_end(struct scene *scene, struct voice *voice)
{
    double left = (voice_length(voice) - voice->place) / voice->step;
    if (list_is_empty(&voice->followers))
        return left;
    double ahead_frames = START_AHEAD_BLOCKS * scene->config.block_frames;
    double heard_left = left - voice_source_lead(scene, voice) / voice->step;
    if (heard_left >= ahead_frames)
        return heard_left - ahead_frames + 1;
    voice_schedule_followers(scene, voice, true, (double)scene->now + heard_left);
    return left;
}

/* Schedules an update in `frames` at the latest. A stream, a fade or a scheduled start needs one sooner. */
static void schedule_update(struct scene *scene, struct voice *voice, double frames)
{
    struct world *world = voice->world;
    bool file_is_late = voice_awaits_decoder(voice) && voice->hold == HOLD_STARVED;
    bool streams = (kind_is_stream(voice->kind) || voice->media.progress) && voice->step > 0;
    if (voice->kind == KIND_FED_STREAM && !voice->source)
        frames = MIN(frames, (double)(voice->fed.check_at - scene->now));
    if (file_is_late || (streams && voice->source))
        list_join(&world->update_next_block, &voice->work_link);
    else if (scene->time_s < voice->fading_until_s + (double)scene->config.block_frames / scene->config.rate)
        list_join(voice->source ? &world->update_next_block : &world->update_in_turn, &voice->work_link);
    else if (streams)
        frames = MIN(frames, (double)voice->media.capacity / 4 / voice->step);
    if (voice->hold == HOLD_SCHEDULED) {
        double wait = voice->start_frame - (double)scene->now;
        double notice =
            wait > scene->config.rate ? scene->config.rate : START_AHEAD_BLOCKS * scene->config.block_frames;
        frames = MIN(frames, wait - notice + 1);
        if (wait <= scene->config.rate)
            scene->expected_until = MAX(scene->expected_until, (int64_t)voice->start_frame);
    }
    int64_t due = frames < 1e15 ? scene->now + (int64_t)ceil(MAX(frames, 1)) : NEVER;
    world->columns.due[voice->row] = due;
    world->next_due = MIN(world->next_due, due);
}

static const struct cut *cut_of(const struct voice *voice)
{
    const struct schedule *schedule = voice->schedule;
    bool may_be_cut = voice->args.tempo > 0 || schedule_has_cue(schedule, CUE_STOP) ||
                      !list_is_empty(&voice->replaced_link) || !isinf(schedule->cut.start_frame);
    return may_be_cut ? &schedule->cut : NULL;
}

void voice_refresh(struct scene *scene, struct voice *voice)
{
    budget_charge(scene, WORK_REFRESH);
    voice_catch_up(scene, voice);
    if (voice->world->listeners.is_split)
        nearest_listener_follow(scene, voice);
    voice->hearing.is_real = voice->source;
    voice->step = clock_runs(voice) ? voice_running_step(scene, voice) : 0;
    if (voice->step > 0)
        voice_start_fade_in(scene, voice, scene->time_s);
    if (voice->source) {
        struct levels levels;
        space_compute_sound(voice->world, voice, scene_block_end_s(scene), &levels, &voice->sound);
        if (voice->inherited_cut.frames > 0)
            voice->sound.cut = &voice->inherited_cut;
        else if (voice->schedule)
            voice->sound.cut = cut_of(voice);
        if (voice->sound.dropped_effects && !voice->dropped_effects) {
            voice->dropped_effects = voice->sound.dropped_effects;
            scene_post_event(scene, voice, VOICE_EVENT_DROPPED_SEND);
        }
    }
    double frames = voice->step > 0 ? frames_until_end(scene, voice) : (double)INFINITY;
    /* The clock of a voice that waits for a source runs only up to its start. */
    if (voice->step > 0 && voice_waits_for_source(voice))
        frames = MIN(frames, (voice->first_place - voice->place) / voice->step);
    if (voice->world->wants_anchors) {
        double until_anchor = update_anchor(scene, voice);
        frames = MIN(frames, until_anchor);
    }
    schedule_update(scene, voice, frames);
}
