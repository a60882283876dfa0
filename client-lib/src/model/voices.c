#include "client-lib/src/model/voices.h"

#include "client-lib/src/api/callbacks.h"
#include "client-lib/src/model/assets.h"
#include "client-lib/src/model/clips.h"
#include "client-lib/src/model/crossfades.h"
#include "client-lib/src/model/events.h"
#include "client-lib/src/model/loops.h"
#include "client-lib/src/model/playhead.h"

#include <stdlib.h>
#include <sys/param.h>

/* What a foley_sound and the wire call by the same name. */
/* clang-format off */
#define SOUND_NUMBERS(X)                                                                \
    X(gain) X(pitch) X(pan) X(occlusion) X(obstruction) X(reference) X(max) X(rolloff)  \
    X(cull) X(cone_inner) X(cone_outer) X(cone_gain) X(send) X(priority) X(channel)     \
    X(when_virtual) X(fade_shape) X(offset) X(fade) X(repeat)
/* clang-format on */
#define SOUND_FLAGS(X) X(relative) X(paused) X(hold)

bool voice_read_sound(foley *audio, const foley_sound *sound, struct voice_args *args)
{
    *args = audio->default_voice;
#define X(name)                    \
    if (sound->name != args->name) \
        PUT(args, VOICE, name, sound->name);
    SOUND_NUMBERS(X)
    SOUND_FLAGS(X)
#undef X
    if (sound->positioned)
        PUT(args, VOICE, position, ((struct place){vec3_of(sound->position), true}));
    if (!vec3_equal(vec3_of(sound->velocity), args->velocity))
        PUT(args, VOICE, velocity, vec3_of(sound->velocity));
    if (!vec3_equal(vec3_of(sound->direction), args->direction))
        PUT(args, VOICE, direction, vec3_of(sound->direction));
    if (sound->curve.id)
        PUT(args, VOICE, curve, sound->curve.id);
    if (!(sound->at < 0))
        PUT(args, VOICE, at, sound->at);
    args->clip = sound->clip.id;
    args->after = sound->after.id;
    bool loops = false;
    if ((sound->loop_start != -1 || sound->loop_end != -1) &&
        !loop_points_read(sound->loop_start, sound->loop_end, &loops))
        return false;
    if (loops) {
        PUT(args, VOICE, loop_start, MAX(sound->loop_start, 0));
        PUT(args, VOICE, loop_end, MAX(sound->loop_end, 0));
    }
    table_lower_to_range(&voice_table, args, args->present);
    return table_check(&voice_table, args, args->present, api_fault()) &&
           (!args->curve || curve_find(audio, sound->curve) ||
            FAIL(NOT_FOUND, "curve: there is no such curve"));
}

/* In an outage nothing can tell a game that it has too many voices, so the oldest one-shot makes room. */
static bool has_room(foley *audio)
{
    for (struct list *link = audio->voices.next; audio->voice_count == LIMIT_VOICES; link = link->next) {
        if (!audio->link.in_outage || link == &audio->voices)
            return FAIL(QUOTA, "voice: a game may have at most %d voices", LIMIT_VOICES);
        struct voice *voice = CONTAINER(link, struct voice, link);
        if (voice->kind == KIND_ONE_SHOT) {
            voice_conclude(audio, voice, END_STOLEN, NULL, clock_now(audio));
            break;
        }
    }
    return true;
}

static struct voice *allocate(foley *audio)
{
    struct voice *voice = NULL;
    if (!list_is_empty(&audio->spare_voices)) {
        voice = CONTAINER(audio->spare_voices.previous, struct voice, link);
        list_remove(&voice->link);
    } else {
        voice = malloc(sizeof *voice);
    }
    if (voice)
        memset(voice, 0, sizeof *voice);
    if (voice && handles_add(&audio->handles, &voice->object, OBJECT_VOICE))
        return voice;
    free(voice);
    fault_no_memory(api_fault());
    return NULL;
}

struct voice *voice_make(foley *audio, enum voice_kind kind, const struct voice_args *args)
{
    if (kind_is_stream(kind) && audio->stream_count == LIMIT_STREAMS &&
        !FAIL(QUOTA, "voice: a game may have at most %d streams", LIMIT_STREAMS))
        return NULL;
    struct voice *voice = has_room(audio) ? allocate(audio) : NULL;
    if (!voice)
        return NULL;
    struct list *lists[] = {&voice->dirty_link, &voice->link,          &voice->stream_link,
                            &voice->followers,  &voice->follower_link, &voice->crossfade.link};
    for (size_t i = 0; i < sizeof lists / sizeof(struct list *); i++)
        list_init(lists[i]);
    double now_s = clock_now(audio);
    voice->args = *args;
    voice->args.voice = voice->object.id;
    voice->kind = kind;
    voice->state = STATE_WAITING;
    voice->timed = HAS(args, VOICE_at);
    voice->offset_s = args->offset;
    voice->at_s = voice->timed ? args->at + audio->clock.origin_s : now_s;
    voice->factor = 1;
    for (int i = 0; i < VOICE_FADES; i++)
        voice->fades[i] = fade_steady(*(const float *)field_of(&voice_table.fields[i], args));
    voice->fade_in = (struct fade){0, 1, voice->at_s, args->fade};
    voice->fade_out = fade_steady(1);
    voice->curve = curve_find(audio, (foley_curve){args->curve});
    if (voice->curve)
        voice->curve->holders++;
    voice->leader = voice_find(audio, args->after);
    if (voice->leader)
        list_append(&voice->leader->followers, &voice->follower_link);
    voice->stands =
        voice->leader || (audio->link.in_outage ? args->when_virtual == VIRTUAL_WAIT : !voice->timed);
    position_repause(audio, voice, now_s);
    list_append(&audio->voices, &voice->link);
    audio->voice_count++;
    audio->stream_count += kind_is_stream(kind);
    voice_dirty(audio, voice, DIRTY_START);
    return voice;
}

