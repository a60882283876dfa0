#include "client-lib/src/model/outage.h"

#include "client-lib/src/model/clip_queue.h"
#include "client-lib/src/model/crossfades.h"
#include "client-lib/src/model/metronome.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/records/schedule.h"
#include "client-lib/src/model/voices.h"

#include <sys/param.h>

/* A fed stream that is not live keeps its frames through a short outage. After this long it drains in real
 * time, so that a game which paces itself by the stream does not stall. */
#define DRAIN_AFTER_S 1.0
/* A one-shot whose length no daemon has reported is taken to be this long. */
#define UNKNOWN_LENGTH_S 30.0

/* Returns whether the stream has played to its end. */
static bool drain(const struct voices *voices, struct voice *voice, double outage_start_s, double now_s)
{
    struct feed *feed = voice->feed;
    if (feed->is_of_clips)
        clip_queue_update(voices, voice);
    bool is_paused = voice->playhead.is_paused;
    double from_s = MAX(feed->drained_s, voice->playhead.at_s);
    if (!feed->shape.is_live)
        from_s = MAX(from_s, outage_start_s + DRAIN_AFTER_S);
    double rate = feed->shape.rate * playhead_pitch(voices->mix, voice, now_s);
    int64_t frames = now_s > from_s && !is_paused && !voice_awaited(voice)
                         ? (int64_t)MIN((now_s - from_s) * rate, 1e12)
                         : 0;
    feed->drained_s = is_paused ? now_s : from_s + (double)frames / rate;
    feed->played = MIN(feed->played + frames, feed->pushed);
    return feed_is_complete(feed, &voices->context->generators) && feed->played == feed->pushed;
}

void outage_drain_feed(const struct voices *voices, struct voice *voice, double outage_start_s)
{
    if (voices->context->in_outage && voice->feed)
        drain(voices, voice, outage_start_s, voices_now(voices));
}

static bool has_outlived_unknown_length(const struct voices *voices, const struct voice *voice, double now_s)
{
    return voice->kind == KIND_ONE_SHOT && !voice->asset->facts.frames &&
           playhead_offset(voices->mix, voice, now_s) > UNKNOWN_LENGTH_S;
}

/* A new voice is given a moment, since a daemon that answers within it can still play the voice whole. */
static bool should_be_heard(const struct voice *voice, double now_s)
{
    const struct playhead *head = &voice->playhead;
    return !head->is_paused && !head->is_waiting &&
           now_s >= head->at_s + (voice->phase == VOICE_UNSENT ? LATE_S : 0);
}

static void pass_time(struct voices *voices, struct voice *voice, double outage_start_s, double now_s)
{
    double end_s = playhead_end_s(voices->mix, voice, now_s);
    double stop_s = MIN(fade_end_s(&voice->fade_out), end_s);
    if (voice_has_failed(voice))
        voice_end(voices, voice, END_FAILED, voice->asset->failure, now_s);
    else if (voice->is_stopping && stop_s <= now_s)
        voice_end(voices, voice, END_STOPPED, NULL, stop_s);
    else if (end_s <= now_s)
        voice_end(voices, voice, END_FINISHED, NULL, end_s);
    else if (voice->args.when_virtual == VIRTUAL_END && should_be_heard(voice, now_s))
        voice_end(voices, voice, END_INTERRUPTED, NULL, now_s);
    else if (voice->feed ? drain(voices, voice, outage_start_s, now_s)
                         : has_outlived_unknown_length(voices, voice, now_s))
        voice_end(voices, voice, END_FINISHED, NULL, now_s);
}

/* The daemon went away before it had answered the game's cancelling of these starts. */
static void end_cancelled_voices(struct voices *voices, double now_s)
{
    LIST_EACH (link, &voices->schedules) {
        const struct schedule *schedule = CONTAINER(link, struct schedule, link);
        if (schedule->is_start_cancelled)
            voice_end(voices, schedule->voice, END_CANCELLED, NULL, now_s);
    }
}

void outage_pass_time(struct voices *voices, double outage_start_s)
{
    double now_s = voices_now(voices);
    end_cancelled_voices(voices, now_s);
    crossfades_pass_time(voices, now_s);
    metronome_pass_time(voices);
    LIST_EACH (link, &voices->all)
        pass_time(voices, CONTAINER(link, struct voice, link), outage_start_s, now_s);
}
