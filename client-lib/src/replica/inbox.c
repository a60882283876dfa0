#include "client-lib/src/replica/inbox.h"

#include "client-lib/src/model/assets.h"
#include "client-lib/src/model/events.h"
#include "client-lib/src/model/outage.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/streams.h"
#include "client-lib/src/model/voices.h"
#include "protocol/base/text.h"

#include <sys/param.h>

static bool unpack_event(const struct table *table, const msgpack_object *map, void *record)
{
    struct fault unused;
    table_init(table, record);
    return unpack_known(table, map, record, &unused);
}

static void take_clock(foley *audio, const msgpack_object *map)
{
    struct clock_args args;
    if (!unpack_event(&clock_table, map, &args))
        return;
    audio->clock.offset_s = args.clock - (audio->clock.manual ? 0 : args.monotonic);
    audio->link.latency_s = args.latency;
    text_copy(audio->link.output_problem, sizeof audio->link.output_problem, args.problem.data,
              args.problem.size);
}

/* Until a daemon answers, the library can only assume the real clock. If the first daemon has the manual
 * clock and the game has not yet looked, the game is shown that clock, which starts at 0. */
static void adopt_manual_clock(foley *audio)
{
    audio->clock.origin_s = audio->clock.shift_s;
    LIST_EACH (link, &audio->voices) {
        struct voice *voice = CONTAINER(link, struct voice, link);
        if (voice->timed)
            voice->at_s = voice->fade_in.start_s = voice->args.at + audio->clock.origin_s;
    }
}

static bool take_welcome(foley *audio, const msgpack_object *map)
{
    struct link *link = &audio->link;
    struct clock *clock = &audio->clock;
    struct clock_args args;
    struct welcome_args daemon;
    if (!unpack_event(&welcome_table, map, &daemon) || !unpack_event(&clock_table, map, &args))
        return fault_set(&link->problem, FAULT_PROTOCOL, "what listens at the socket is not foleyd");
    if (link->in_outage)
        outage_end(audio);
    double before_s = clock_now(audio);
    link->daemon = daemon;
    clock->manual = daemon.manual;
    take_clock(audio, map);
    clock->shift_s = before_s - clock_daemon_now(clock);
    if (clock->manual && !clock->is_fixed)
        adopt_manual_clock(audio);
    clock->is_fixed = true;
    feeds_fit_daemon(audio);
    link->state = LINK_UP;
    link->in_outage = false;
    link->problem = (struct fault){0};
    audio->owes = true;
    events_post(&audio->events, (struct queued_event){.type = FOLEY_EVENT_CONNECTED}, NULL);
    return true;
}

static bool read_error(const msgpack_object *map, struct error_args *error, struct fault *fault)
{
    if (!unpack_event(&error_table, map, error))
        *error = (struct error_args){.message = span_of("the daemon sent an error that cannot be read")};
    fault->code = error->code > 0 ? (enum fault_code)error->code : FAULT_SYSTEM;
    text_copy(fault->message, sizeof fault->message, error->message.data, error->message.size);
    return false;
}

static bool take_reply(foley *audio, const struct rpc *rpc)
{
    struct link *link = &audio->link;
    struct error_args error;
    if (link->state == LINK_GREETING)
        return rpc->error ? read_error(rpc->error, &error, &link->problem) : take_welcome(audio, rpc->args);
    if (!rpc->error)
        take_clock(audio, rpc->args);
    if (rpc->id == link->request) {
        link->answered = true;
        link->answer = (struct fault){0};
        if (rpc->error)
            read_error(rpc->error, &error, &link->answer);
    }
    return true;
}

static struct voice *find_started(foley *audio, uint64_t id)
{
    struct voice *voice = voice_find(audio, id);
    return voice && !(voice->dirty & DIRTY_START) ? voice : NULL;
}

