#include "client-lib/src/replica/send_voices.h"

#include "client-lib/src/model/anchors.h"
#include "client-lib/src/model/records/schedule.h"
#include "client-lib/src/model/voices.h"
#include "client-lib/src/replica/schedules.h"
#include "client-lib/src/replica/send_assets.h"
#include "client-lib/src/replica/send_feeds.h"
#include "client-lib/src/replica/send_moves.h"
#include "client-lib/src/replica/send_queues.h"

#include <sys/param.h>

/* The game's values for these were true when it made the voice, and are worked out anew for each start. */
#define TIMING_FIELDS                                                                            \
    (BIT(VOICE_offset) | BIT(VOICE_at) | BIT(VOICE_fade) | BIT(VOICE_repeat) | BIT(VOICE_sync) | \
     BIT(VOICE_quantize))

static struct voice *voice_of(const struct record *record)
{
    return CONTAINER(record->object, struct voice, object);
}

/* A fade goes as two messages: one sets the value from which it starts, and the next fades to its target.
 * This puts the starting values into `args`, and returns the fields that need the second message. */
static uint64_t rewind_fades(struct batch *batch, struct voice *voice, uint64_t fields,
                             struct voice_args *args)
{
    uint64_t fading = 0;
    for (fields &= voice->fading; fields;) {
        int field = mask_take(&fields);
        struct fade *fade = &voice->fades[voice_fade_index(field)];
        if (batch_includes_fade(batch, fade)) {
            table_set_float(&voice_table, args, field, fade->from);
            fading |= BIT(field);
        } else {
            voice->fading &= ~BIT(field);
        }
    }
    return fading;
}

static void send_fade_targets(struct batch *batch, const struct voice *voice, uint64_t fading)
{
    while (fading) {
        int field = mask_take(&fading);
        const struct fade *fade = &voice->fades[voice_fade_index(field)];
        struct voice_args args = voice->args;
        args.fade = fade->length_s;
        args.fade_at = batch_daemon_time(batch, fade->start_s);
        batch_add(batch, METHOD_set, &voice_table, &args,
                  BIT(field) | BIT(VOICE_voice) | BIT(VOICE_fade) | BIT(VOICE_fade_at));
    }
}

/* A daemon's fade-out starts from the level that the voice has there, which is `daemon_level`. For a voice
 * that is new to the daemon that is 1, so the model's fade is extended backwards to where it was 1. */
static void send_stop(struct batch *batch, struct voice *voice, float daemon_level)
{
    struct fade *fade = &voice->fade_out;
    batch_includes_fade(batch, fade);
    double stretch = daemon_level == fade->from ? 1 : (double)daemon_level / MAX((double)fade->from, 1e-6);
    double length_s = MIN(fade->length_s * stretch, stop_table.fields[STOP_fade].max);
    struct stop_args stop = {0};
    PUT(&stop, STOP, voice, voice->object.id);
    PUT(&stop, STOP, fade, length_s);
    PUT(&stop, STOP, fade_at, batch_daemon_time(batch, fade_end_s(fade) - length_s));
    batch_add(batch, METHOD_stop, &stop_table, &stop, stop.present);
}

/* A daemon's fed stream begins at this frame of the game's, so there the first beat lies that much earlier.
 * Returns the fields that this has changed. */
static uint64_t shift_beats(const struct voice *voice, int64_t frame, struct voice_args *args)
{
    args->first_beat =
        MAX(args->first_beat - feed_seconds(voice->feed, frame), voice_table.fields[VOICE_first_beat].min);
    return BIT(VOICE_first_beat);
}

static void send_changes(struct batch *batch, struct record *record)
{
    struct voice *voice = voice_of(record);
    struct voice_args args = voice->args;
    uint64_t fields = record->changes & batch->voice_fields;
    uint64_t fading = rewind_fades(batch, voice, fields, &args);
    if (fading) {
        args.fade = 0;
        fields |= BIT(VOICE_fade);
    }
    if ((fields & BIT(VOICE_offset)) && !batch->backlog->is_standby)
        anchor_seek(voice, batch->now_s);
    if (fields & BIT(VOICE_fade_in))
        batch_includes_fade(batch, &voice->fade_in);
    record->seeks += (fields & (BIT(VOICE_offset) | BIT(VOICE_loop))) != 0;
    if (fields & BIT(VOICE_offset))
        record->seeks_at_jump = record->seeks;
    if (voice->feed && (fields & TEMPO_FIELDS))
        fields |= shift_beats(voice, record->feed_base, &args);
    if (fields)
        batch_add(batch, METHOD_set, &voice_table, &args, fields | BIT(VOICE_voice));
    send_fade_targets(batch, voice, fading);
    if (record->changes & CHANGED_STOP)
        send_stop(batch, voice, voice->fade_out.from);
}

static void send_file_stream(struct batch *batch, const struct voice *voice, const struct voice_args *args)
{
    const struct source_args *source = &voice->asset->source;
    pack_map(batch_entry(batch, METHOD_stream), mask_count(args->present) + mask_count(source->present));
    pack_fields(batch->out, &voice_table, args, args->present);
    pack_fields(batch->out, &source_table, source, source->present);
}

/* Whether the heard daemon has had the voice for no longer than this turn. */
static bool is_new_to_both(const struct batch *batch, const struct voice *voice)
{
    return !batch->backlog->is_restoring && voice->made_s >= batch->backlog->flushed_s;
}

