#include "client-lib/src/model/voices.h"

#include "client-lib/src/model/clip_queue.h"
#include "client-lib/src/model/crossfades.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/records/schedule.h"
#include "client-lib/src/model/voice_changes.h"
#include "protocol/base/prefetch.h"

#include <stdlib.h>
#include <string.h>

void voices_init(struct voices *voices, struct context *context, struct mix *mix, struct clips *clips,
                 struct curves *curves)
{
    *voices = (struct voices){.context = context, .mix = mix, .clips = clips, .curves = curves};
    list_init(&voices->all);
    list_init(&voices->one_shots);
    list_init(&voices->fed);
    list_init(&voices->crossfades);
    list_init(&voices->schedules);
    list_init(&voices->spare);
    table_init(&voice_table, &voices->defaults);
}

/* In an outage no daemon enforces the game's limits, so its one-shots can pile up. Then the oldest gives way.
 */
static bool make_room(struct voices *voices, enum voice_kind kind)
{
    if (kind == KIND_FILE_STREAM && voices->stream_count == LIMIT_STREAMS)
        return FAIL(QUOTA, "voice: a game may have at most %d file streams", LIMIT_STREAMS);
    if (voices->count < LIMIT_VOICES)
        return true;
    if (!voices->context->in_outage || list_is_empty(&voices->one_shots))
        return FAIL(QUOTA, "voice: a game may have at most %d voices", LIMIT_VOICES);
    voice_end(voices, CONTAINER(voices->one_shots.next, struct voice, kind_link), END_STOLEN, NULL,
              voices_now(voices));
    return true;
}

static struct voice *allocate(struct voices *voices)
{
    struct voice *voice = NULL;
    if (!list_is_empty(&voices->spare)) {
        voice = CONTAINER(voices->spare.previous, struct voice, link);
        list_remove(&voice->link);
        /* Plays come in bursts, so the next one's memory is fetched meanwhile. */
        if (!list_is_empty(&voices->spare))
            prefetch(CONTAINER(voices->spare.previous, struct voice, link), sizeof *voice);
    } else if (!(voice = malloc(sizeof *voice))) {
        fault_no_memory(last_fault());
        return NULL;
    }
    /* voice_make fills in the rest. */
    memset(voice, 0, offsetof(struct voice, fades));
    list_init(&voice->link);
    list_init(&voice->kind_link);
    list_init(&voice->followers);
    list_init(&voice->follower_link);
    list_init(&voice->crossfade.link);
    if (objects_add(&voices->context->objects, &voice->object, OBJECT_VOICE)) {
        if (motions_reserve(&voices->motions, voice->object.id))
            return voice;
        objects_remove(&voices->context->objects, &voice->object);
    }
    free(voice);
    return NULL;
}

static void place_playhead(const struct voices *voices, struct voice *voice)
{
    const struct context *context = voices->context;
    const struct voice_args *args = &voice->args;
    bool is_timed = HAS(args, VOICE_at);
    /* A voice with no time of its own starts when it is sent. In an outage it cannot wait for that. */
    bool is_waiting = context->in_outage ? args->when_virtual == VIRTUAL_WAIT : !is_timed;
    voice->playhead = (struct playhead){.offset_s = args->offset,
                                        .at_s = is_timed ? args->at + context->clock.origin_s : voice->made_s,
                                        .factor = 1,
                                        .is_waiting = is_waiting || voice_awaited(voice),
                                        .is_timed = is_timed};
    voice->fade_in = (struct fade){0, 1, voice->playhead.at_s, args->fade};
    playhead_update_pause(voices->mix, voice, voice->made_s);
}

/* This is table_init_fades, unrolled by the compiler so that it need not read the table. */
static void hold_steady(struct fade *fades, const struct voice_args *args)
{
#define HOLD_ROW(prefix, name, type, traits, ...) \
    if ((traits)&FADES)                           \
        *fades++ = fade_steady(_Generic(args->name, float : args->name, default : 0));
    VOICE_FIELDS(HOLD_ROW, VOICE)
}

struct voice *voice_make(struct voices *voices, enum voice_kind kind, const struct voice_args *args)
{
    struct schedule *schedule = NULL;
    if ((args->present & (BIT(VOICE_tempo) | BIT(VOICE_sync))) && !(schedule = schedule_make(voices, args)))
        return NULL;
    struct voice *voice = make_room(voices, kind) ? allocate(voices) : NULL;
    if (!voice) {
        free(schedule);
        return NULL;
    }
    voice->args = *args;
    voice->args.voice = voice->object.id;
    motions_write(&voices->motions, &voice->args);
    voice->kind = kind;
    voice->reported_state = STATE_WAITING;
    voice->made_s = voices_now(voices);
    hold_steady(voice->fades, args);
    voice->fade_out = fade_steady(1);
    voice->curve = args->curve ? curve_hold(voices->curves, args->curve) : NULL;
    voice->leader = voices_find(voices, args->after);
    if (voice->leader)
        list_append(&voice->leader->followers, &voice->follower_link);
    if (schedule)
        schedule_begin(voices, voice, schedule);
    place_playhead(voices, voice);
    list_append(&voices->all, &voice->link);
    if (kind == KIND_ONE_SHOT)
        list_append(&voices->one_shots, &voice->kind_link);
    voices->count++;
    voices->stream_count += kind == KIND_FILE_STREAM;
    return voice;
}

