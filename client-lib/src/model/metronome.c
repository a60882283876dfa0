#include "client-lib/src/model/metronome.h"

#include "client-lib/src/model/crossfades.h"
#include "client-lib/src/model/cues.h"
#include "client-lib/src/model/playhead.h"
#include "protocol/rules/beats.h"

#include <math.h>
#include <sys/param.h>

/* A game that was frozen through a long outage gets only this many of a voice's beats. */
enum { BEATS_A_PASS = 1024, HALVINGS = 48 };

/* Offsets or times that are closer than this are the same one, rounded in two ways. */
#define ROUNDING_S 0.0001
/* A channel's fade is sent again once its beat has moved by this much. */
#define RETIME_S 0.002

static void tell(struct voices *voices, const struct voice *voice, int64_t bar, int beat, double time_s)
{
    struct queued_event event = {.type = FOLEY_EVENT_BEAT,
                                 .voice = voice->object.id,
                                 .at_s = time_s - voices->context->clock.origin_s,
                                 .bar = (int32_t)MIN(bar, INT32_MAX),
                                 .beat = (int16_t)beat};
    events_post(voices->context->events, event, NULL);
}

void metronome_take_beat(struct voices *voices, struct voice *voice, const struct beat_args *beat,
                         bool is_current)
{
    /* After a restart, the voice may go on from a little before a beat that the game has had. */
    if (is_current && beat->offset < voice->schedule->told_until_s)
        return;
    if (is_current)
        voice->schedule->told_until_s = beat->offset + ROUNDING_S;
    tell(voices, voice, beat->bar, beat->beat, beat->at);
}

/* The first beat at or after an offset, with its place in seconds. */
static struct beat next_beat(const struct voice *voice, double offset_s, int every)
{
    struct timeline timeline;
    bool is_known = playhead_timeline(voice, &timeline);
    int rate = is_known ? voice->asset->facts.rate : MAX_RATE;
    struct beat_grid grid =
        beat_grid_make(voice->args.tempo, voice->args.first_beat, rate, is_known ? &timeline : NULL);
    struct beat beat = beat_next(&grid, offset_s * rate, every);
    beat.place /= rate;
    return beat;
}

static double speed_of(const struct mix *mix, const struct voice *voice, double time_s)
{
    return voice->playhead.factor * playhead_pitch(mix, voice, time_s);
}

/* When the voice passed an offset, which it had by `until_s`. A pitch may have been fading meanwhile, so the
 * time is found by halving. */
static double time_passed(const struct mix *mix, const struct voice *voice, double offset_s, double until_s)
{
    const struct playhead *head = &voice->playhead;
    double low_s = head->at_s, high_s = until_s;
    if (voice->feed)
        return until_s - (playhead_offset(mix, voice, until_s) - offset_s) / speed_of(mix, voice, until_s);
    if (offset_s <= head->offset_s)
        return low_s - (head->offset_s - MAX(offset_s, voice->args.offset)) / speed_of(mix, voice, low_s);
    for (int i = 0; i < HALVINGS; i++) {
        double middle_s = (low_s + high_s) / 2;
        *(playhead_offset(mix, voice, middle_s) < offset_s ? &low_s : &high_s) = middle_s;
    }
    return high_s;
}

/* A new voice would start afresh if a daemon answered soon, but something is now in time with it. */
static void keep_to_its_time(const struct voices *voices, struct voice *conductor)
{
    if (conductor->phase != VOICE_UNSENT || conductor->playhead.is_timed)
        return;
    conductor->playhead.is_timed = true;
    conductor->args.at = conductor->playhead.at_s - voices->context->clock.origin_s;
}

static void fire_waiting(struct voices *voices, struct schedule *schedule, bool is_bar, double time_s)
{
    LIST_EACH (link, &schedule->waiting) {
        struct cue *cue = CONTAINER(link, struct cue, link);
        bool is_held = cue == &cue->voice->schedule->cues[CUE_START] && cue->voice->playhead.is_paused;
        if ((is_bar || cue->quantize == QUANTIZE_BEAT) && cue->made_s <= time_s + ROUNDING_S && !is_held) {
            cue_fire(voices, cue, time_s);
            keep_to_its_time(voices, schedule->voice);
        }
    }
    /* One of those starts may have begun the crossfade that ends this voice, and with it its beats. */
    if (voices->context->in_outage)
        crossfades_pass_time(voices, voices_now(voices));
}

static void pass_beats(struct voices *voices, struct schedule *schedule, double until_s)
{
    const struct voice *voice = schedule->voice;
    for (int count = 0; voice->args.tempo > 0; count++) {
        double end_s = voice->is_stopping ? MIN(fade_end_s(&voice->fade_out), until_s) : until_s;
        double reached_s = playhead_offset(voices->mix, voice, end_s);
        struct beat beat = next_beat(voice, schedule->told_until_s, 1);
        if (beat.place >= reached_s || reached_s <= voice->args.offset)
            return;
        if (count == BEATS_A_PASS) {
            schedule->told_until_s = reached_s;
            return;
        }
        double time_s = time_passed(voices->mix, voice, beat.place, end_s);
        int in_bar = (int)(beat.number % voice->args.beats);
        schedule->told_until_s = beat.place + ROUNDING_S;
        tell(voices, voice, beat.number / voice->args.beats, in_bar, time_s);
        fire_waiting(voices, schedule, in_bar == 0, time_s);
    }
}

