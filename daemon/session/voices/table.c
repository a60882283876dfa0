/* The part of voices.h that keeps the table, starts voices and gives them their samples. */
#include "daemon/session/voices/record.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 64, START_COST = 8 };

/* A connection may have this many voices even when a memory limit has been reached. Otherwise the clips of
 * other clients could keep it from playing anything. */
enum { ASSURED_VOICES = 256 };

struct voices *voices_open(const struct voices_config *config)
{
    struct voices *voices = malloc(sizeof *voices);
    if (voices) {
        *voices = (struct voices){.config = *config};
        list_init(&voices->with_unsent_events);
    }
    return voices;
}

void voices_free(struct voices *voices)
{
    if (!voices)
        return;
    while (voices->table)
        client_voice_retire(voices->table, END_STOPPED, "its client has gone");
    command_batch_discard(voices->config.batches, voices->columns);
    memory_quota_give_back(voices->config.memory, voices->column_bytes);
    free(voices);
}

struct client_voice *voices_find(const struct voices *voices, uint64_t id)
{
    struct client_voice *found;
    HASH_FIND(hh, voices->table, &id, sizeof id, found);
    return found;
}

const struct voice_summary *client_voice_summary(const struct client_voice *voice)
{
    return &voice->summary;
}

/* Starting a voice. */

bool voices_check_new(struct voices *voices, struct request *request, struct voice_args *args)
{
    if (!UNPACK(request, voice, args) || !start_moment_check(args, &request->fault) ||
        !loop_points_check(args->loop_start, args->loop_end, &request->fault))
        return false;
    if (voices_find(voices, args->voice))
        return REFUSE(request, EXISTS, "voice: %" PRIu64 " is in use", args->voice);
    if (voices->active_count >= LIMIT_VOICES || voices->count >= 2 * LIMIT_VOICES)
        return REFUSE(request, QUOTA, "voice: a client may have at most %d voices", LIMIT_VOICES);
    if (!voices_check_curve(voices, request, args->curve))
        return false;
    if (!HAS(args, VOICE_repeat))
        args->repeat = HAS(args, VOICE_loop) ? !args->loop : request->method != METHOD_loop;
    double late_s = request_late_time(request);
    if (!isnan(late_s) && !HAS(args, VOICE_at) && !HAS(args, VOICE_sync) &&
        args->when_virtual != VIRTUAL_WAIT)
        PUT(args, VOICE, at, late_s);
    return command_batch_reserve(
        voices->config.batches,
        sizeof(struct start_command) + sizeof(struct grow_command) + CUE_COMMAND_BYTES, &request->fault);
}

/* Makes sure that the scene's columns have a row for one more voice. */
static bool grow_columns(struct voices *voices, struct fault *fault)
{
    if (voices->count < voices->column_capacity)
        return true;
    int capacity = voices->column_capacity ? 2 * voices->column_capacity : FIRST_CAPACITY;
    int64_t more_bytes =
        capacity > ASSURED_VOICES ? (int64_t)columns_bytes(capacity) - voices->column_bytes : 0;
    if (!memory_quota_take_for_voice(voices->config.memory, more_bytes, fault))
        return false;
    voices->column_bytes += more_bytes;
    struct grow_command grow = {.memory = command_batch_allocate(columns_bytes(capacity)),
                                .capacity = capacity};
    if (!grow.memory)
        return fault_no_memory(fault);
    /* Touching the pages here spares the audio thread their faults. */
    memset(grow.memory, 0xff, columns_bytes(capacity));
    COMMAND_BATCH_ADD(voices->config.batches, grow, NULL, grow, capacity / 16);
    command_batch_discard(voices->config.batches, voices->columns);
    voices->columns = grow.memory;
    voices->column_capacity = capacity;
    return true;
}

