#include "daemon/session/session.h"

#include "daemon/session/clip_queues.h"
#include "daemon/session/clips.h"
#include "daemon/session/streams.h"
#include "daemon/session/zone_table.h"

#include <inttypes.h>
#include <stdlib.h>

/* Each part uses only parts that are listed before it. */
struct session {
    const struct client_hooks *hooks;
    struct world *world;
    struct memory_quota *memory;
    struct command_batches *batches;
    struct world_settings *settings;
    struct zone_table zones;
    struct client_meter *meter;
    struct curves *curves;
    struct limits *limits;
    struct loads *loads;
    struct voices *voices;
    struct clips *clips;
    struct streams *streams;
    struct clip_queues clip_queues;
};

/* Marks which of the operator's --duck rules this client sets off, and which of them lower it. */
static void apply_duck_rules(struct world *world, const struct options *options, const char *name)
{
    for (int i = 0; i < options->duck_count; i++) {
        const struct client_duck *rule = &options->ducks[i];
        if (strcmp(rule->by, name) == 0)
            world->ducks_others |= 1U << i;
        else if (strcmp(rule->client, name) == 0 || strcmp(rule->client, "*") == 0)
            world->ducked_by |= 1U << i;
    }
}

static struct world *make_world(const struct session_client *client, const struct options *options,
                                float volume)
{
    const struct identity *identity = client->identity;
    struct world *world = malloc(sizeof *world);
    if (world) {
        world_init(world, identity->id, account_in_scene(client->account));
        world->name_key = world_name_key(identity->name);
        world->wants_anchors = identity->wants_anchors;
        world->volume = volume;
        apply_duck_rules(world, options, identity->name);
    }
    return world;
}

static bool open_parts(struct session *session, const struct session_services *services,
                       const struct session_client *client)
{
    const struct options *options = services->options;
    if (!(session->memory = memory_quota_open(account_memory(client->account), INT64_MAX)) ||
        !(session->batches = command_batches_open(services->engine, session->world, client->hooks)) ||
        !(session->settings = world_settings_open(session->batches)) ||
        !(session->meter = client_meter_open(options, session->batches, client->outbox)) ||
        !(session->curves = curves_open(session->batches)) ||
        !(session->limits = limits_open(session->batches)))
        return false;
    session->zones = (struct zone_table){.batches = session->batches, .memory = session->memory};
    struct loads_config loads = {.identity = client->identity,
                                 .hooks = client->hooks,
                                 .outbox = client->outbox,
                                 .memory = session->memory,
                                 .descriptors = account_descriptors(client->account),
                                 .decoders = services->decoders,
                                 .log = services->file_log};
    struct voices_config voices = {.identity = client->identity,
                                   .hooks = client->hooks,
                                   .outbox = client->outbox,
                                   .world = session->world,
                                   .batches = session->batches,
                                   .memory = session->memory,
                                   .curves = session->curves,
                                   .limits = session->limits,
                                   .channels = &world_settings_summary(session->settings)->channels,
                                   .observer = services->observer};
    if (!(session->loads = loads_open(&loads)) || !(session->voices = voices_open(&voices)))
        return false;
    struct streams_config streams = {.loads = session->loads,
                                     .voices = session->voices,
                                     .batches = session->batches,
                                     .memory = session->memory,
                                     .descriptors = account_descriptors(client->account),
                                     .file_streams = services->file_streams,
                                     .block_s = (double)options->block_frames / options->rate};
    /* The manual clock waits for loads. There, a voice that had started on a part of its clip could only make
     * the order of decoding, and so the samples, differ between runs. */
    struct clips_config clips = {.loads = session->loads,
                                 .voices = session->voices,
                                 .batches = session->batches,
                                 .memory = session->memory,
                                 .tasks = services->tasks,
                                 .plays_while_loading = !options->manual_clock};
    if (!(session->clips = clips_open(&clips)) || !(session->streams = streams_open(&streams)))
        return false;
    session->clip_queues =
        (struct clip_queues){session->clips, session->voices, session->batches, session->memory};
    return true;
}

struct session *session_create(const struct session_services *services, const struct session_client *client,
                               float volume)
{
    struct session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    session->hooks = client->hooks;
    session->world = make_world(client, services->options, volume);
    if (!session->world || !open_parts(session, services, client)) {
        session_free(session);
        return NULL;
    }
    command_batch_send(session->batches);
    return session;
}

void session_end(struct session *session)
{
    loads_cancel_all(session->loads);
    command_batch_send_final(session->batches);
}

bool session_is_idle(const struct session *session)
{
    return command_batches_are_idle(session->batches);
}

void session_free(struct session *session)
{
    if (!session)
        return;
    /* The voices go first, because they hold references to clips, streams, curves and limits. */
    voices_free(session->voices);
    streams_free(session->streams);
    clips_free(session->clips);
    loads_destroy(session->loads);
    limits_free(session->limits);
    curves_free(session->curves);
    zone_table_finish(&session->zones);
    client_meter_free(session->meter);
    world_settings_free(session->settings);
    command_batches_free(session->batches);
    memory_quota_free(session->memory);
    free(session->world);
    free(session);
}

