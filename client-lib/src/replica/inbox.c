#include "client-lib/src/replica/inbox.h"

#include "client-lib/src/model/anchors.h"
#include "client-lib/src/model/crossfades.h"
#include "client-lib/src/model/cues.h"
#include "client-lib/src/model/voices.h"
#include "client-lib/src/replica/schedules.h"
#include "protocol/base/prefetch.h"
#include "protocol/base/text.h"

#include <sys/param.h>

bool inbox_unpack(const struct table *table, const msgpack_object *map, void *args)
{
    struct fault unused;
    table_init(table, args);
    return unpack_known(table, map, args, &unused);
}

void inbox_unpack_error(const msgpack_object *map, struct error_args *error, struct fault *fault)
{
    if (!inbox_unpack(&error_table, map, error))
        *error = (struct error_args){.message = span_of("the daemon sent an error that cannot be read")};
    fault->code = error->code > 0 ? (enum fault_code)error->code : FAULT_SYSTEM;
    text_copy(fault->message, sizeof fault->message, error->message.data, error->message.size);
}

/* Finds an object only if this daemon has been sent it. */
static void *find_sent(const struct backlog *backlog, uint64_t id, enum object_type type)
{
    struct object *object = objects_find(&backlog->model->context.objects, id, type);
    return object && record_is_sent(backlog_record(backlog, object)) ? object : NULL;
}

/* An event about a load names either a file stream or a clip. */
static struct record *find_load(const struct backlog *backlog, uint64_t clip_id, uint64_t voice_id)
{
    const struct clip *clip = find_sent(backlog, clip_id, OBJECT_CLIP);
    const struct voice *voice = find_sent(backlog, voice_id, OBJECT_VOICE);
    if (voice_id)
        return voice && voice->kind == KIND_FILE_STREAM ? backlog_record(backlog, &voice->object) : NULL;
    return clip ? backlog_record(backlog, &clip->object) : NULL;
}

/* An event of a standby daemon. The text of an `ended` event follows it. */
struct held_event {
    enum event event;
    union {
        union frequent_event frequent;
        struct beat_args beat;
        struct cue_args cue;
    };
};

static void hold(struct backlog *backlog, const struct held_event *held)
{
    struct span text = held->event == EVENT_ended ? held->frequent.ended.message : (struct span){0};
    buffer_append(&backlog->held_events, held, sizeof *held);
    if (text.size)
        buffer_append(&backlog->held_events, text.data, text.size);
}

static void end_voice(struct backlog *backlog, struct voice *voice, enum end_reason reason,
                      const char *message)
{
    struct voices *voices = &backlog->model->voices;
    backlog_forget(backlog, backlog_record(backlog, &voice->object));
    /* Only an outage needs the exact time, so this spares a reading of the clock. */
    voice_end(voices, voice, reason, message, voices->context->clock.latest_s);
}

static void take_ended(struct backlog *backlog, const struct ended_args *args)
{
    struct voice *voice = find_sent(backlog, args->voice, OBJECT_VOICE);
    if (!voice)
        return;
    char message[FAULT_MESSAGE_BYTES];
    if (args->message.size)
        text_copy(message, sizeof message, args->message.data, args->message.size);
    end_voice(backlog, voice, (enum end_reason)args->reason, args->message.size ? message : NULL);
}

static void take_anchor(struct backlog *backlog, struct anchor_args args, double clock_shift_s)
{
    struct voice *voice = find_sent(backlog, args.voice, OBJECT_VOICE);
    if (!voice)
        return;
    const struct record *record = backlog_record(backlog, &voice->object);
    if (voice->feed) {
        /* The daemon does not watch the ring of a stream that stands still. */
        voice->feed->is_watched = record->feed_has_ring && args.speed > 0;
        args.offset += feed_seconds(voice->feed, record->feed_base);
    }
    /* An anchor is out of date if the game has made a seek that the daemon had not seen when it sent it. */
    if (args.seeks != record->seeks || (record->changes & (BIT(VOICE_offset) | BIT(VOICE_loop))))
        return;
    const struct record *load = voice->clip ? backlog_record(backlog, &voice->clip->object) : record;
    args.at += clock_shift_s;
    if (!voice->schedule || schedules_take_anchor(record, &args))
        anchor_take(&backlog->model->voices, voice, &args, load->state == RECORD_LOADING);
}

static void take_beat(struct backlog *backlog, struct beat_args args, double clock_shift_s, bool was_held)
{
    struct voice *voice = find_sent(backlog, args.voice, OBJECT_VOICE);
    args.at += clock_shift_s;
    if (voice && voice->schedule)
        schedules_take_beat(backlog, voice, &args, was_held);
}

void inbox_take_beat(struct backlog *backlog, const msgpack_object *map, double clock_shift_s)
{
    struct held_event held = {.event = EVENT_beat};
    if (inbox_unpack(&beat_table, map, &held.beat))
        backlog->is_standby ? hold(backlog, &held) : take_beat(backlog, held.beat, clock_shift_s, false);
}

static void take_cue(struct backlog *backlog, struct cue_args args, double clock_shift_s)
{
    struct voice *voice = find_sent(backlog, args.voice, OBJECT_VOICE);
    args.at += clock_shift_s;
    if (voice && voice->schedule)
        cues_take_event(&backlog->model->voices, voice, &args);
}

void inbox_take_cue(struct backlog *backlog, const msgpack_object *map, double clock_shift_s)
{
    struct held_event held = {.event = EVENT_cue};
    if (inbox_unpack(&cue_table, map, &held.cue))
        backlog->is_standby ? hold(backlog, &held) : take_cue(backlog, held.cue, clock_shift_s);
}

