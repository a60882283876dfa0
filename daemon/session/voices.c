#include "daemon/session/voices.h"

#include "daemon/control/watchers.h"
#include "daemon/session/clips.h"
#include "daemon/session/command_batch.h"
#include "daemon/session/curves.h"
#include "daemon/session/streams.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 64, START_COST = 8 };

struct held_voice *voices_find(struct client *client, uint64_t id)
{
    struct held_voice *found;
    HASH_FIND(hh, client->voices, &id, sizeof id, found);
    return found;
}

const char *voices_name(const struct held_voice *held)
{
    return held->clip ? held->clip->name : held->stream->name;
}

bool voices_check_new(struct request *request, struct voice_args *args)
{
    struct client *client = request->client;
    if (!UNPACK(request, voice, args) ||
        !loop_points_check(args->loop_start, args->loop_end, &request->fault))
        return false;
    if (voices_find(client, args->voice))
        return REFUSE(request, EXISTS, "voice: %" PRIu64 " is in use", args->voice);
    if (client->voice_count - client->stopped_count >= LIMIT_VOICES ||
        client->voice_count >= 2 * LIMIT_VOICES)
        return REFUSE(request, QUOTA, "voice: a client may have at most %d voices", LIMIT_VOICES);
    if (args->curve && !shared_find(client->curves, args->curve))
        return REFUSE(request, NOT_FOUND, "curve: there is no curve %" PRIu64, args->curve);
    if (!HAS(args, VOICE_repeat))
        args->repeat = HAS(args, VOICE_loop) ? !args->loop : request->method != METHOD_loop;
    double late_s = dispatch_late_time(request);
    if (!isnan(late_s) && !HAS(args, VOICE_at) && args->when_virtual != VIRTUAL_WAIT)
        PUT(args, VOICE, at, late_s);
    return parcel_reserve(client, sizeof(struct start_command) + sizeof(struct grow_command),
                          &request->fault);
}

static bool make_row(struct client *client)
{
    if (client->voice_count < client->column_capacity)
        return true;
    int capacity = client->column_capacity ? 2 * client->column_capacity : FIRST_CAPACITY;
    struct grow_command grow = {parcel_allocate(columns_bytes(capacity)), capacity};
    if (!grow.memory)
        return false;
    PARCEL_ADD(client, grow, NULL, grow, capacity / 16);
    parcel_discard(client, client->columns);
    client->columns = grow.memory;
    client->column_capacity = capacity;
    return true;
}

struct held_voice *voices_add(struct request *request, enum voice_kind kind, const struct voice_args *args)
{
    struct client *client = request->client;
    struct held_voice *held = make_row(client) ? malloc(sizeof *held) : NULL;
    if (held) {
        memset(held, 0, offsetof(struct held_voice, voice));
        held->id = args->voice;
        HASH_ADD(hh, client->voices, id, sizeof held->id, held);
    }
    if (!held || !held->hh.tbl) {
        free(held);
        fault_no_memory(&request->fault);
        return NULL;
    }
    held->client = client;
    held->kind = kind;
    held->channel = args->channel;
    held->curve = shared_hold(args->curve ? shared_find(client->curves, args->curve) : NULL);
    held->group = shared_hold(shared_find(client->groups, HAS(args, VOICE_group) ? args->group : args->clip));
    list_init(&held->anchored_link);
    list_init(&held->waiting_link);
    voice_init(&held->voice, client->world, kind, args);
    held->voice.falloff = held->curve ? &held->curve->falloff : NULL;
    held->voice.group = held->group ? &held->group->group : NULL;
    client->voice_count++;
    return held;
}

void voices_start(struct request *request, struct held_voice *held)
{
    struct client *client = request->client;
    const struct voice_args *args = &held->voice.args;
    struct held_voice *leader = HAS(args, VOICE_after) ? voices_find(client, args->after) : NULL;
    struct start_command start = {leader && leader != held ? &leader->voice : NULL, request->whole->sent_s};
    PARCEL_ADD(client, start, &held->voice, start, START_COST);
    watchers_tell(held, NULL, NULL);
}

void voices_supply(struct held_voice *held, const struct voice_media *ready)
{
    struct client *client = held->client;
    struct fault fault;
    list_remove(&held->waiting_link);
    if (!parcel_reserve(client, sizeof *ready, &fault))
        client_expel(client, &fault);
    else if (ready)
        PARCEL_ADD(client, ready, &held->voice, *ready, 2);
    else
        parcel_add(client, COMMAND_fail, &held->voice, 0, 2);
}

