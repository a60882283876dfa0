#include "client-lib/src/model/playhead.h"

#include "client-lib/src/model/records/schedule.h"
#include "protocol/base/rounding.h"

#include <sys/param.h>

/* A fade of pitch is added up in this many steps. */
enum { FADE_STEPS = 32 };

/* A voice whose start is nearer than this is reported as playing. */
#define ABOUT_TO_START_S 0.02

static const struct fade *own_pitch(const struct voice *voice)
{
    return &voice->fades[voice_fade_index(VOICE_pitch)];
}

static const struct fade *channel_pitch(const struct mix *mix, int channel)
{
    return &mix->channels[channel].fades[channel_fade_index(CHANNEL_pitch)];
}

double playhead_pitch(const struct mix *mix, const struct voice *voice, double time_s)
{
    double pitch = (double)(fade_value(own_pitch(voice), time_s) * voice->args.pitch_scale);
    for (int channel = voice->args.channel; channel >= 0; channel = (int)mix->tree.parents[channel])
        pitch *= (double)fade_value(channel_pitch(mix, channel), time_s);
    return MIN(MAX(pitch, 1e-9), 1e9);
}

static double pitch_fades_end_s(const struct mix *mix, const struct voice *voice)
{
    double end_s = fade_end_s(own_pitch(voice));
    for (int channel = voice->args.channel; channel >= 0; channel = (int)mix->tree.parents[channel])
        end_s = MAX(end_s, fade_end_s(channel_pitch(mix, channel)));
    return end_s;
}

/* The seconds of sound that the voice's pitch plays between two times. */
static double integrate_pitch(const struct mix *mix, const struct voice *voice, double from_s, double to_s)
{
    double steady_s = MIN(MAX(pitch_fades_end_s(mix, voice), from_s), to_s);
    double played_s = (to_s - steady_s) * playhead_pitch(mix, voice, to_s);
    double step_s = (steady_s - from_s) / FADE_STEPS;
    for (int i = 0; step_s > 0 && i < FADE_STEPS; i++)
        played_s += step_s * playhead_pitch(mix, voice, from_s + (i + 0.5) * step_s);
    return played_s;
}

/* A fed stream follows the clock only as far as it has frames, so fed_offset deals with it. */
static bool follows_clock(const struct voice *voice)
{
    return !voice->playhead.is_paused && !voice->playhead.is_waiting && !voice->feed;
}

/* While a daemon plays the stream, its anchors give a smooth position. Otherwise the position is the count of
 * frames played. */
static double fed_offset(const struct voice *voice, double time_s)
{
    const struct playhead *head = &voice->playhead;
    const struct feed *feed = voice->feed;
    double played_s = feed_seconds(feed, feed->played);
    if (!feed->is_anchored)
        return played_s;
    double offset_s = head->is_paused || head->is_waiting
                          ? MAX(head->offset_s, played_s)
                          : head->offset_s + head->speed * MAX(time_s - head->at_s, 0);
    return MIN(offset_s, feed_seconds(feed, feed->pushed));
}

double playhead_offset(const struct mix *mix, const struct voice *voice, double time_s)
{
    const struct playhead *head = &voice->playhead;
    if (voice->feed)
        return fed_offset(voice, time_s);
    if (!follows_clock(voice) || time_s <= head->at_s)
        return head->offset_s;
    double played_s = voice->phase == VOICE_IN_DAEMON
                          ? head->speed * (time_s - head->at_s)
                          : head->factor * integrate_pitch(mix, voice, head->at_s, time_s);
    return MIN(head->offset_s + played_s, voice_table.fields[VOICE_offset].max);
}

bool playhead_has_begun(const struct mix *mix, const struct voice *voice, double time_s)
{
    /* The daemon rounds an offset to a frame of the sound, so half a frame does not count. */
    return playhead_offset(mix, voice, time_s) > voice->args.offset + 0.5 / MIN_RATE;
}