static void take_played(struct backlog *backlog, const struct played_args *args)
{
    struct voice *voice = find_sent(backlog, args->voice, OBJECT_VOICE);
    if (!voice || !voice->feed)
        return;
    struct record *record = backlog_record(backlog, &voice->object);
    int64_t given = record->feed_has_ring ? voice->feed->pushed : record->feed_sent;
    record->feed_played = MIN(MAX(record->feed_base + args->frames, record->feed_played), given);
    if (!backlog->is_standby)
        voice->feed->played = MAX(voice->feed->played, MIN(record->feed_played, voice->feed->pushed));
}

void inbox_expect_voice(const struct backlog *backlog, uint64_t id, bool has_ended)
{
    const struct objects *objects = &backlog->model->context.objects;
    uint32_t slot = object_slot(id);
    const struct voice *voice = slot < objects->capacity ? (const void *)objects->slots[slot] : NULL;
    if (!voice)
        return;
    const struct record *record = records_at(&backlog->records, slot);
    prefetch(record, offsetof(struct record, seeks_at_jump));
    if (has_ended) {
        prefetch(voice, offsetof(struct voice, playhead));
        return;
    }
    prefetch(voice, offsetof(struct voice, curve));
    prefetch(&voice->playhead, offsetof(struct voice, fade_out) - offsetof(struct voice, playhead));
    __builtin_prefetch(&voice->fades[voice_fade_index(VOICE_pitch)]);
    __builtin_prefetch(&voice->args.channel);
    __builtin_prefetch(&voice->args.offset);
    __builtin_prefetch(&voice->args.pitch_scale);
}

void inbox_take_voice_event(struct backlog *backlog, enum event event, const union frequent_event *args,
                            double clock_shift_s)
{
    if (backlog->is_standby && event != EVENT_played)
        hold(backlog, &(struct held_event){.event = event, .frequent = *args});
    else if (event == EVENT_ended)
        take_ended(backlog, &args->ended);
    else if (event == EVENT_anchor)
        take_anchor(backlog, args->anchor, clock_shift_s);
    else if (event == EVENT_played)
        take_played(backlog, &args->played);
}

void inbox_take_held_events(struct backlog *backlog, double clock_shift_s)
{
    struct buffer *events = &backlog->held_events;
    for (size_t at = 0; at < events->end;) {
        struct held_event held;
        memcpy(&held, events->data + at, sizeof held);
        at += sizeof held;
        if (held.event == EVENT_ended) {
            held.frequent.ended.message.data = events->data + at;
            at += held.frequent.ended.message.size;
        }
        if (held.event == EVENT_beat)
            take_beat(backlog, held.beat, clock_shift_s, true);
        else if (held.event == EVENT_cue)
            take_cue(backlog, held.cue, clock_shift_s);
        else
            inbox_take_voice_event(backlog, held.event, &held.frequent, clock_shift_s);
    }
    buffer_finish(events);
}

void inbox_take_loaded(struct backlog *backlog, const msgpack_object *map)
{
    struct loaded_args args;
    struct record *load =
        inbox_unpack(&loaded_table, map, &args) ? find_load(backlog, args.clip, args.voice) : NULL;
    if (load)
        loads_succeed(backlog->loads, load, &args);
}

/* The daemon may have refused only the ring, so the stream is sent again without one. */
static void retry_without_ring(struct backlog *backlog, struct voice *voice)
{
    voice->feed->was_ring_refused = true;
    crossfades_repeat_incoming(&backlog->model->voices, voice);
    backlog_forget(backlog, backlog_record(backlog, &voice->object));
    voice_note_change(&backlog->model->voices, voice, 0);
    backlog->is_due = true;
}

void inbox_take_error(struct backlog *backlog, enum method method, const struct error_args *error,
                      const struct fault *fault)
{
    bool is_load = method == METHOD_clip || method == METHOD_stream;
    bool is_start =
        method == METHOD_play || method == METHOD_loop || method == METHOD_stream || method == METHOD_queue;
    struct record *load = is_load ? find_load(backlog, error->clip, error->voice) : NULL;
    struct voice *voice = is_start ? find_sent(backlog, error->voice, OBJECT_VOICE) : NULL;
    if (backlog->is_standby) {
        /* A stream whose file has failed to open is a voice there already, and its `ended` follows. */
        if (load && voice && !HAS(error, ERROR_index)) {
            loads_take_back(backlog->loads, load);
            load->state = RECORD_KNOWN;
        } else if (load || voice) {
            backlog_defer_refusal(backlog, load ? load : backlog_record(backlog, &voice->object));
        }
        return;
    }
    if (load)
        loads_fail(backlog->loads, load, fault);
    if (voice && backlog_record(backlog, &voice->object)->feed_has_ring) {
        retry_without_ring(backlog, voice);
    } else if (voice) {
        const char *cause = voice->asset && voice->asset->failure ? voice->asset->failure : fault->message;
        end_voice(backlog, voice, fault->code == FAULT_QUOTA ? END_REFUSED : END_FAILED, cause);
    }
    /* The game has heard of those two by their own events, and need not hear that an unload has failed. */
    if (!is_load && !is_start && method != METHOD_unload) {
        struct queued_event event = {.type = FOLEY_EVENT_ERROR,
                                     .voice = error->voice,
                                     .clip = error->clip,
                                     .detail = (uint8_t)fault->code};
        events_post(backlog->model->context.events, event, fault->message);
    }
}

bool inbox_is_fresh_twin(const struct daemon_traits *last, const struct welcome_args *welcome,
                         const struct clock_args *clock)
{
    const double tolerance_s = 0.02, offset_s = clock->clock - clock->monotonic;
    return !welcome->manual && welcome->level == last->level && welcome->rate == last->rate &&
           welcome->block == last->block_frames && offset_s > -tolerance_s && offset_s < tolerance_s;
}
