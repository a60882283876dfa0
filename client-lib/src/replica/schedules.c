#include "client-lib/src/replica/schedules.h"

#include "client-lib/src/model/cues.h"
#include "client-lib/src/model/metronome.h"

static struct voice *voice_of(const struct record *record)
{
    return CONTAINER(record->object, struct voice, object);
}

void schedules_catch_up(const struct batch *batch)
{
    struct voices *voices = &batch->backlog->model->voices;
    if (batch->backlog->is_restoring && !batch->backlog->is_standby)
        metronome_pass_time(voices);
    if (batch->level < 2)
        metronome_fix_starts(voices);
}

static void add_conductor(const struct voice *voice, struct voice_args *args)
{
    PUT(args, VOICE, sync, voice_conductor(voice)->object.id);
    PUT(args, VOICE, quantize, (int32_t)voice->schedule->cues[CUE_START].quantize);
}

void schedules_add_to_start(struct record *record, struct voice_args *start)
{
    const struct voice *voice = voice_of(record);
    if (voice_conductor(voice))
        add_conductor(voice, start);
    record->start_serial = voice->schedule->start_serial;
}

static bool conductors_are_sent(const struct backlog *backlog, const struct schedule *schedule)
{
    for (int slot = 0; slot < CUE_SLOTS; slot++) {
        const struct voice *conductor = schedule->cues[slot].conductor;
        if (conductor && !record_is_sent(backlog_record(backlog, &conductor->object)))
            return false;
    }
    return true;
}

static void send_new_start(struct batch *batch, const struct voice *voice)
{
    struct voice_args args = {0};
    PUT(&args, VOICE, voice, voice->object.id);
    if (voice_conductor(voice))
        add_conductor(voice, &args);
    else
        PUT(&args, VOICE, at, batch_daemon_time(batch, voice->playhead.at_s));
    PUT(&args, VOICE, fade_in, voice->fade_in.length_s);
    batch_add(batch, METHOD_set, &voice_table, &args, args.present & batch->voice_fields);
}

static void send_cancel(struct batch *batch, const struct schedule *schedule, uint64_t sent_serial)
{
    struct cancel_args args = {.voice = schedule->voice->object.id,
                               .start = schedule->is_start_cancelled,
                               .stop = schedule->stop_cancel_serial > sent_serial,
                               .fades = schedule->fades_cancel_serial > sent_serial};
    if (args.start || args.stop || args.fades)
        batch_add(batch, METHOD_cancel, &cancel_table, &args, ALL_FIELDS(CANCEL));
}

#define PUT_MOMENT(args, prefix, batch, cue)                                                           \
    do {                                                                                               \
        if ((cue)->conductor) {                                                                        \
            PUT(args, prefix, sync, (cue)->conductor->object.id);                                      \
            PUT(args, prefix, quantize, (int32_t)(cue)->quantize);                                     \
        } else {                                                                                       \
            PUT(args, prefix, at,                                                                      \
                batch_daemon_time(batch,                                                               \
                                  cue_time_s(&(batch)->backlog->model->voices, cue, (batch)->now_s))); \
        }                                                                                              \
    } while (0)

static void send_stop(struct batch *batch, const struct cue *cue)
{
    struct stop_args args = {0};
    PUT(&args, STOP, voice, cue->voice->object.id);
    PUT(&args, STOP, fade, cue->fade_s);
    PUT_MOMENT(&args, STOP, batch, cue);
    batch_add(batch, METHOD_stop, &stop_table, &args, args.present);
}

static void send_fade(struct batch *batch, const struct cue *cue)
{
    struct schedule_args args = {0};
    PUT(&args, SCHEDULE, voice, cue->voice->object.id);
    PUT(&args, SCHEDULE, property, (int32_t)cue->property);
    PUT(&args, SCHEDULE, value, cue->value);
    PUT(&args, SCHEDULE, fade, cue->fade_s);
    PUT(&args, SCHEDULE, cue, cue->serial);
    PUT_MOMENT(&args, SCHEDULE, batch, cue);
    batch_add(batch, METHOD_schedule, &schedule_table, &args, args.present);
}

/* Returns the oldest stop or fade that was made after the one with this serial, or NULL. */
static const struct cue *cue_after(const struct schedule *schedule, uint64_t serial)
{
    const struct cue *next = NULL;
    for (const struct cue *cue = &schedule->cues[CUE_STOP]; cue < schedule->cues + CUE_SLOTS; cue++)
        if (cue->serial > serial && (!next || cue->serial < next->serial))
            next = cue;
    return next;
}

static void send_schedule(struct batch *batch, struct record *record, const struct schedule *schedule)
{
    uint64_t sent_serial = record->schedule_serial;
    if (record->start_serial != schedule->start_serial)
        send_new_start(batch, schedule->voice);
    record->start_serial = schedule->start_serial;
    record->schedule_serial = schedule->serial;
    if (batch->level < 2)
        return;
    send_cancel(batch, schedule, sent_serial);
    for (const struct cue *cue; (cue = cue_after(schedule, sent_serial)); sent_serial = cue->serial) {
        if (cue == &schedule->cues[CUE_STOP])
            send_stop(batch, cue);
        else
            send_fade(batch, cue);
    }
}

void send_schedules(struct batch *batch)
{
    LIST_EACH (link, &batch->backlog->model->voices.schedules) {
        const struct schedule *schedule = CONTAINER(link, struct schedule, link);
        struct record *record = backlog_record(batch->backlog, &schedule->voice->object);
        if (record->schedule_serial != schedule->serial && record_is_sent(record) && !batch_is_full(batch) &&
            conductors_are_sent(batch->backlog, schedule))
            send_schedule(batch, record, schedule);
    }
}

void schedules_take_beat(struct backlog *backlog, struct voice *voice, struct beat_args *beat, bool was_held)
{
    const struct record *record = backlog_record(backlog, &voice->object);
    if (voice->feed)
        beat->offset += feed_seconds(voice->feed, record->feed_base);
    bool is_current = beat->seeks >= record->seeks_at_jump && !(record->changes & BIT(VOICE_offset));
    /* A beat from before a seek cannot be told from one that the old daemon of a handover has reported. */
    if (is_current || !was_held)
        metronome_take_beat(&backlog->model->voices, voice, beat, is_current);
}

bool schedules_take_anchor(const struct record *record, const struct anchor_args *anchor)
{
    struct voice *voice = voice_of(record);
    if (record->start_serial != voice->schedule->start_serial)
        return false;
    cues_take_anchor(voice, anchor);
    return true;
}