/* Puts a new record in the table, with a schedule if it needs one. */
static bool enter(struct voices *voices, struct client_voice *voice, const struct voice_args *args,
                  struct fault *fault)
{
    memset(voice, 0, offsetof(struct client_voice, in_scene));
    voice->voices = voices;
    voice->summary.id = args->voice;
    if (voice_args_need_schedule(args) && !client_voice_ensure_schedule(voice, fault))
        return false;
    HASH_ADD(hh, voices->table, summary.id, sizeof voice->summary.id, voice);
    if (voice->hh.tbl)
        return true;
    client_schedule_free(voice->schedule, voices->config.memory);
    return fault_no_memory(fault);
}

struct client_voice *voices_add(struct voices *voices, struct request *request, enum voice_kind kind,
                                const struct voice_args *args, struct voice_input *input)
{
    struct memory_quota *memory = voices->config.memory;
    if (!grow_columns(voices, &request->fault))
        return NULL;
    if (voices->count < ASSURED_VOICES)
        memory_quota_force(memory, sizeof(struct client_voice));
    else if (!memory_quota_take_for_voice(memory, sizeof(struct client_voice), &request->fault))
        return NULL;
    struct client_voice *voice = malloc(sizeof *voice);
    if (!voice || !enter(voices, voice, args, &request->fault)) {
        if (!voice)
            fault_no_memory(&request->fault);
        free(voice);
        memory_quota_give_back(memory, sizeof *voice);
        return NULL;
    }
    voice->summary =
        (struct voice_summary){.id = args->voice, .kind = kind, .channel = args->channel, .input = input};
    voice->curve = curves_acquire(voices->config.curves, args->curve);
    voice->limit = limits_acquire(voices->config.limits, HAS(args, VOICE_group) ? args->group : args->clip);
    list_init(&voice->unsent_link);
    list_init(&voice->waiting_link);
    voice_init(&voice->in_scene, voices->config.world, kind, args);
    voice->in_scene.falloff = voice->curve;
    voice->in_scene.group = voice->limit;
    return voice;
}

void client_voice_start(struct client_voice *voice, const struct request *request,
                        const struct voice_media *media)
{
    const struct voice_args *args = &voice->in_scene.args;
    if (media)
        voice_set_media(&voice->in_scene, media);
    if (voice->summary.input->enlarged_queue_frames)
        client_voice_send_played(voice);
    struct client_voice *leader = HAS(args, VOICE_after) ? voices_find(voice->voices, args->after) : NULL;
    struct start_command start = {.leader = leader && leader != voice ? &leader->in_scene : NULL,
                                  .believed_at_s = request->message->sent_s};
    COMMAND_BATCH_ADD(voice->voices->config.batches, start, &voice->in_scene, start, START_COST);
    if (voice->schedule)
        client_voice_add_start_cue(voice, args);
    client_voice_set_state(voice, CLIENT_VOICE_ACTIVE);
    client_voice_notify_observer(voice, NULL, NULL);
}

void client_voice_supply(struct client_voice *voice, const struct voice_media *media)
{
    const struct voices_config *config = &voice->voices->config;
    struct fault fault;
    list_remove(&voice->waiting_link);
    if (!command_batch_reserve(config->batches, sizeof *media, &fault))
        config->hooks->expel(config->hooks->client, &fault);
    else if (media)
        COMMAND_BATCH_ADD(config->batches, ready, &voice->in_scene, *media, 2);
    else
        command_batch_add(config->batches, COMMAND_fail, &voice->in_scene, 0, 2);
}

void client_voice_wait_in(struct client_voice *voice, struct list *waiting)
{
    list_append(waiting, &voice->waiting_link);
}

int voices_supply_waiting(struct list *waiting, const struct voice_media *media, int most, struct list *next)
{
    int count = 0;
    for (; count < most && !list_is_empty(waiting); count++) {
        struct client_voice *voice = CONTAINER(waiting->next, struct client_voice, waiting_link);
        client_voice_supply(voice, media);
        if (next)
            client_voice_wait_in(voice, next);
    }
    return count;
}