static bool unload(struct session *session, struct request *request)
{
    struct unload_args args;
    if (!UNPACK(request, unload, &args))
        return false;
    if (!args.present)
        return REFUSE(request, INVALID, "clip: give it, or curve or zone");
    if (HAS(&args, UNLOAD_zone) && !zone_table_contains(&session->zones, args.zone))
        return REFUSE(request, NOT_FOUND, "zone: there is no zone %" PRIu64, args.zone);
    if (HAS(&args, UNLOAD_zone) &&
        !command_batch_reserve(session->batches, sizeof(struct zone_command), &request->fault))
        return false;
    if (HAS(&args, UNLOAD_clip) && !clips_contain(session->clips, args.clip))
        return REFUSE(request, NOT_FOUND, "clip: there is no clip %" PRIu64, args.clip);
    if (HAS(&args, UNLOAD_curve) && !curves_unload(session->curves, args.curve))
        return REFUSE(request, NOT_FOUND, "curve: there is no curve %" PRIu64, args.curve);
    if (HAS(&args, UNLOAD_zone))
        zone_table_remove(&session->zones, args.zone);
    if (HAS(&args, UNLOAD_clip)) {
        limits_remove(session->limits, args.clip);
        clips_unload(session->clips, args.clip);
    }
    return true;
}

bool session_handle(struct session *session, struct request *request)
{
    switch (request->method) {
    case METHOD_play:
    case METHOD_loop:
        return clips_play(session->clips, request);
    case METHOD_clip:
        return clips_load(session->clips, request);
    case METHOD_reload:
        return clips_reload(session->clips, request);
    case METHOD_samples:
        return clips_send_samples(session->clips, request);
    case METHOD_variations:
        return clips_define_set(session->clips, request);
    case METHOD_stream:
        return streams_play(session->streams, request);
    case METHOD_feed:
        return streams_feed(session->streams, request);
    case METHOD_queue:
        return clip_queues_play(&session->clip_queues, request);
    case METHOD_enqueue:
        return clip_queues_enqueue(&session->clip_queues, request);
    case METHOD_set:
        return voices_handle_set(session->voices, request);
    case METHOD_move:
        return voices_handle_move(session->voices, request);
    case METHOD_stop:
        return voices_handle_stop(session->voices, request);
    case METHOD_schedule:
        return voices_handle_schedule(session->voices, request);
    case METHOD_cancel:
        return voices_handle_cancel(session->voices, request);
    case METHOD_curve:
        return curves_define(session->curves, request);
    case METHOD_limit:
        return limits_set(session->limits, request);
    case METHOD_unload:
        return unload(session, request);
    case METHOD_listener:
        return world_settings_listener(session->settings, request);
    case METHOD_reverb:
        return world_settings_reverb(session->settings, request);
    case METHOD_zone:
        return zone_table_define(&session->zones, request);
    case METHOD_effect:
        return world_settings_effect(session->settings, request);
    case METHOD_hrtf:
        return world_settings_hrtf(session->settings, request);
    case METHOD_channel:
        return world_settings_channel(session->settings, request);
    case METHOD_state:
        return world_settings_state(session->settings, request);
    case METHOD_duck:
        return world_settings_duck(session->settings, request);
    case METHOD_sync:
        /* After the reply, another client may send `advance`. These commands must be ahead of that. */
        command_batch_send(session->batches);
        return loads_sync(session->loads, request);
    default:
        return REFUSE(request, UNKNOWN_METHOD, "method: this daemon has no handler for %s",
                      method_words[request->method]);
    }
}

bool session_move(struct session *session, struct request *request, const struct motion *rows, size_t count)
{
    struct move_layout layout;
    move_layout_of_motions(&layout);
    return voices_move(session->voices, request, &layout,
                       (struct span){(const char *)rows, count * sizeof *rows});
}

bool session_is_backed_up(const struct session *session)
{
    return command_batches_are_over_budget(session->batches) || loads_are_backed_up(session->loads);
}

void session_flush(struct session *session)
{
    loads_start_queued(session->loads);
    client_meter_flush(session->meter);
    command_batch_send(session->batches);
}

void session_send_updates(struct session *session)
{
    voices_send_updates(session->voices);
}

/* A client must not play on as if the operator had said nothing, so it is expelled if memory has run out. */
static void send_for_operator(struct session *session, enum command_kind kind, const void *payload,
                              size_t bytes)
{
    struct fault fault;
    if (command_batch_reserve(session->batches, bytes, &fault))
        memcpy(command_batch_add(session->batches, kind, NULL, bytes, 1), payload, bytes);
    else
        session->hooks->expel(session->hooks->client, &fault);
    command_batch_send(session->batches);
}

void session_set_volume(struct session *session, float volume)
{
    send_for_operator(session, COMMAND_volume, &volume, sizeof volume);
}

void session_set_trims(struct session *session, const struct trims *trims)
{
    send_for_operator(session, COMMAND_trims, trims, sizeof *trims);
}

bool session_halt_voice(struct session *session, uint64_t id, struct fault *fault)
{
    if (!command_batch_reserve(session->batches, 0, fault))
        return false;
    client_voice_halt(voices_find(session->voices, id));
    command_batch_send(session->batches);
    return true;
}

struct client_meter *session_meter(const struct session *session)
{
    return session->meter;
}

struct session_summary session_summarize(const struct session *session)
{
    return (struct session_summary){.clips = clips_count(session->clips),
                                    .curves = curves_count(session->curves),
                                    .zones = session->zones.count,
                                    .streams = streams_count(session->streams),
                                    .loads = loads_count(session->loads),
                                    .memory_bytes = memory_quota_used(session->memory),
                                    .world = world_settings_summary(session->settings)};
}

const struct voice_summary *session_find_voice(const struct session *session, uint64_t id)
{
    const struct client_voice *voice = voices_find(session->voices, id);
    return voice ? client_voice_summary(voice) : NULL;
}
