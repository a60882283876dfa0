#include "client-lib/src/model/cues.h"

#include "client-lib/src/model/base/arguments.h"
#include "client-lib/src/model/crossfades.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/voice_changes.h"
#include "client-lib/src/model/voices.h"

static double offset_now_s(const struct voices *voices, const struct voice *voice)
{
    return playhead_offset(voices->mix, voice, voices_now(voices));
}

static bool ensure_schedule(struct voices *voices, struct voice *voice)
{
    return schedule_ensure(voices, voice, offset_now_s(voices, voice));
}

bool cues_change_voice(struct voices *voices, struct voice *voice, const struct voice_args *args,
                       uint64_t mask, double fade_s)
{
    bool had_tempo = voice->args.tempo > 0, has_tempo = args->tempo > 0;
    if (has_tempo && !ensure_schedule(voices, voice))
        return false;
    voice_change(voices, voice, args, mask, fade_s);
    if (had_tempo && !has_tempo)
        schedule_release_waiting(voices, voice->schedule, voices_now(voices));
    if (has_tempo && !had_tempo)
        schedule_count_beats_from(voice->schedule, offset_now_s(voices, voice));
    return true;
}

bool cues_add_stop(struct voices *voices, struct voice *voice, double fade_s, struct moment moment)
{
    if (!ensure_schedule(voices, voice))
        return false;
    schedule_put(voices, voice, CUE_STOP, moment)->fade_s = fade_s;
    return true;
}

bool cues_add_fade(struct voices *voices, struct voice *voice, const struct schedule_args *fade,
                   struct moment moment)
{
    if (!ensure_schedule(voices, voice))
        return false;
    int slot = FIRST_FADE_CUE;
    while (slot < CUE_SLOTS && voice->schedule->cues[slot].serial)
        slot++;
    if (slot == CUE_SLOTS)
        return scheduled_fades_fault(last_fault());
    struct cue *cue = schedule_put(voices, voice, slot, moment);
    cue->property = (enum fade_property)fade->property;
    cue->value = fade->value;
    cue->fade_s = fade->fade;
    return true;
}

static bool check_restart(const struct voice *voice, const struct voice *conductor)
{
    if (voice->feed && voice->phase != VOICE_UNSENT)
        return FAIL(INVALID,
                    "to: a fed stream cannot be held once it has been sent; start it with at or sync");
    for (; conductor; conductor = voice_awaited(conductor))
        if (conductor == voice)
            return FAIL(INVALID, "sync: the new voice would wait for itself");
    return true;
}

bool cues_restart(struct voices *voices, struct voice *voice, struct moment moment)
{
    if (!check_restart(voice, moment.conductor) || !ensure_schedule(voices, voice))
        return false;
    if (!voice->feed)
        voice_seek(voices, voice, offset_now_s(voices, voice));
    list_remove(&voice->follower_link);
    voice->leader = NULL;
    schedule_start_at(voices, voice, moment.conductor ? voices_now(voices) : moment.at_s);
    if (moment.conductor) {
        schedule_put(voices, voice, CUE_START, moment);
        voice->playhead.is_timed = false;
        voice->playhead.is_waiting = true;
    }
    voice->schedule->start_serial = ++voice->schedule->serial;
    voice->schedule->is_start_cancelled = false;
    return true;
}

/* ---- Making cues happen ---- */

static void begin_fade(struct voices *voices, const struct cue *cue, double time_s)
{
    struct voice *voice = cue->voice;
    int field = fade_property_field(cue->property);
    if (field == VOICE_pitch && voice->phase != VOICE_IN_DAEMON)
        playhead_settle(voices->mix, voice, time_s);
    fade_retarget(&voice->fades[voice_fade_index(field)], cue->value, time_s, cue->fade_s);
    table_set_float(&voice_table, &voice->args, field, cue->value);
    voice->args.present |= BIT(field);
    voice->fading |= BIT(field);
    voice->schedule->cued_fades_s[cue->property] = time_s;
}

void cue_fire(struct voices *voices, struct cue *cue, double time_s)
{
    struct voice *voice = cue->voice;
    if (cue == &voice->schedule->cues[CUE_START]) {
        schedule_start_at(voices, voice, time_s);
        return;
    }
    cue_drop(cue);
    if (cue == &voice->schedule->cues[CUE_STOP]) {
        voice_leave_keeper(voice, END_STOPPED);
        voice_fade_out(voices, voice, time_s, cue->fade_s);
    } else {
        begin_fade(voices, cue, time_s);
        voice_note_change(voices, voice, BIT(fade_property_field(cue->property)));
    }
}

/* A stop that has begun cannot be taken back, even if the game had cancelled it by then. */
static void take_stop(struct voice *voice, const struct cue_args *event)
{
    cue_drop(&voice->schedule->cues[CUE_STOP]);
    voice_leave_keeper(voice, END_STOPPED);
    if (!voice->is_stopping || event->at + event->fade < fade_end_s(&voice->fade_out))
        fade_retarget(&voice->fade_out, 0, event->at, event->fade);
    voice->is_stopping = true;
}

static struct cue *find_fade(struct schedule *schedule, uint64_t serial)
{
    for (int slot = FIRST_FADE_CUE; serial && slot < CUE_SLOTS; slot++)
        if (schedule->cues[slot].serial == serial)
            return &schedule->cues[slot];
    return NULL;
}

/* The event may have crossed a message from the game, which cancelled the fade or set the same property. The
 * library then decides which came last, and tells the daemon the result. */
