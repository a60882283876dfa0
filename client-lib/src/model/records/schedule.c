#include "client-lib/src/model/records/schedule.h"

#include "client-lib/src/model/base/arguments.h"

#include <stdlib.h>

static struct schedule *allocate(void)
{
    struct schedule *schedule = calloc(1, sizeof *schedule);
    if (!schedule)
        fault_no_memory(last_fault());
    return schedule;
}

static void attach(struct voices *voices, struct voice *voice, struct schedule *schedule, double offset_s)
{
    voice->schedule = schedule;
    schedule->voice = voice;
    schedule->paused_s = voices_now(voices);
    schedule_count_beats_from(schedule, offset_s);
    list_init(&schedule->waiting);
    list_init(&schedule->link);
    list_append(&voices->schedules, &schedule->link);
    for (int slot = 0; slot < CUE_SLOTS; slot++) {
        schedule->cues[slot].voice = voice;
        list_init(&schedule->cues[slot].link);
    }
}

bool conductor_check(const struct voice *conductor)
{
    return !conductor || conductor->args.tempo > 0 ||
           FAIL(INVALID, "sync: that voice has no beats; give it a tempo first");
}

struct schedule *schedule_make(const struct voices *voices, const struct voice_args *args)
{
    return start_moment_check(args, last_fault()) && conductor_check(voices_find(voices, args->sync))
               ? allocate()
               : NULL;
}

void schedule_begin(struct voices *voices, struct voice *voice, struct schedule *schedule)
{
    attach(voices, voice, schedule, voice->args.offset);
    struct moment moment = {voices_find(voices, voice->args.sync), (enum quantize)voice->args.quantize, 0};
    if (moment.conductor && moment.conductor != voice)
        schedule_put(voices, voice, CUE_START, moment);
}

bool schedule_ensure(struct voices *voices, struct voice *voice, double offset_s)
{
    struct schedule *schedule = voice->schedule ? NULL : allocate();
    if (schedule)
        attach(voices, voice, schedule, offset_s);
    return voice->schedule;
}

/* What must be added to a cue's `due_s` to give a time on the game's clock. The origin is part of it, because
 * the first daemon may still move that. */
static double lag_s(const struct voices *voices, const struct schedule *schedule, double now_s)
{
    double present_pause_s = schedule->voice->playhead.is_paused ? now_s - schedule->paused_s : 0;
    return voices->context->clock.origin_s + schedule->lag_s + present_pause_s;
}

double cue_time_s(const struct voices *voices, const struct cue *cue, double now_s)
{
    return cue->due_s + lag_s(voices, cue->voice->schedule, now_s);
}

void schedule_note_pause(struct schedule *schedule, bool is_paused, double now_s)
{
    if (!is_paused)
        schedule->lag_s += now_s - schedule->paused_s;
    schedule->paused_s = now_s;
}

void cue_drop(struct cue *cue)
{
    list_remove(&cue->link);
    cue->serial = 0;
    cue->conductor = NULL;
}

static void set_moment(struct voices *voices, struct cue *cue, struct moment moment)
{
    cue->made_s = voices_now(voices);
    cue->conductor = moment.conductor;
    cue->quantize = moment.quantize;
    cue->due_s = moment.at_s - lag_s(voices, cue->voice->schedule, cue->made_s);
    if (moment.conductor)
        list_append(&moment.conductor->schedule->waiting, &cue->link);
    else
        list_remove(&cue->link);
}

struct cue *schedule_put(struct voices *voices, struct voice *voice, int slot, struct moment moment)
{
    struct cue *cue = &voice->schedule->cues[slot];
    cue->serial = ++voice->schedule->serial;
    set_moment(voices, cue, moment);
    return cue;
}

void schedule_start_at(struct voices *voices, struct voice *voice, double time_s)
{
    struct playhead *head = &voice->playhead;
    double ahead_s = time_s - voices_now(voices);
    cue_drop(&voice->schedule->cues[CUE_START]);
    voice->args.at = time_s - voices->context->clock.origin_s;
    head->at_s = voice->fade_in.start_s = time_s;
    head->is_timed = true;
    head->is_waiting = voices->context->in_outage && voice->args.when_virtual == VIRTUAL_WAIT;
    head->start_delay_s = head->is_paused && ahead_s > 0 ? ahead_s : 0;
}

void schedule_release_waiting(struct voices *voices, struct schedule *schedule, double time_s)
{
    LIST_EACH (link, &schedule->waiting) {
        struct cue *cue = CONTAINER(link, struct cue, link);
        if (cue != &cue->voice->schedule->cues[CUE_START])
            set_moment(voices, cue, (struct moment){.at_s = time_s});
        else if (voices->context->in_outage)
            schedule_start_at(voices, cue->voice, time_s);
        else
            cue_drop(cue); /* The daemon's anchor will say when the voice has started. */
    }
}

void schedule_count_beats_from(struct schedule *schedule, double offset_s)
{
    /* The daemon rounds an offset to a frame of the sound. */
    schedule->told_until_s = offset_s - 1.0 / MIN_RATE;
}

void schedule_end(struct voices *voices, struct voice *voice, double time_s)
{
    struct schedule *schedule = voice->schedule;
    for (int slot = 0; slot < CUE_SLOTS; slot++)
        cue_drop(&schedule->cues[slot]);
    schedule_release_waiting(voices, schedule, time_s);
    list_remove(&schedule->link);
    free(schedule);
    voice->schedule = NULL;
}
