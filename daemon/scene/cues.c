#include "daemon/scene/cues.h"

#include "daemon/scene/budget.h"
#include "daemon/scene/voice_clock.h"
#include "daemon/scene/voice_commands.h"
#include "daemon/scene/voice_refresh.h"
#include "daemon/scene/voice_stop.h"

/* A source's drift can move a beat back by a frame or two, just into the block before. A sound that started
 * there would count as joined part-way, and would lose its attack to a fade in. */
enum { DRIFT_FRAMES = 4 };

static double time_of(const struct scene *scene, double frame)
{
    return scene->config.start_s + frame / scene->config.rate;
}

static bool has_tempo(const struct voice *voice)
{
    return voice && voice->phase != VOICE_ENDED && voice->schedule && voice->args.tempo > 0;
}

static void catch_up_with_pause(const struct scene *scene, struct schedule *schedule)
{
    if (schedule->is_paused)
        schedule->lag_s += scene->time_s - schedule->lag_known_s;
    schedule->lag_known_s = scene->time_s;
    schedule->is_paused = schedule->voice->hold == HOLD_PAUSED;
}

/* Commands. */

void voice_command_cue(struct scene *scene, struct voice *voice, const struct cue_command *command)
{
    struct schedule *schedule = voice->schedule = command->schedule;
    struct world_cues *cues = &voice->world->cues;
    budget_charge(scene, 2 * WORK_VISIT);
    if (isnan(schedule->cursor_s))
        voice_count_beats_afresh(scene, voice);
    list_join(&cues->visited, &schedule->link);
    world_queue_update(voice);
    if (command->slot == NO_CUE)
        return;
    struct cue *cue = &schedule->cues[command->slot];
    catch_up_with_pause(scene, schedule);
    cue->plan = command->plan;
    cue->plan.at_s -= schedule->lag_s;
    schedule->pending |= BIT(command->slot);
    schedule->unreported &= ~BIT(command->slot);
    if (!cue->plan.sync) {
        list_remove(&cue->link);
    } else if (has_tempo(command->conductor) && (command->slot != CUE_START || command->conductor != voice)) {
        list_append(&command->conductor->schedule->waiting[cue->plan.quantize], &cue->link);
        command->conductor->schedule->asked_at = scene->now;
    } else {
        list_append(&cues->released, &cue->link);
    }
}

/* Once a start is so near that the voices it replaces may be fading, it is too late to cancel it. */
static bool start_lies_ahead(const struct scene *scene, const struct voice *voice)
{
    if (voice_is_placed(voice))
        return false;
    if (schedule_has_cue(voice->schedule, CUE_START) || !list_is_empty(&voice->follower_link))
        return true;
    if (!HAS(&voice->args, VOICE_at))
        return voice->hold == HOLD_FOLLOWING;
    if (voice->hold == HOLD_PAUSED)
        return voice->start_frame > (double)voice->start_known_at;
    return voice->start_frame - (double)scene->now >= START_AHEAD_BLOCKS * scene->config.block_frames;
}

void voice_command_cancel(struct scene *scene, struct voice *voice, const struct cancel_args *cancel)
{
    budget_charge(scene, WORK_VISIT + CUE_SLOTS / 2);
    if (cancel->start && start_lies_ahead(scene, voice)) {
        voice_end(scene, voice, END_CANCELLED, NULL);
        return;
    }
    /* A count of seeks that cannot match forces an anchor, which tells the client that it came too late. */
    if (cancel->start)
        voice->anchor.seeks = -1;
    if (cancel->stop)
        voice_forget_replacement(voice);
    if (voice->schedule)
        schedule_drop_cues(voice->schedule,
                           (cancel->stop ? BIT(CUE_STOP) : 0) | (cancel->fades ? FADE_CUES : 0));
    world_queue_update(voice);
}

/* Making cues happen. */

/* With a `frame` of NaN, the voice starts as soon as it can. */
static void start(struct scene *scene, struct voice *voice, double frame)
{
    if (!isnan(frame)) {
        voice_schedule(scene, voice, frame);
        voice->args.present |= BIT(VOICE_at);
        if (voice->media.format)
            voice_start_fade_in(scene, voice, time_of(scene, frame));
    }
    /* Its own first beat may fall in this block too. */
    list_append(&voice->world->cues.unvisited, &voice->schedule->link);
}

static void fade(const struct scene *scene, struct voice *voice, const struct cue_plan *plan)
{
    int field = fade_property_field(plan->property);
    struct voice_args how = {0};
    PUT(&how, VOICE, fade, plan->fade_s);
    PUT(&how, VOICE, fade_at, plan->at_s);
    table_set_float(&voice_table, &voice->args, field, plan->value);
    voice_start_fades(voice, scene->time_s, BIT(field), &how);
    world_mark_levels_changed(voice->world);
}

