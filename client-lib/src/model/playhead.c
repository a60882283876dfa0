#include "client-lib/src/model/playhead.h"

#include "protocol/base/clock.h"

#include <sys/param.h>

enum { FADE_STEPS = 32 };

double clock_daemon_now(const struct clock *clock)
{
    return (clock->manual ? 0 : monotonic_s()) + clock->offset_s;
}

double clock_now(foley *audio)
{
    struct clock *clock = &audio->clock;
    double now_s = clock_daemon_now(clock) + clock->shift_s;
    clock->last_s = MAX(clock->last_s, now_s);
    return clock->last_s;
}

double position_pitch(const foley *audio, const struct voice *voice, double time_s)
{
    const struct mix *mix = &audio->mix;
    double pitch = (double)(fade_value(&voice->fades[VOICE_pitch], time_s) * voice->args.pitch_scale);
    for (int number = voice->args.channel; number >= 0; number = (int)mix->tree.parents[number])
        pitch *= (double)fade_value(&mix->channels[number].fades[CHANNEL_pitch], time_s);
    return MIN(MAX(pitch, 1e-9), 1e9);
}

static double pitch_steady_from(const foley *audio, const struct voice *voice)
{
    const struct fade *fade = &voice->fades[VOICE_pitch];
    double steady_s = fade->start_s + fade->length_s;
    for (int number = voice->args.channel; number >= 0; number = (int)audio->mix.tree.parents[number]) {
        fade = &audio->mix.channels[number].fades[CHANNEL_pitch];
        steady_s = MAX(steady_s, fade->start_s + fade->length_s);
    }
    return steady_s;
}

static bool runs(const struct voice *voice)
{
    return !voice->paused && !voice->stands && !voice->feed;
}

double position_offset(const foley *audio, const struct voice *voice, double time_s)
{
    if (voice->feed)
        return (double)voice->feed->played / voice->feed->source.rate;
    if (!runs(voice) || time_s <= voice->at_s)
        return voice->offset_s;
    double most_s = voice_table.fields[VOICE_offset].max;
    if (!(voice->dirty & DIRTY_START))
        return MIN(voice->offset_s + voice->speed * (time_s - voice->at_s), most_s);
    double steady_s = MIN(MAX(pitch_steady_from(audio, voice), voice->at_s), time_s);
    double passed = (time_s - steady_s) * position_pitch(audio, voice, time_s),
           step_s = (steady_s - voice->at_s) / FADE_STEPS;
    for (int i = 0; step_s > 0 && i < FADE_STEPS; i++)
        passed += step_s * position_pitch(audio, voice, voice->at_s + (i + 0.5) * step_s);
    return MIN(voice->offset_s + voice->factor * passed, most_s);
}

bool position_timeline(const struct voice *voice, struct timeline *timeline)
{
    const struct loaded_args *facts = voice->asset ? &voice->asset->facts : NULL;
    if (!facts || !facts->frames)
        return false;
    const struct voice_args *args = &voice->args;
    bool own = HAS(args, VOICE_loop_start);
    *timeline = timeline_make(facts->frames, own ? args->loop_start : facts->loop_start,
                              own ? args->loop_end : facts->loop_end, args->repeat);
    return true;
}

bool position_has_begun(const foley *audio, const struct voice *voice, double time_s)
{
    /* The daemon rounds an offset to a frame of the sound. */
    return position_offset(audio, voice, time_s) > voice->args.offset + 0.5 / MIN_RATE;
}

/* As in the daemon, a pause puts off a start that lies ahead. A start that has not been sent is left alone
 * for the moments until it is, so that stems that were given the same `at` still have the same. */
static void put_off_start(struct voice *voice, double now_s)
{
    double start_s = now_s + voice->wait_s;
    if (voice->wait_s > 0 && start_s - voice->at_s >= (voice->was_sent ? 0 : LATE_S))
        voice->at_s = voice->fade_in.start_s = start_s;
}

void position_settle(const foley *audio, struct voice *voice, double now_s)
{
    put_off_start(voice, now_s);
    voice->offset_s = position_offset(audio, voice, now_s);
    /* A start that was set in the past is kept until the daemon has been told. */
    if (runs(voice) || voice->was_sent || !voice->timed || voice->paused)
        voice->at_s = MAX(voice->at_s, now_s);
}

void position_settle_all(foley *audio)
{
    double now_s = clock_now(audio);
    LIST_EACH (link, &audio->voices)
        position_settle(audio, CONTAINER(link, struct voice, link), now_s);
}

void position_repause(const foley *audio, struct voice *voice, double now_s)
{
    const struct mix *mix = &audio->mix;
    bool paused = voice_is_paused(&mix->tree, channel_ancestry(&mix->tree, voice->args.channel), mix->paused,
                                  pause_traits_of(voice->kind, &voice->args));
    if (paused == voice->paused)
        return;
    position_settle(audio, voice, now_s);
    voice->paused = paused;
    voice->wait_s =
        paused && voice->timed && !position_has_begun(audio, voice, now_s) ? voice->at_s - now_s : 0;
}

void position_repause_all(foley *audio)
{
    double now_s = clock_now(audio);
    LIST_EACH (link, &audio->voices)
        position_repause(audio, CONTAINER(link, struct voice, link), now_s);
}

void position_take_anchor(const foley *audio, struct voice *voice, const struct anchor_args *anchor)
{
    bool overtaken = (anchor->state == STATE_PAUSED) != voice->paused || anchor->seeks != voice->seeks ||
                     (voice->dirty & (BIT(VOICE_offset) | BIT(VOICE_loop) | DIRTY_START));
    if (overtaken)
        return;
    voice->state = (enum voice_state)anchor->state;
    if (HAS(anchor, ANCHOR_repeat))
        voice->args.repeat = MIN(anchor->repeat, (int32_t)voice_table.fields[VOICE_repeat].max);
    /* While the daemon waits for the time or the data of a timed start, it has not placed the voice yet. */
    bool awaits_start = voice->timed && anchor->speed == 0 && anchor->state != STATE_PAUSED &&
                        (voice->at_s > anchor->at + 1.0 / audio->link.daemon.rate ||
                         (voice->asset && voice->asset->state == ASSET_SENT));
    if (awaits_start)
        return;
    voice->offset_s = MIN(anchor->offset, voice_table.fields[VOICE_offset].max);
    voice->at_s = voice->paused ? MAX(voice->at_s, anchor->at) : anchor->at;
    if (!voice->paused)
        voice->stands = anchor->speed == 0;
    /* The daemon reads a pitch in the middle of a block. */
    double middle_s = anchor->at + 0.5 * audio->link.daemon.block / audio->link.daemon.rate;
    if (anchor->speed > 0) {
        /* The first anchor of a voice that had to wait says when it started, and so when its fade-in did. */
        double played_s = (anchor->offset - voice->args.offset) / anchor->speed;
        if (!anchor->seeks && played_s < LATE_S)
            voice->fade_in.start_s = MAX(voice->fade_in.start_s, anchor->at - played_s);
        voice->speed = anchor->speed;
        voice->factor = anchor->speed / position_pitch(audio, voice, middle_s);
    }
}

double position_end_s(const foley *audio, const struct voice *voice, double now_s)
{
    struct timeline timeline;
    if (!runs(voice) || !position_timeline(voice, &timeline) || !timeline.repeat)
        return (double)INFINITY;
    double left_s =
        (double)timeline_length(&timeline) / voice->asset->facts.rate - position_offset(audio, voice, now_s);
    return MAX(now_s, voice->at_s) + left_s / (voice->factor * position_pitch(audio, voice, now_s));
}