static void take_fade(struct voices *voices, struct voice *voice, const struct cue_args *event)
{
    struct cue *cue = find_fade(voice->schedule, event->cue);
    int field = fade_property_field((enum fade_property)event->property);
    double changed_s = voice->fades[voice_fade_index(field)].start_s;
    bool is_crossed =
        changed_s > event->at - LATE_S && changed_s != voice->schedule->cued_fades_s[event->property];
    if (cue && (!is_crossed || changed_s <= event->at))
        begin_fade(voices, cue, event->at);
    if (cue)
        cue_drop(cue);
    if (!cue || is_crossed)
        voice_note_change(voices, voice, BIT(field));
}

void cues_take_event(struct voices *voices, struct voice *voice, const struct cue_args *event)
{
    if (HAS(event, CUE_property))
        take_fade(voices, voice, event);
    else
        take_stop(voice, event);
}

void cues_take_anchor(struct voice *voice, const struct anchor_args *anchor)
{
    double played_s = anchor->offset - voice->args.offset;
    if (anchor->speed == 0 && played_s < 1.0 / MIN_RATE)
        return;
    if (voice_conductor(voice))
        voice->fade_in.start_s = anchor->at - (anchor->speed > 0 ? played_s / anchor->speed : played_s);
    cue_drop(&voice->schedule->cues[CUE_START]);
    voice->schedule->is_start_cancelled = false;
}

/* ---- Cancelling ---- */

static bool start_lies_ahead(const struct voices *voices, const struct voice *voice, double now_s)
{
    const struct playhead *head = &voice->playhead;
    if (voice_awaited(voice) || head->start_delay_s > 0)
        return true;
    /* The voice that this one followed may have been cancelled just now. */
    bool was_follower = voice->args.after && voice->phase != VOICE_IN_DAEMON;
    return (was_follower || (head->is_timed && head->at_s > now_s)) &&
           !playhead_has_begun(voices->mix, voice, now_s);
}

/* Returns whether the voice has ended. */
static bool cancel_start(struct voices *voices, struct voice *voice)
{
    voice_leave_keeper(voice, END_STOPPED);
    if (voice->phase == VOICE_IN_DAEMON && voices->context->daemon.level >= 2 &&
        ensure_schedule(voices, voice)) {
        voice->schedule->is_start_cancelled = true;
        voice->schedule->serial++;
        return false;
    }
    voice_end(voices, voice, END_CANCELLED, NULL, voices_now(voices));
    return true;
}

/* A cue whose time has passed is not cancelled, though the daemon may have yet to say that it has begun. */
static void cancel_cue(struct voices *voices, struct cue *cue, double now_s)
{
    if (cue->serial && !cue->conductor && cue_time_s(voices, cue, now_s) < now_s)
        cue_fire(voices, cue, cue_time_s(voices, cue, now_s));
    cue_drop(cue);
}

void cues_cancel(struct voices *voices, struct voice *voice, const struct cancel_args *cancel)
{
    double now_s = voices_now(voices);
    if (cancel->start && start_lies_ahead(voices, voice, now_s) && cancel_start(voices, voice))
        return;
    /* The daemon is told of a crossfade that is cancelled through the voice's schedule. */
    if (cancel->stop && voice->crossfade.to && ensure_schedule(voices, voice))
        crossfade_cancel(voices, voice);
    struct schedule *schedule = voice->schedule;
    if (schedule && cancel->stop) {
        cancel_cue(voices, &schedule->cues[CUE_STOP], now_s);
        schedule->stop_cancel_serial = ++schedule->serial;
    }
    if (schedule && cancel->fades) {
        for (int slot = FIRST_FADE_CUE; slot < CUE_SLOTS; slot++)
            cancel_cue(voices, &schedule->cues[slot], now_s);
        schedule->fades_cancel_serial = ++schedule->serial;
    }
}

/* ---- Crossfades ---- */

void cues_crossfade(struct voices *voices, struct voice *from, struct voice *to, double fade_s)
{
    if (crossfade_make(voices, from, to, fade_s))
        voice_stop(voices, from, fade_s);
}

/* Cancels the voice unless it may have been heard. Returns whether it has ended. */
static bool withdraw(struct voices *voices, struct voice *voice)
{
    double now_s = voices_now(voices);
    bool is_unheard = start_lies_ahead(voices, voice, now_s) ||
                      (voice->phase == VOICE_UNSENT && !playhead_has_begun(voices->mix, voice, now_s));
    return is_unheard && cancel_start(voices, voice);
}

bool cues_avert_crossfade(struct voices *voices, struct voice *from, uint64_t to_id)
{
    struct voice *to = voices_find(voices, to_id);
    if (!to)
        return to_id != 0;
    if (crossfade_is_fading_out(voices, to))
        return true;
    bool goes_back = from && to->crossfade.to == from;
    if (goes_back)
        withdraw(voices, from);
    return goes_back;
}

void cues_crossfade_instead(struct voices *voices, struct voice *from, struct voice *to, double fade_s)
{
    bool chooses_anew = from && to && from != to && from->crossfade.last_to != to->object.id;
    struct voice *earlier = chooses_anew ? crossfade_give_up(voices, from) : NULL;
    /* The cancelling may reach the daemon too late, so that voice crossfades to the new choice as well. */
    if (earlier && !withdraw(voices, earlier))
        cues_crossfade(voices, earlier, to, fade_s);
    cues_crossfade(voices, from, to, fade_s);
}