static void fire(struct scene *scene, struct cue *cue, double frame)
{
    struct voice *voice = cue->voice;
    struct schedule *schedule = voice->schedule;
    int slot = (int)(cue - schedule->cues);
    budget_charge(scene, WORK_START + CUE_SLOTS / 2);
    schedule_drop_cues(schedule, BIT(slot));
    world_queue_update(voice);
    if (slot == CUE_START) {
        start(scene, voice, frame);
        return;
    }
    cue->plan.at_s = isnan(frame) ? scene->time_s : time_of(scene, frame);
    if (slot == CUE_STOP)
        voice_fade_out(scene, voice, cue->plan.at_s, cue->plan.fade_s);
    else
        fade(scene, voice, &cue->plan);
    schedule->unreported |= BIT(slot);
    scene_post_event(scene, voice, VOICE_EVENT_CUE);
}

static void fire_on_beat(struct scene *scene, struct world_cues *cues, struct cue *cue)
{
    const struct schedule *schedule = cue->voice->schedule;
    double frame = cues->due_frames[cue->plan.quantize], block = scene->config.block_frames;
    /* A paused voice would miss this beat, so it waits for a later one. */
    if (cue == &schedule->cues[CUE_START] && cue->voice->hold == HOLD_PAUSED) {
        budget_charge(scene, WORK_VISIT);
        list_append(cues->conductor ? &cues->conductor->waiting[cue->plan.quantize] : &cues->released,
                    &cue->link);
        return;
    }
    /* A pitch holds for a whole block, so a change within the beat's own block would move that beat. */
    if (cue >= &schedule->cues[FIRST_FADE_CUE] && cue->plan.property == PROPERTY_PITCH)
        frame = (double)scene->now + ceil((frame - (double)scene->now) / block) * block;
    fire(scene, cue, frame);
}

/* Visits. */

static void visit_again_by(const struct scene *scene, struct world_cues *cues, double frames)
{
    if (frames < 1e15)
        cues->next_due = MIN(cues->next_due, scene->now + (int64_t)MAX(frames, 1));
}

static struct cue *first_timed_cue(struct schedule *schedule)
{
    struct cue *first = NULL;
    for (uint64_t slots = schedule->pending; slots;) {
        struct cue *cue = &schedule->cues[mask_take(&slots)];
        if (!cue->plan.sync &&
            (!first || cue_precedes(cue->plan.at_s, cue->plan.serial, first->plan.at_s, first->plan.serial)))
            first = cue;
    }
    return first;
}

/* Returns whether a cue has happened. A stop needs notice, because a source reads its samples ahead. */
static bool fire_timed_cue(struct scene *scene, struct world_cues *cues, struct schedule *schedule,
                           struct cue *cue)
{
    double frame = round((cue->plan.at_s + schedule->lag_s - scene->config.start_s) * scene->config.rate);
    double blocks = schedule_has_cue(schedule, CUE_STOP) ? START_AHEAD_BLOCKS : 1;
    double wait =
        frame - (double)scene->now - (schedule->is_paused ? 0 : blocks * scene->config.block_frames - 1);
    if (wait <= 0) {
        fire(scene, cue, frame);
        return true;
    }
    if (!schedule->is_paused)
        visit_again_by(scene, cues, wait);
    return false;
}

/* How a conductor moves through this block. */
struct course {
    double place, step;
    double cursor; /* The beats before this place are over. */
};

/* The step is 0 for a voice that stands still. One that only awaits its ranking starts with this block. */
static struct course course_of(const struct scene *scene, const struct voice *voice)
{
    if (!voice_is_placed(voice) ||
        (voice->step == 0 && (voice->hold != HOLD_NONE || voice_has_started(voice))))
        return (struct course){0};
    return (struct course){.place = voice_place(voice, scene->now) + voice_source_lead(scene, voice),
                           .step = voice_running_step(scene, voice)};
}

static double pitch_at(const struct voice *voice, double time_s)
{
    const struct world *world = voice->world;
    double pitch = (double)fade_value(&voice->fades[voice_fade_index(VOICE_pitch)], time_s);
    for (uint64_t ancestry = world->channels[voice->args.channel].ancestry; ancestry;)
        pitch *= (double)fade_value(
            &world->channels[mask_take(&ancestry)].fades[channel_fade_index(CHANNEL_pitch)], time_s);
    return pitch;
}

/* Returns the whole frames until the voice is at a place. That is exact up to the end of the next block, in
 * which a fading pitch gives the voice another step. */
static double frames_until(struct scene *scene, const struct voice *voice, struct course course, double place)
{
    double block = scene->config.block_frames;
    double frames = (MAX(place, voice->first_place) - course.place) / course.step;
    if (frames > block && frames < 2 * block) {
        double middle_s = time_of(scene, (double)scene->now + block / 2);
        double slowing = pitch_at(voice, middle_s) / pitch_at(voice, middle_s + block / scene->config.rate);
        budget_charge(scene, (int)mask_count(voice->world->channels[voice->args.channel].ancestry) / 2);
        frames = block + (frames - block) * MIN(slowing, block);
    }
    return frames < 0 && frames > -DRIFT_FRAMES ? 0 : round(frames);
}