static struct asset *find_asset(foley *audio, uint64_t clip_id, uint64_t voice_id)
{
    struct clip *clip = handles_find(&audio->handles, clip_id, OBJECT_CLIP);
    struct voice *voice = find_started(audio, voice_id);
    if (voice_id)
        return voice && voice->kind == KIND_FILE_STREAM ? voice->asset : NULL;
    return clip && clip->known ? &clip->asset : NULL;
}

static void take_ended(foley *audio, const msgpack_object *map)
{
    struct ended_args args;
    struct voice *voice = unpack_event(&ended_table, map, &args) ? find_started(audio, args.voice) : NULL;
    if (!voice)
        return;
    char message[FAULT_MESSAGE_BYTES];
    text_copy(message, sizeof message, args.message.data, args.message.size);
    voice_conclude(audio, voice, (enum end_reason)args.reason, message, clock_now(audio));
}

static void take_anchor(foley *audio, const msgpack_object *map)
{
    struct anchor_args args;
    struct voice *voice = unpack_event(&anchor_table, map, &args) ? find_started(audio, args.voice) : NULL;
    args.at += audio->clock.shift_s;
    if (voice)
        position_take_anchor(audio, voice, &args);
}

static void take_played(foley *audio, const msgpack_object *map)
{
    struct played_args args;
    struct voice *voice = unpack_event(&played_table, map, &args) ? find_started(audio, args.voice) : NULL;
    if (voice && voice->feed)
        voice->feed->played =
            MIN(MAX(voice->feed->base + args.frames, voice->feed->played), voice->feed->sent);
}

static void take_loaded(foley *audio, const msgpack_object *map)
{
    struct loaded_args args;
    struct asset *asset =
        unpack_event(&loaded_table, map, &args) ? find_asset(audio, args.clip, args.voice) : NULL;
    if (asset)
        asset_loaded(audio, asset, &args);
}

static void take_error(foley *audio, const msgpack_object *map)
{
    struct error_args error;
    struct fault fault;
    read_error(map, &error, &fault);
    int method = choice_find(method_words, error.method.data, error.method.size);
    bool starts = method == METHOD_play || method == METHOD_loop || method == METHOD_stream;
    struct asset *asset =
        method == METHOD_clip || method == METHOD_stream ? find_asset(audio, error.clip, error.voice) : NULL;
    struct voice *voice = starts ? find_started(audio, error.voice) : NULL;
    struct queued_event event = {
        .type = FOLEY_EVENT_ERROR, .voice = error.voice, .clip = error.clip, .detail = (uint8_t)fault.code};
    if (asset)
        asset_failed(audio, asset, &fault);
    else if (method < 0 || method == METHOD_hello)
        audio->link.problem = fault; /* its last words */
    else if (method != METHOD_unload && method != METHOD_clip && !starts)
        events_post(&audio->events, event, fault.message);
    if (voice) {
        const char *cause = voice->asset && voice->asset->failure ? voice->asset->failure : fault.message;
        voice_conclude(audio, voice, fault.code == FAULT_QUOTA ? END_REFUSED : END_FAILED, cause,
                       clock_now(audio));
    }
}

static void take_closing(foley *audio, const msgpack_object *map)
{
    (void)map;
    audio->link.is_closing = true;
}

bool inbox_handle(foley *audio, const struct rpc *rpc)
{
    static void (*const takers[EVENT_COUNT])(foley *, const msgpack_object *) = {
        [EVENT_ended] = take_ended,    [EVENT_anchor] = take_anchor, [EVENT_played] = take_played,
        [EVENT_loaded] = take_loaded,  [EVENT_error] = take_error,   [EVENT_clock] = take_clock,
        [EVENT_closing] = take_closing};
    if (rpc->kind == RPC_REPLY)
        return take_reply(audio, rpc);
    int event = choice_find(event_words, rpc->method.data, rpc->method.size);
    if (event >= 0 && takers[event] && (audio->link.state == LINK_UP || event == EVENT_error))
        takers[event](audio, rpc->args);
    return true;
}