uint64_t voice_play(foley *audio, enum voice_kind kind, struct voice_args *args)
{
    struct clip *named = clip_find(audio, (foley_clip){args->clip}), *clip = named;
    if (!named)
        return FAIL(NOT_FOUND, "clip: it is not loaded");
    struct variation variation = named->variation;
    if (named->members) {
        clip = named->members[variations_draw(&variation, args)];
        PUT(args, VOICE, group, named->object.id);
    }
    PUT(args, VOICE, clip, clip->object.id);
    struct voice *voice = voice_make(audio, args->repeat ? kind : KIND_LOOP, args);
    if (!voice)
        return 0;
    named->variation = variation;
    voice->clip = clip;
    voice->asset = &clip->asset;
    voice->set = named->members ? named : NULL;
    clip->holders++;
    named->holders += named != clip;
    uint64_t id = voice->object.id;
    if (clip->asset.state == ASSET_FAILED)
        voice_conclude(audio, voice, END_FAILED, clip->asset.failure, voice->at_s);
    else if (voice_is_dropped(&audio->mix.tree, args->channel, audio->mix.paused,
                              pause_traits_of(voice->kind, args)))
        voice_conclude(audio, voice, END_REFUSED, "the world is paused", voice->at_s);
    return id;
}

static foley_voice play(foley *audio, enum voice_kind kind, const foley_sound *theirs,
                        const foley_vec3 *position)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    if (!api_read(&sound, sizeof sound, theirs, "sound") || !api_enter(audio))
        return (foley_voice){0};
    if (position) {
        sound.position = *position;
        sound.positioned = true;
    }
    if (kind == KIND_LOOP && sound.repeat == 1)
        sound.repeat = 0;
    struct voice_args args;
    foley_voice voice = {voice_read_sound(audio, &sound, &args) ? voice_play(audio, kind, &args) : 0};
    api_changed(audio, true);
    return voice;
}

foley_voice foley_play(foley *audio, const foley_sound *sound)
{
    return play(audio, KIND_ONE_SHOT, sound, NULL);
}

foley_voice foley_play_at(foley *audio, const foley_sound *sound, foley_vec3 position)
{
    return play(audio, KIND_ONE_SHOT, sound, &position);
}

foley_voice foley_loop(foley *audio, const foley_sound *sound)
{
    return play(audio, KIND_LOOP, sound, NULL);
}

static void start_followers(foley *audio, struct voice *voice, double time_s)
{
    LIST_EACH (link, &voice->followers) {
        struct voice *follower = CONTAINER(link, struct voice, follower_link);
        list_remove(link);
        follower->leader = NULL;
        /* A daemon says for itself when they start. */
        if (follower->stands && audio->link.in_outage && follower->args.when_virtual != VIRTUAL_WAIT) {
            follower->stands = follower->timed = false;
            follower->at_s = follower->fade_in.start_s = time_s;
        }
    }
}

static void destroy(foley *audio, struct voice *voice)
{
    crossfades_lose_voice(audio, voice);
    if (voice->kind == KIND_FILE_STREAM && voice->asset) {
        asset_finish(audio, voice->asset);
        free(voice->asset);
    }
    if (voice->feed)
        callback_release(audio, voice->feed->callback);
    free(voice->feed);
    clip_release(audio, voice->clip);
    clip_release(audio, voice->set);
    curve_release(audio, voice->curve);
    list_remove(&voice->dirty_link);
    list_remove(&voice->stream_link);
    list_remove(&voice->follower_link);
    handles_remove(&audio->handles, &voice->object);
    audio->voice_count--;
    audio->stream_count -= kind_is_stream(voice->kind);
    list_append(&audio->spare_voices, &voice->link);
}

void voice_conclude(foley *audio, struct voice *voice, enum end_reason reason, const char *message,
                    double time_s)
{
    struct clip *clip = voice->set ? voice->set : voice->clip;
    struct queued_event event = {.type = FOLEY_EVENT_ENDED,
                                 .voice = voice->object.id,
                                 .clip = clip ? clip->object.id : 0,
                                 .detail = (uint8_t)reason};
    events_post(&audio->events, event, message);
    loops_lose_voice(audio, voice, reason);
    start_followers(audio, voice, time_s);
    destroy(audio, voice);
}

void voice_cut(foley *audio, struct voice *voice, enum end_reason reason, const char *message)
{
    if (!(voice->dirty & DIRTY_START))
        farewell(audio, OBJECT_VOICE, voice->object.id);
    voice_conclude(audio, voice, reason, message, clock_now(audio));
}

void voice_stop(foley *audio, struct voice *voice, double fade_s)
{
    if (fade_s == 0) {
        voice_cut(audio, voice, END_STOPPED, NULL);
        return;
    }
    loops_lose_voice(audio, voice, END_STOPPED);
    voice_stop_at(audio, voice, clock_now(audio), fade_s);
}

void voice_stop_at(foley *audio, struct voice *voice, double start_s, double length_s)
{
    if (voice->stopping && voice->fade_out.start_s + voice->fade_out.length_s <= start_s + length_s)
        return;
    voice->stopping = true;
    fade_retarget(&voice->fade_out, 0, start_s, length_s);
    voice_dirty(audio, voice, DIRTY_STOP);
}

void voices_finish(foley *audio)
{
    LIST_EACH (link, &audio->voices) {
        struct voice *voice = CONTAINER(link, struct voice, link);
        start_followers(audio, voice, 0);
        destroy(audio, voice);
    }
    LIST_EACH (link, &audio->spare_voices)
        free(CONTAINER(link, struct voice, link));
}