static void send_start(struct batch *batch, struct record *record)
{
    const struct voices *voices = &batch->backlog->model->voices;
    struct voice *voice = voice_of(record);
    struct voice_args args = voice->args;
    args.present = (args.present & batch->voice_fields & ~TIMING_FIELDS) | BIT(VOICE_voice);
    uint64_t fading = rewind_fades(batch, voice, batch->voice_fields, &args);
    if (batch->backlog->is_standby)
        anchor_start_standby(voices, voice, is_new_to_both(batch, voice), batch->now_s, &args);
    else
        anchor_start(voices, voice, batch->now_s, &args);
    if (voice->feed && voice->feed->played && batch->level >= 2)
        PUT(&args, VOICE, skipped, voice->feed->played);
    if (voice->schedule)
        schedules_add_to_start(record, &args);
    if (voice->feed && HAS(&args, VOICE_tempo))
        args.present |= shift_beats(voice, voice->feed->played, &args);
    args.at = batch_daemon_time(batch, args.at);
    args.fade_at = batch_daemon_time(batch, args.fade_at);
    /* The default is 0 for `loop`, and 1 for the other methods. */
    if (args.repeat != (voice->kind != KIND_LOOP))
        args.present |= BIT(VOICE_repeat);
    /* This one was played before the world was paused, so the daemon must hold it and not drop it. */
    if (voice->kind == KIND_ONE_SHOT && voices->mix->is_paused && !args.restored)
        PUT(&args, VOICE, hold, true);
    if (voice->feed && voice->feed->is_of_clips)
        send_queue_start(batch, record, &args);
    else if (voice->feed)
        send_fed_stream(batch, record, &args);
    else if (voice->kind == KIND_FILE_STREAM)
        send_file_stream(batch, voice, &args);
    else
        batch_add(batch, voice->kind == KIND_LOOP ? METHOD_loop : METHOD_play, &voice_table, &args,
                  args.present);
    send_fade_targets(batch, voice, fading);
    if (voice->is_stopping)
        send_stop(batch, voice, 1);
    /* A file stream is a load, whose state loads.c has set. */
    if (voice->kind != KIND_FILE_STREAM)
        record->state = RECORD_KNOWN;
}

/* Sends the voice's clip or opens its file. Returns whether the daemon then has all that the voice needs. */
static bool prepare_start(struct batch *batch, struct record *record)
{
    struct voice *voice = voice_of(record);
    const struct voice *awaited = voice_awaited(voice);
    if (record->is_refused || (awaited && !record_is_sent(backlog_record(batch->backlog, &awaited->object))))
        return false;
    if (voice->clip)
        return send_wanted_clip(batch, voice->clip) && !voice_has_failed(voice);
    if (voice->feed)
        return !voice->feed->is_of_clips || send_queue_prepare(batch, voice);
    return loads_start(batch->backlog->loads, record, true);
}

/* Returns false for a voice that must wait. */
static bool send_voice(struct batch *batch, struct move_entry *moves, struct record *record)
{
    motions_read(&batch->backlog->model->voices.motions, &voice_of(record)->args);
    uint64_t changes = record->changes & (batch->voice_fields | CHANGED_STOP);
    if (record_is_sent(record) && (!changes || move_entry_add(moves, batch, voice_of(record), changes)))
        return true;
    move_entry_close(moves, batch);
    if (record_is_sent(record))
        send_changes(batch, record);
    else if (prepare_start(batch, record))
        send_start(batch, record);
    return record_is_sent(record);
}

void send_voices(struct batch *batch)
{
    struct move_entry moves = {0};
    LIST_EACH (link, &batch->backlog->voices) {
        if (batch_is_full(batch))
            break;
        struct record *record = CONTAINER(link, struct record, backlog_link);
        struct voice *voice = voice_of(record);
        if (send_voice(batch, &moves, record)) {
            record->changes = 0;
            list_remove(link);
        } else if (voice_has_failed(voice)) {
            voice_end(&batch->backlog->model->voices, voice, END_FAILED, voice->asset->failure, batch->now_s);
        }
    }
    move_entry_close(&moves, batch);
}

static bool is_up_to_date(const struct record *record)
{
    const struct schedule *schedule = voice_of(record)->schedule;
    return record_is_sent(record) && !record->changes &&
           (!schedule || record->schedule_serial == schedule->serial);
}

void send_crossfades(struct batch *batch)
{
    LIST_EACH (link, &batch->backlog->model->voices.crossfades) {
        const struct voice *from = CONTAINER(link, struct voice, crossfade.link), *to = from->crossfade.to;
        struct record *record = backlog_record(batch->backlog, &from->object);
        if (record->crossfade_serial == from->crossfade.serial || !is_up_to_date(record) ||
            !is_up_to_date(backlog_record(batch->backlog, &to->object)) ||
            (to->schedule && to->schedule->is_start_cancelled) || batch_is_full(batch))
            continue;
        struct stop_args stop = {0};
        PUT(&stop, STOP, voice, from->object.id);
        PUT(&stop, STOP, with, to->object.id);
        PUT(&stop, STOP, fade, from->crossfade.length_s);
        /* A level 1 daemon ignores `with` and uses this, which is the start as far as the library knows. */
        PUT(&stop, STOP, fade_at, batch_daemon_time(batch, MAX(to->playhead.at_s, batch->now_s)));
        batch_add(batch, METHOD_stop, &stop_table, &stop, stop.present);
        record->crossfade_serial = from->crossfade.serial;
    }
}