/* Returns where the voice was at an earlier frame of the mix, less what rounding may have taken. */
static double place_before(const struct scene *scene, struct course course, int64_t frame)
{
    return course.place - (double)(scene->now - frame) * course.step - MAX(course.step, 1) / 2;
}

/* The end of the sound counts as a beat and a bar. A beat just after this block is due already, because a
 * source that is to stop there reads those samples now. */
static void find_due_cues(struct scene *scene, struct schedule *schedule, const struct beat_grid *grid,
                          struct course course)
{
    const struct voice *voice = schedule->voice;
    struct world_cues *cues = &voice->world->cues;
    double block = scene->config.block_frames, second = scene->config.rate;
    double notice = block + MIN((LOOKAHEAD_FRAMES + DRIFT_FRAMES) / MIN(course.step, 1), block - 1);
    double from = MAX(course.cursor, place_before(scene, course, schedule->asked_at));
    for (int quantize = 0; quantize < QUANTIZE_COUNT; quantize++) {
        if (list_is_empty(&schedule->waiting[quantize]))
            continue;
        struct beat beat = beat_next(grid, from, quantize == QUANTIZE_BAR ? voice->args.beats : 1);
        double frames = frames_until(scene, voice, course, MIN(beat.place, voice_length(voice)));
        if (frames < notice) {
            list_splice(&cues->due, &schedule->waiting[quantize]);
            cues->due_frames[quantize] = (double)scene->now + frames;
            cues->conductor = schedule;
        }
        /* As for a start at a time, a suspended device is resumed a second ahead. */
        if (frames <= second)
            scene->expected_until = MAX(scene->expected_until, scene->now + (int64_t)MAX(frames, 1));
        visit_again_by(scene, cues, frames - (frames > second ? second : notice));
    }
}

static void report_beat(struct scene *scene, struct schedule *schedule, const struct beat_grid *grid,
                        struct course course)
{
    struct voice *voice = schedule->voice;
    struct beat beat = beat_next(grid, course.cursor, 1);
    double frames = frames_until(scene, voice, course, beat.place);
    visit_again_by(scene, &voice->world->cues, frames - scene->config.block_frames + 1);
    if (frames >= scene->config.block_frames) {
        schedule->cursor_s = MAX(course.cursor, course.place) / voice->media.format->rate;
        return;
    }
    budget_charge(scene, WORK_START);
    schedule->cursor_s = (beat.place + 0.5) / voice->media.format->rate;
    schedule->beat = (struct cue_report){.slot = REPORTED_BEAT,
                                         .bar = beat.number / voice->args.beats,
                                         .beat = (int32_t)(beat.number % voice->args.beats),
                                         .seeks = voice->seeks,
                                         .at_s = time_of(scene, (double)scene->now + frames),
                                         .offset_s = beat.place / voice->media.format->rate};
    schedule->unreported |= BIT(REPORTED_BEAT);
    scene_post_event(scene, voice, VOICE_EVENT_CUE);
}

static void follow_beats(struct scene *scene, struct schedule *schedule)
{
    const struct voice *voice = schedule->voice;
    struct course course = course_of(scene, voice);
    if (course.step == 0)
        return;
    budget_charge(scene, WORK_UPDATE);
    course.cursor = isnan(schedule->cursor_s)
                        ? MAX(voice->first_place - 0.5, place_before(scene, course, schedule->counts_from))
                        : schedule->cursor_s * voice->media.format->rate;
    /* After a stall, beats that are more than a second old are of no use to anyone. */
    course.cursor = MAX(course.cursor, place_before(scene, course, scene->now - scene->config.rate));
    struct beat_grid grid = voice_beat_grid(voice);
    find_due_cues(scene, schedule, &grid, course);
    report_beat(scene, schedule, &grid, course);
}

static void visit(struct scene *scene, struct world_cues *cues, struct schedule *schedule)
{
    budget_charge(scene, WORK_VISIT + (int)mask_count(schedule->pending) / 2);
    catch_up_with_pause(scene, schedule);
    struct cue *timed = first_timed_cue(schedule);
    /* The cue may change the voice's speed, so the visit is taken up again after the voice's update. */
    if (timed && fire_timed_cue(scene, cues, schedule, timed))
        return;
    list_append(&cues->visited, &schedule->link);
    if (has_tempo(schedule->voice)) {
        follow_beats(scene, schedule);
        return;
    }
    schedule->cursor_s = NAN;
    schedule_release_waiting(schedule, cues);
    if (!timed)
        list_remove(&schedule->link);
}

void cues_take_step(struct scene *scene, struct world *world)
{
    struct world_cues *cues = &world->cues;
    if (!list_is_empty(&cues->due))
        fire_on_beat(scene, cues, CONTAINER(cues->due.next, struct cue, link));
    else if (!list_is_empty(&cues->released))
        fire(scene, CONTAINER(cues->released.next, struct cue, link), NAN);
    else
        visit(scene, cues, CONTAINER(cues->unvisited.next, struct schedule, link));
}