bool playhead_timeline(const struct voice *voice, struct timeline *timeline)
{
    const struct loaded_args *facts = voice->asset ? &voice->asset->facts : NULL;
    if (!facts || !facts->frames)
        return false;
    const struct voice_args *args = &voice->args;
    bool has_own_loop = HAS(args, VOICE_loop_start);
    *timeline = timeline_make(facts->frames, has_own_loop ? args->loop_start : facts->loop_start,
                              has_own_loop ? args->loop_end : facts->loop_end, args->repeat);
    return true;
}

double playhead_end_s(const struct mix *mix, const struct voice *voice, double now_s)
{
    struct timeline timeline;
    if (!follows_clock(voice) || !playhead_timeline(voice, &timeline) || !timeline.repeat)
        return (double)INFINITY;
    double left_s =
        (double)timeline_length(&timeline) / voice->asset->facts.rate - playhead_offset(mix, voice, now_s);
    return MAX(now_s, voice->playhead.at_s) +
           left_s / (voice->playhead.factor * playhead_pitch(mix, voice, now_s));
}

/* As in the daemon, a pause puts off a start that lies ahead. A start that has not been sent is left alone
 * for the moments until it is, so that stems which were given the same `at` still have the same. */
static void put_off_start(struct voice *voice, double now_s)
{
    struct playhead *head = &voice->playhead;
    double start_s = now_s + head->start_delay_s;
    if (head->start_delay_s > 0 && start_s - head->at_s >= (voice->phase == VOICE_UNSENT ? LATE_S : 0))
        head->at_s = voice->fade_in.start_s = start_s;
}

void playhead_settle(const struct mix *mix, struct voice *voice, double now_s)
{
    struct playhead *head = &voice->playhead;
    put_off_start(voice, now_s);
    head->offset_s = playhead_offset(mix, voice, now_s);
    /* A start that the game set in the past is kept until a daemon has been told of it. */
    if (follows_clock(voice) || voice->phase != VOICE_UNSENT || !head->is_timed || head->is_paused)
        head->at_s = MAX(head->at_s, now_s);
}

void playhead_update_pause(const struct mix *mix, struct voice *voice, double now_s)
{
    struct playhead *head = &voice->playhead;
    bool is_paused = voice_is_paused(&mix->tree, channel_ancestry(&mix->tree, voice->args.channel),
                                     mix->is_paused, pause_traits_of(voice->kind, &voice->args));
    if (is_paused == head->is_paused)
        return;
    playhead_settle(mix, voice, now_s);
    head->is_paused = is_paused;
    if (voice->schedule)
        schedule_note_pause(voice->schedule, is_paused, now_s);
    head->start_delay_s =
        is_paused && head->is_timed && !playhead_has_begun(mix, voice, now_s) ? head->at_s - now_s : 0;
}

static foley_voice_state public_state(const struct voice *voice, double now_s)
{
    if (voice->playhead.is_paused)
        return FOLEY_VOICE_PAUSED;
    if (voice->playhead.is_waiting || voice->playhead.at_s > now_s + ABOUT_TO_START_S)
        return FOLEY_VOICE_WAITING;
    bool is_heard = voice->phase == VOICE_IN_DAEMON && voice->reported_state != STATE_VIRTUAL;
    return is_heard ? FOLEY_VOICE_REAL : FOLEY_VOICE_VIRTUAL;
}

foley_voice_info playhead_describe(const struct mix *mix, const struct voice *voice, double now_s)
{
    double offset_s = playhead_offset(mix, voice, now_s);
    /* A game may pace a video by a fed stream, so a correction holds its position and never takes it back. */
    if (voice->feed)
        offset_s = voice->feed->shown_s = MAX(offset_s, voice->feed->shown_s);
    foley_voice_info info = {
        .state = (int32_t)public_state(voice, now_s), .position = offset_s, .offset = offset_s};
    struct timeline timeline;
    if (playhead_timeline(voice, &timeline)) {
        double rate = voice->asset->facts.rate;
        int64_t run;
        info.offset = MIN(offset_s, (double)timeline_length(&timeline) / rate);
        info.position = (double)timeline_frame(&timeline, round_nearest(info.offset * rate), &run) / rate;
        info.duration = (double)timeline.frames / rate;
    }
    return info;
}