uint64_t voice_play(struct voices *voices, enum voice_kind kind, struct voice_args *args)
{
    struct clip *named = clips_find(voices->clips, args->clip), *clip = named;
    if (!named)
        return FAIL(NOT_FOUND, "clip: it is not loaded");
    /* The draw is made on a copy, so that a play that fails does not use it up. */
    struct variation variation = named->variation;
    if (named->members) {
        clip = named->members[variations_draw(&variation, args)];
        PUT(args, VOICE, group, named->object.id);
    }
    PUT(args, VOICE, clip, clip->object.id);
    struct voice *voice = voice_make(voices, args->repeat ? kind : KIND_LOOP, args);
    if (!voice)
        return 0;
    named->variation = variation;
    voice->clip = clip;
    voice->set = named->members ? named : NULL;
    voice->asset = clip->asset;
    clip_hold(voice->clip);
    clip_hold(voice->set);

    uint64_t id = voice->object.id;
    const struct mix *mix = voices->mix;
    if (voice_has_failed(voice))
        voice_end(voices, voice, END_FAILED, clip->asset->failure, voice->playhead.at_s);
    else if (voice_is_dropped(&mix->tree, args->channel, mix->is_paused, pause_traits_of(voice->kind, args)))
        voice_end(voices, voice, END_REFUSED, "the world is paused", voice->playhead.at_s);
    return id;
}

static void start_followers(struct voices *voices, struct voice *voice, double time_s)
{
    LIST_EACH (link, &voice->followers) {
        struct voice *follower = CONTAINER(link, struct voice, follower_link);
        struct playhead *head = &follower->playhead;
        list_remove(link);
        follower->leader = NULL;
        /* When there is a daemon, its anchor says when the follower has started. */
        if (head->is_waiting && voices->context->in_outage && follower->args.when_virtual != VIRTUAL_WAIT) {
            head->is_waiting = head->is_timed = false;
            head->at_s = follower->fade_in.start_s = time_s;
        }
    }
}

/* The voice is removed before its clip and curve are, so that a daemon is told in that order too. */
static void destroy(struct voices *voices, struct voice *voice, double time_s)
{
    start_followers(voices, voice, time_s);
    if (voice->schedule)
        schedule_end(voices, voice, time_s);
    crossfades_lose_voice(voices, voice);
    objects_remove(&voices->context->objects, &voice->object);
    motions_remove(&voices->motions, voice->object.id);
    if (voice->kind == KIND_FILE_STREAM)
        asset_free(voices->clips->assets, voice->asset);
    if (voice->feed) {
        generators_retire(&voices->context->generators, voice->feed->generator);
        clip_queue_clear(voices->clips, voice->feed);
        feed_free(voice->feed);
    }
    clip_release(voices->clips, voice->clip);
    clip_release(voices->clips, voice->set);
    curve_release(voices->curves, voice->curve);
    list_remove(&voice->kind_link);
    list_remove(&voice->follower_link);
    voices->count--;
    voices->stream_count -= voice->kind == KIND_FILE_STREAM;
    list_append(&voices->spare, &voice->link);
}

void voice_end(struct voices *voices, struct voice *voice, enum end_reason reason, const char *message,
               double time_s)
{
    const struct clip *clip = voice_named_clip(voice);
    struct queued_event event = {.type = FOLEY_EVENT_ENDED,
                                 .voice = voice->object.id,
                                 .clip = clip ? clip->object.id : 0,
                                 .detail = (uint8_t)reason};
    events_post(voices->context->events, event, message);
    voice_leave_keeper(voice, reason);
    if (end_calls_off_crossfade(reason))
        crossfades_cancel_incoming(voices, voice);
    destroy(voices, voice, time_s);
}

void voice_stop(struct voices *voices, struct voice *voice, double fade_s)
{
    if (fade_s == 0) {
        voice_end(voices, voice, END_STOPPED, NULL, voices_now(voices));
    } else {
        voice_leave_keeper(voice, END_STOPPED);
        voice_fade_out(voices, voice, voices_now(voices), fade_s);
    }
}

void voices_stop(struct voices *voices, uint64_t channels, bool only_one_shots, double fade_s)
{
    LIST_EACH (link, &voices->all) {
        struct voice *voice = CONTAINER(link, struct voice, link);
        if ((channels & BIT(voice->args.channel)) && (!only_one_shots || voice->kind == KIND_ONE_SHOT))
            voice_stop(voices, voice, fade_s);
    }
}

void voices_finish(struct voices *voices)
{
    LIST_EACH (link, &voices->all)
        destroy(voices, CONTAINER(link, struct voice, link), 0);
    LIST_EACH (link, &voices->spare)
        free(CONTAINER(link, struct voice, link));
    list_init(&voices->spare);
    motions_finish(&voices->motions);
}