static bool play(struct request *request)
{
    struct client *client = request->client;
    struct voice_args args;
    if (!voices_check_new(request, &args))
        return false;
    struct clip *named = clips_find(client, args.clip), *clip = named;
    if (!named)
        return HAS(&args, VOICE_clip)
                   ? REFUSE(request, NOT_FOUND, "clip: there is no clip %" PRIu64, args.clip)
                   : REFUSE(request, INVALID, "clip: it is missing");
    struct variation variation = named->variation;
    if (named->members)
        clip = named->members[variations_draw(&variation, &args)];
    bool loops = request->method == METHOD_loop || args.repeat == 0;
    struct held_voice *held = voices_add(request, loops ? KIND_LOOP : KIND_ONE_SHOT, &args);
    if (!held)
        return false;
    named->variation = variation;
    held->clip = clip;
    clip->holders++;
    if (clip->load) {
        list_append(&clip->waiting, &held->waiting_link);
        loads_hurry(clip->load);
    } else if (!clip->failed) {
        struct voice_media ready = clips_material(clip);
        voice_set_media(&held->voice, &ready);
    }
    voices_start(request, held);
    if (clip->failed)
        voices_supply(held, NULL);
    return true;
}

bool method_play(struct request *request)
{
    return play(request);
}

bool method_loop(struct request *request)
{
    return play(request);
}

static void destroy(struct client *client, struct held_voice *held)
{
    list_remove(&held->waiting_link);
    clips_release(client, held->clip);
    streams_free(client, held->stream);
    shared_release(client, held->curve);
    shared_release(client, held->group);
    free(held);
}

void voices_free_list(struct client *client, struct list *dead)
{
    LIST_EACH (link, dead)
        destroy(client, CONTAINER(link, struct held_voice, waiting_link));
}

void voices_free_all(struct client *client)
{
    struct held_voice *held = client->voices;
    HASH_CLEAR(hh, client->voices);
    for (struct held_voice *next; held; held = next) {
        next = held->hh.next;
        watchers_tell(held, &(enum end_reason){END_STOPPED}, "its client has gone");
        destroy(client, held);
    }
}

static void end(struct held_voice *held, enum end_reason reason, const char *cause)
{
    struct client *client = held->client;
    if (reason == END_FAILED && !cause)
        cause = held->clip ? held->clip->failure : held->stream->failure.message;
    struct fault named;
    if (reason == END_FAILED && held->stream && !held->stream->failure.code &&
        !fault_set(&named, FAULT_BAD_FILE, "%s: %s", voices_name(held), cause))
        cause = named.message;
    struct ended_args ended = {0};
    PUT(&ended, ENDED, voice, held->id);
    PUT(&ended, ENDED, reason, (int32_t)reason);
    if (cause)
        PUT(&ended, ENDED, message, span_of(cause));
    if (client->wants_events)
        outbox_event(client, EVENT_ended, &ended_table, &ended);
    watchers_tell(held, &reason, cause);

    HASH_DELETE(hh, client->voices, held);
    list_remove(&held->anchored_link);
    client->voice_count--;
    client->stopped_count -= held->stopped;
    if (held->stream)
        streams_ended(client, held->stream);
    /* Commands on their way may still name it. */
    if (client->last_parcel)
        list_append(&client->last_parcel->dead_voices, &held->waiting_link);
    else
        destroy(client, held);
}

void voices_take_news(const struct voice_event *news)
{
    struct held_voice *held = CONTAINER(news->voice, struct held_voice, voice);
    struct client *client = held->client;
    if (news->kinds & VOICE_EVENT_PLAYED)
        held->stream->played = news->played;
    if (news->kinds & VOICE_EVENT_ANCHOR)
        held->anchor = news->anchor;
    held->news |= news->kinds;
    if (news->kinds & VOICE_EVENT_ENDED) {
        if (held->news & VOICE_EVENT_PLAYED)
            streams_tell_played(held);
        end(held, news->reason, news->cause);
        return;
    }
    list_join(&client->anchored, &held->anchored_link);
    client_stir(client);
}

static void tell_anchor(struct held_voice *held)
{
    const struct anchor *anchor = &held->anchor;
    struct anchor_args args = {0};
    PUT(&args, ANCHOR, voice, held->id);
    PUT(&args, ANCHOR, offset, anchor->offset_s);
    PUT(&args, ANCHOR, speed, anchor->speed);
    PUT(&args, ANCHOR, at, anchor->at_s);
    if (anchor->state != STATE_REAL)
        PUT(&args, ANCHOR, state, (int32_t)anchor->state);
    if (anchor->seeks) {
        PUT(&args, ANCHOR, repeat, anchor->repeat);
        PUT(&args, ANCHOR, seeks, anchor->seeks);
    }
    outbox_event(held->client, EVENT_anchor, &anchor_table, &args);
}

void voices_send_anchors(struct client *client)
{
    while (!list_is_empty(&client->anchored) && !outbox_is_full(client)) {
        struct held_voice *held = CONTAINER(client->anchored.next, struct held_voice, anchored_link);
        list_remove(&held->anchored_link);
        if (held->news & VOICE_EVENT_ANCHOR)
            tell_anchor(held);
        if (held->news & VOICE_EVENT_PLAYED)
            streams_tell_played(held);
        held->news = 0;
    }
}