static struct cue *first_timed_cue(struct schedule *schedule)
{
    struct cue *first = NULL;
    for (struct cue *cue = &schedule->cues[CUE_STOP]; cue < schedule->cues + CUE_SLOTS; cue++)
        if (cue->serial && !cue->conductor &&
            (!first || cue_precedes(cue->due_s, cue->serial, first->due_s, first->serial)))
            first = cue;
    return first;
}

/* A cue can change the voice's speed, so its cues and its beats are taken in the order of their times. */
static void pass_time(struct voices *voices, struct schedule *schedule, double now_s)
{
    for (struct cue *cue; (cue = first_timed_cue(schedule)) && cue_time_s(voices, cue, now_s) <= now_s;) {
        double time_s = cue_time_s(voices, cue, now_s);
        pass_beats(voices, schedule, time_s);
        cue_fire(voices, cue, time_s);
    }
    pass_beats(voices, schedule, now_s);
}

void metronome_pass_time(struct voices *voices)
{
    LIST_EACH (link, &voices->schedules) {
        struct schedule *schedule = CONTAINER(link, struct schedule, link);
        if (schedule->voice->phase != VOICE_IN_DAEMON || voices->context->daemon.level < 2)
            pass_time(voices, schedule, voices_now(voices));
    }
}

/* A conductor that stands still has no next beat to expect. */
static double expected_s(const struct voices *voices, const struct voice *conductor, enum quantize quantize)
{
    double now_s = voices_now(voices);
    if (conductor->playhead.is_paused || conductor->playhead.is_waiting)
        return now_s;
    double offset_s = playhead_offset(voices->mix, conductor, now_s);
    struct beat beat = next_beat(conductor, offset_s, quantize == QUANTIZE_BAR ? conductor->args.beats : 1);
    double time_s = MAX(now_s, conductor->playhead.at_s) +
                    (beat.place - offset_s) / speed_of(voices->mix, conductor, now_s);
    time_s = MIN(time_s, playhead_end_s(voices->mix, conductor, now_s));
    return isinf(time_s) ? now_s : time_s;
}

void metronome_fix_starts(struct voices *voices)
{
    LIST_EACH (link, &voices->schedules) {
        struct cue *cue = &CONTAINER(link, struct schedule, link)->cues[CUE_START];
        if (cue->conductor)
            cue_fire(voices, cue, expected_s(voices, cue->conductor, cue->quantize));
    }
}

/* ---- The fades of channels ---- */

static void aim_at_next_beat(const struct voices *voices, struct awaited_beat *beat,
                             const struct voice *conductor)
{
    double offset_s = playhead_offset(voices->mix, conductor, voices_now(voices));
    beat->offset_s =
        next_beat(conductor, offset_s, beat->quantize == QUANTIZE_BAR ? conductor->args.beats : 1).place;
    beat->sought_offset_s = conductor->args.offset;
}

/* Returns when the beat will come, which is never while its conductor stands still. */
static double awaited_s(const struct voices *voices, struct awaited_beat *beat)
{
    const struct voice *conductor = voices_find(voices, beat->conductor);
    double now_s = voices_now(voices);
    if (!conductor || conductor->args.tempo <= 0)
        return now_s;
    if (conductor->args.offset == beat->sought_offset_s &&
        playhead_offset(voices->mix, conductor, now_s) > beat->offset_s)
        return now_s;
    aim_at_next_beat(voices, beat, conductor);
    bool stands_still = conductor->playhead.is_paused || conductor->playhead.is_waiting;
    return stands_still ? (double)INFINITY : expected_s(voices, conductor, beat->quantize);
}

static void follow_beat(struct voices *voices, int number)
{
    struct mix *mix = voices->mix;
    struct channel *channel = &mix->channels[number];
    mix_catch_up(mix, channel);
    if (!(mix->awaiting_channels & BIT(number)))
        return;
    double time_s = awaited_s(voices, &channel->beat);
    double known_s = channel->has_next_gain ? channel->next_gain.start_s + voices->context->clock.origin_s
                                            : (double)INFINITY;
    if (time_s != known_s && fabs(time_s - known_s) >= RETIME_S)
        mix_retime_gain(mix, number, time_s);
}

void metronome_follow_beats(struct voices *voices)
{
    for (uint64_t channels = voices->mix->awaiting_channels; channels;)
        follow_beat(voices, mask_take(&channels));
}

void metronome_schedule_gain(struct voices *voices, const struct channel_args *args,
                             const struct voice *conductor, enum quantize quantize)
{
    struct awaited_beat *beat = &voices->mix->channels[args->channel].beat;
    mix_schedule_gain(voices->mix, args, INFINITY);
    *beat = (struct awaited_beat){.conductor = conductor->object.id, .quantize = quantize};
    aim_at_next_beat(voices, beat, conductor);
    voices->mix->awaiting_channels |= BIT(args->channel);
    follow_beat(voices, args->channel);
}
