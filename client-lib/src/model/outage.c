#include "client-lib/src/model/outage.h"

#include "client-lib/src/model/assets.h"
#include "client-lib/src/model/crossfades.h"
#include "client-lib/src/model/mix.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/voices.h"

#include <sys/param.h>

#define DRAIN_AFTER_S 1.0
/* No daemon has said how long the sound is, so a one-shot is given this long. */
#define UNKNOWN_LENGTH_S 30.0

static void forget_voice(foley *audio, struct voice *voice, double since_s)
{
    bool stands = voice->leader || voice->args.when_virtual == VIRTUAL_WAIT;
    if (stands != voice->stands || !(voice->dirty & DIRTY_START))
        position_settle(audio, voice, since_s);
    voice->stands = stands;
    if (voice->kind == KIND_FILE_STREAM && voice->asset->state != ASSET_FAILED)
        voice->asset->state = ASSET_UNSENT;
    voice_dirty(audio, voice, DIRTY_START);
}

void outage_begin(foley *audio, double since_s, bool died)
{
    assets_ground(audio, died);
    buffer_finish(&audio->farewells);
    audio->link.outage_s = clock_now(audio);
    LIST_EACH (link, &audio->clips) {
        struct clip *clip = CONTAINER(link, struct clip, link);
        if (clip->known && clip->asset.state != ASSET_FAILED)
            clip->asset.state = ASSET_UNSENT;
        if (!clip->members && clip->asset.state != ASSET_FAILED)
            list_append(&audio->unsent_clips, &clip->unsent_link);
        if (clip->limit.present)
            list_join(&audio->dirty_limits, &clip->limit_link);
        clip->known = false;
    }
    LIST_EACH (link, &audio->curves) {
        struct curve *curve = CONTAINER(link, struct curve, link);
        curve->dirty = true;
        curve->known = false;
    }
    LIST_EACH (link, &audio->voices)
        forget_voice(audio, CONTAINER(link, struct voice, link), since_s);
}

/* Returns whether it has played to its end. */
static bool drain(foley *audio, struct voice *voice, double now_s)
{
    struct feed *feed = voice->feed;
    double from_s = MAX(MAX(feed->drained_s, voice->at_s), audio->link.outage_s + DRAIN_AFTER_S);
    double rate = feed->source.rate * position_pitch(audio, voice, now_s);
    int64_t frames =
        now_s > from_s && !voice->paused && !voice->leader ? (int64_t)MIN((now_s - from_s) * rate, 1e12) : 0;
    feed->drained_s = voice->paused ? now_s : from_s + (double)frames / rate;
    feed->played = MIN(feed->played + frames, feed->pushed);
    return feed->ended && feed->played == feed->pushed && !audio->calling;
}

static void pass_time(foley *audio, struct voice *voice, double now_s)
{
    double end_s = position_end_s(audio, voice, now_s),
           stop_s = voice->fade_out.start_s + voice->fade_out.length_s;
    bool unknown = voice->kind == KIND_ONE_SHOT && !voice->asset->facts.frames;
    bool should_sound =
        !voice->paused && !voice->stands && now_s >= voice->at_s + (voice->was_sent ? 0 : LATE_S);
    if (voice->asset && voice->asset->state == ASSET_FAILED)
        voice_conclude(audio, voice, END_FAILED, voice->asset->failure, now_s);
    else if (voice->stopping && MIN(stop_s, end_s) <= now_s)
        voice_conclude(audio, voice, END_STOPPED, NULL, MIN(stop_s, end_s));
    else if (end_s <= now_s)
        voice_conclude(audio, voice, END_FINISHED, NULL, end_s);
    else if (voice->args.when_virtual == VIRTUAL_END && should_sound)
        voice_conclude(audio, voice, END_INTERRUPTED, NULL, now_s);
    else if (voice->feed ? drain(audio, voice, now_s)
                         : unknown && position_offset(audio, voice, now_s) > UNKNOWN_LENGTH_S)
        voice_conclude(audio, voice, END_FINISHED, NULL, now_s);
}

void outage_pass_time(foley *audio)
{
    double now_s = clock_now(audio);
    crossfades_pass_time(audio, now_s);
    LIST_EACH (link, &audio->voices)
        pass_time(audio, CONTAINER(link, struct voice, link), now_s);
}

void outage_end(foley *audio)
{
    outage_pass_time(audio);
    mix_dirty_all(&audio->mix);
    for (int round = 0; round < 3; round++)
        LIST_EACH (link, &audio->voices) {
            struct voice *voice = CONTAINER(link, struct voice, link);
            bool audible =
                !voice->paused && !voice->leader && (voice->state == STATE_REAL || !voice->was_sent);
            if (round == (!audible ? 2 : kind_is_stream(voice->kind) ? 0 : 1))
                list_append(&audio->dirty_voices, &voice->dirty_link);
        }
    audio->restoring = audio->owes = true;
    audio->flushed_s = clock_now(audio);
}
