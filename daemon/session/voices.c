#include "daemon/session/voices.h"

#include "daemon/session/schedules.h"
#include "protocol/base/hash.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum { FIRST_CAPACITY = 64, START_COST = 8, MAX_STOPPING_COST = 64 * COST_A_BLOCK };

/* A connection may have this many voices even when a memory limit has been reached. Otherwise the clips of
 * other clients could keep it from playing anything. */
enum { ASSURED_VOICES = 256 };

/* Only set_state changes a voice's state. */
enum client_voice_state {
    CLIENT_VOICE_NEW,
    CLIENT_VOICE_ACTIVE,   /* Only these count against LIMIT_VOICES. */
    CLIENT_VOICE_STOPPING, /* It has been told to fade out. */
    CLIENT_VOICE_SILENCED, /* It has been told to stop with no fade, so a stop of its channel can skip it. */
    CLIENT_VOICE_ENDED,    /* Its id is free again, but commands on their way may still point at it. */
};

struct client_voice {
    struct voice_summary summary;
    UT_hash_handle hh;
    struct voices *voices;
    enum client_voice_state state;
    struct falloff *curve;
    struct limit_group *limit;
    struct client_schedule *schedule; /* This is NULL until it has a tempo or a cue. */
    unsigned unsent_events;           /* VOICE_EVENT_ANCHOR and VOICE_EVENT_PLAYED. */
    struct anchor anchor;
    struct list unsent_link, waiting_link;
    struct deferred_release deferred;
    struct voice
        in_scene; /* Once the voice has started, only the audio thread may touch this. Keep it last. */
};

struct voices {
    struct voices_config config;
    struct client_voice *table;
    int count, active_count;
    struct list with_unsent_events;

    /* The scene keeps a row for each voice in a set of arrays, its columns. They are allocated here, because
     * the audio thread may not allocate. */
    void *columns;
    int column_capacity;
    int64_t column_bytes; /* This much of the columns has been taken from the memory quota. */
};

static void set_state(struct client_voice *voice, enum client_voice_state state)
{
    struct voices *voices = voice->voices;
    voices->count += (voice->state == CLIENT_VOICE_NEW) - (state == CLIENT_VOICE_ENDED);
    voices->active_count += (state == CLIENT_VOICE_ACTIVE) - (voice->state == CLIENT_VOICE_ACTIVE);
    voice->state = state;
}

static void notify_observer(const struct client_voice *voice, const enum end_reason *reason,
                            const char *cause)
{
    const struct voices_config *config = &voice->voices->config;
    config->observer.notify(config->observer.owner, config->identity, &voice->summary, reason, cause);
}

static void destroy(struct deferred_release *deferred)
{
    struct client_voice *voice = CONTAINER(deferred, struct client_voice, deferred);
    const struct voices_config *config = &voice->voices->config;
    voice->summary.input->release(voice->summary.input);
    curves_release(config->curves, voice->curve);
    limits_release(config->limits, voice->limit);
    client_schedule_free(voice->schedule, config->memory);
    memory_quota_give_back(config->memory, sizeof *voice);
    free(voice);
}

static void retire(struct client_voice *voice, enum end_reason reason, const char *cause)
{
    struct voices *voices = voice->voices;
    struct voice_input *input = voice->summary.input;
    notify_observer(voice, &reason, cause);
    set_state(voice, CLIENT_VOICE_ENDED);
    HASH_DELETE(hh, voices->table, voice);
    list_remove(&voice->unsent_link);
    list_remove(&voice->waiting_link);
    if (input->ended)
        input->ended(input);
    command_batch_defer(voices->config.batches, &voice->deferred, destroy);
}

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
        retire(voices->table, END_STOPPED, "its client has gone");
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

static void send_played(const struct client_voice *voice)
{
    const struct voice_input *input = voice->summary.input;
    struct played_args played = {0};
    PUT(&played, PLAYED, voice, voice->summary.id);
    PUT(&played, PLAYED, frames, input->played_frames);
    if (input->enlarged_queue_frames)
        PUT(&played, PLAYED, queue_frames, input->enlarged_queue_frames);
    outbox_optional_event(voice->voices->config.outbox, EVENT_played, &played_table, &played);
}

static bool ensure_schedule(struct client_voice *voice, struct fault *fault)
{
    return client_schedule_ensure(&voice->schedule, &voice->in_scene, voice->voices->config.memory, fault);
}

static void add_cue(struct client_voice *voice, int slot, struct cue_plan plan)
{
    struct client_voice *conductor = plan.sync ? voices_find(voice->voices, plan.sync) : NULL;
    client_schedule_add(voice->schedule, voice->voices->config.batches, slot, plan,
                        conductor ? &conductor->in_scene : NULL);
}

static bool needs_schedule(const struct voice_args *args)
{
    return args->present & (BIT(VOICE_tempo) | BIT(VOICE_sync));
}

/* This follows the command for a `play` or a `set` that needs a schedule. */
static void add_start_cue(struct client_voice *voice, const struct voice_args *args)
{
    add_cue(voice, HAS(args, VOICE_sync) ? CUE_START : NO_CUE, cue_plan_of_start(args));
}

/* Starting a voice. */

static bool check_curve(const struct voices *voices, struct request *request, uint64_t id)
{
    return !id || curves_contain(voices->config.curves, id) ||
           REFUSE(request, NOT_FOUND, "curve: there is no curve %" PRIu64, id);
}

bool voices_check_new(struct voices *voices, struct request *request, struct voice_args *args)
{
    if (!UNPACK(request, voice, args) || !start_moment_check(args, &request->fault) ||
        !loop_points_check(args->loop_start, args->loop_end, &request->fault))
        return false;
    if (voices_find(voices, args->voice))
        return REFUSE(request, EXISTS, "voice: %" PRIu64 " is in use", args->voice);
    if (voices->active_count >= LIMIT_VOICES || voices->count >= 2 * LIMIT_VOICES)
        return REFUSE(request, QUOTA, "voice: a client may have at most %d voices", LIMIT_VOICES);
    if (!check_curve(voices, request, args->curve))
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
    if (needs_schedule(args) && !ensure_schedule(voice, fault))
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
        send_played(voice);
    struct client_voice *leader = HAS(args, VOICE_after) ? voices_find(voice->voices, args->after) : NULL;
    struct start_command start = {.leader = leader && leader != voice ? &leader->in_scene : NULL,
                                  .believed_at_s = request->message->sent_s};
    COMMAND_BATCH_ADD(voice->voices->config.batches, start, &voice->in_scene, start, START_COST);
    if (voice->schedule)
        add_start_cue(voice, args);
    set_state(voice, CLIENT_VOICE_ACTIVE);
    notify_observer(voice, NULL, NULL);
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

bool voices_reload(struct voices *voices, struct request *request, struct list *const lists[], size_t count,
                   const struct voice_media *media)
{
    struct command_batches *batches = voices->config.batches;
    if (!command_batch_reserve(batches, 0, &request->fault))
        return false;
    if (!command_batch_charge(batches, 1, MAX_STOPPING_COST))
        return REFUSE(request, QUOTA, "clip: the batch reloads too many voices over and over; split it");
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        LIST_EACH (link, lists[i])
            bytes += sizeof(struct command) + sizeof(struct reload_command);
    if (!command_batch_reserve(batches, bytes, &request->fault))
        return false;
    for (size_t i = 0; i < count; i++)
        LIST_EACH (link, lists[i]) {
            struct reload_command reload = {&CONTAINER(link, struct client_voice, waiting_link)->in_scene,
                                            *media};
            COMMAND_BATCH_ADD(batches, reload, NULL, reload, 4);
        }
    return true;
}

/* Changing a voice. */

void client_voice_feed(struct client_voice *voice, struct feed_command feed)
{
    COMMAND_BATCH_ADD(voice->voices->config.batches, feed, &voice->in_scene, feed, 4);
}

bool voices_handle_set(struct voices *voices, struct request *request)
{
    struct set_command set = {0};
    struct voice_args *args = &set.args;
    if (!UNPACK(request, voice, args) || !start_moment_check(args, &request->fault))
        return false;
    args->present &= ~BIT(VOICE_voice);
    for (uint64_t mask = args->present; mask;) {
        const struct field *field = &voice_table.fields[mask_take(&mask)];
        if (!(field->traits & LIVE))
            return REFUSE(request, INVALID, "%s: it cannot change once the voice has started", field->name);
    }
    struct client_voice *voice = voices_find(voices, args->voice);
    if (!voice)
        return true;
    if (!check_curve(voices, request, args->curve))
        return false;
    if (voice->summary.kind == KIND_FED_STREAM &&
        (args->present & (BIT(VOICE_offset) | BIT(VOICE_at) | BIT(VOICE_sync) | BIT(VOICE_loop))))
        return REFUSE(request, INVALID, "offset: a fed stream can neither seek nor loop");
    if (!command_batch_reserve(voices->config.batches, sizeof set + CUE_COMMAND_BYTES, &request->fault) ||
        (needs_schedule(args) && !ensure_schedule(voice, &request->fault)))
        return false;
    BACKDATE_FADE(request, args, VOICE);
    if (HAS(args, VOICE_curve)) {
        struct falloff *previous = voice->curve;
        set.falloff = voice->curve = curves_acquire(voices->config.curves, args->curve);
        curves_release(voices->config.curves, previous);
    }
    COMMAND_BATCH_ADD(voices->config.batches, set, &voice->in_scene, set, 4);
    if (needs_schedule(args))
        add_start_cue(voice, args);
    return true;
}

/* Copies the good records from `first` up to `end` into one command, each with the voice's address in place
 * of its id. */
static void add_moves(struct voices *voices, struct request *request, const struct move_layout *layout,
                      const char *records, size_t first, size_t end)
{
    struct command_batches *batches = voices->config.batches;
    struct move_command *move = command_batch_add(
        batches, COMMAND_move, NULL, sizeof *move + (end - first) * layout->record_bytes, (int)(end - first));
    *move = (struct move_command){.layout = *layout};
    char *next = (char *)(move + 1);
    struct voice_args values;
    for (size_t i = first; i < end; i++) {
        const char *record = records + i * layout->record_bytes;
        move_read(layout, record, &values);
        struct client_voice *voice = voices_find(voices, values.voice);
        if (!table_check(&voice_table, &values, layout->mask, &request->fault)) {
            request_entry_failed(request, (int64_t)i, (struct error_ids){.voice = values.voice});
        } else if (voice) {
            struct voice *address = &voice->in_scene;
            memcpy(next, record, layout->record_bytes);
            memcpy(next, &address, sizeof(struct voice *));
            next += layout->record_bytes;
            move->count++;
        }
    }
    command_batch_shorten(batches, move, (size_t)(next - (char *)move));
}

bool voices_move(struct voices *voices, struct request *request, const struct move_layout *layout,
                 struct span records)
{
    size_t count = records.size / layout->record_bytes, commands = count / MOVES_A_COMMAND + 1;
    size_t overhead = sizeof(struct command) + sizeof(struct move_command) + 8;
    if (!command_batch_reserve(voices->config.batches, commands * overhead + records.size, &request->fault))
        return false;
    for (size_t first = 0; first < count; first += MOVES_A_COMMAND)
        add_moves(voices, request, layout, records.data, first, MIN(first + MOVES_A_COMMAND, count));
    return true;
}

bool voices_handle_move(struct voices *voices, struct request *request)
{
    struct move_args args;
    struct move_layout layout;
    return UNPACK(request, move, &args) && move_layout_read(&layout, &args, &request->fault) &&
           voices_move(voices, request, &layout, args.data);
}

/* The commands that stop one voice take this many bytes at most. */
static size_t stop_bytes(const struct stop_args *args)
{
    return sizeof(struct command) + sizeof(struct stop_command) +
           (args->present & (STOP_MOMENT | BIT(STOP_with)) ? CUE_COMMAND_BYTES : 0);
}

/* A crossfade needs a schedule only to begin on its exact sample, so it does without if there is no room. */
static bool prepare_stop(struct client_voice *voice, const struct stop_args *args, struct fault *fault)
{
    if (HAS(args, STOP_with))
        ensure_schedule(voice, &(struct fault){0});
    return !(args->present & STOP_MOMENT) || ensure_schedule(voice, fault);
}

static void stop_one(struct client_voice *voice, const struct stop_args *args)
{
    if (args->present & STOP_MOMENT) {
        add_cue(voice, CUE_STOP, cue_plan_of_stop(args));
        return;
    }
    struct client_voice *replacement = HAS(args, STOP_with) ? voices_find(voice->voices, args->with) : NULL;
    /* A crossfade of a whole channel spares the voice that it fades to. */
    if (replacement == voice && !HAS(args, STOP_voice))
        return;
    if (replacement && voice->schedule)
        client_schedule_attach(voice->schedule, voice->voices->config.batches);
    struct stop_command stop = {.fade_s = args->fade,
                                .start_s = HAS(args, STOP_fade_at) ? args->fade_at : (double)NAN,
                                .replacement =
                                    replacement && replacement != voice ? &replacement->in_scene : NULL};
    COMMAND_BATCH_ADD(voice->voices->config.batches, stop, &voice->in_scene, stop, 2);
    bool is_immediate = args->fade == 0 && !HAS(args, STOP_fade_at) && !stop.replacement;
    set_state(voice, is_immediate ? CLIENT_VOICE_SILENCED : CLIENT_VOICE_STOPPING);
}

void client_voice_halt(struct client_voice *voice)
{
    command_batch_add(voice->voices->config.batches, COMMAND_halt, &voice->in_scene, 0, 2);
    set_state(voice, CLIENT_VOICE_SILENCED);
}

static bool matches(const struct client_voice *voice, const struct stop_args *args, uint64_t channels)
{
    return voice->state != CLIENT_VOICE_SILENCED && (channels & BIT(voice->summary.channel)) &&
           (args->all || voice->summary.kind == KIND_ONE_SHOT);
}

static bool stop_many(struct voices *voices, struct request *request, const struct stop_args *args)
{
    struct command_batches *batches = voices->config.batches;
    if (!command_batch_reserve(batches, 0, &request->fault))
        return false;
    /* Each such stop looks at every voice, and one message could hold sixty thousand of them. */
    if (!command_batch_charge(batches, voices->count / 2, MAX_STOPPING_COST))
        return REFUSE(request, QUOTA, "channel: the batch stops too many voices over and over; split it");
    uint64_t channels =
        HAS(args, STOP_channel) ? channel_family(voices->config.channels, args->channel) : UINT64_MAX;
    size_t count = 0;
    for (struct client_voice *voice = voices->table; voice; voice = voice->hh.next) {
        if (!matches(voice, args, channels))
            continue;
        if (!prepare_stop(voice, args, &request->fault))
            return false;
        count++;
    }
    if (!command_batch_reserve(batches, count * stop_bytes(args), &request->fault))
        return false;
    for (struct client_voice *voice = voices->table; voice; voice = voice->hh.next)
        if (matches(voice, args, channels))
            stop_one(voice, args);
    return true;
}

bool voices_handle_stop(struct voices *voices, struct request *request)
{
    struct stop_args args;
    if (!UNPACK(request, stop, &args) || !stop_moment_check(&args, &request->fault))
        return false;
    BACKDATE_FADE(request, &args, STOP);
    if (!HAS(&args, STOP_voice))
        return args.all || HAS(&args, STOP_channel)
                   ? stop_many(voices, request, &args)
                   : REFUSE(request, INVALID, "voice: give it, or channel, or all");
    struct client_voice *voice = voices_find(voices, args.voice);
    if (!voice)
        return true;
    if (!command_batch_reserve(voices->config.batches, stop_bytes(&args), &request->fault) ||
        !prepare_stop(voice, &args, &request->fault))
        return false;
    stop_one(voice, &args);
    return true;
}

bool voices_handle_schedule(struct voices *voices, struct request *request)
{
    struct schedule_args args;
    if (!UNPACK(request, schedule, &args) || !schedule_check(&args, &request->fault) ||
        !fade_moment_check(&args, &request->fault))
        return false;
    struct client_voice *voice = voices_find(voices, args.voice);
    if (!voice)
        return true;
    if (!command_batch_reserve(voices->config.batches, CUE_COMMAND_BYTES, &request->fault) ||
        !ensure_schedule(voice, &request->fault))
        return false;
    int slot = client_schedule_find_slot(voice->schedule, &request->fault);
    if (slot != NO_CUE)
        add_cue(voice, slot, cue_plan_of_fade(&args));
    return slot != NO_CUE;
}

bool voices_handle_cancel(struct voices *voices, struct request *request)
{
    struct cancel_args args;
    if (!UNPACK(request, cancel, &args))
        return false;
    struct client_voice *voice = voices_find(voices, args.voice);
    if (!voice)
        return true;
    if (!command_batch_reserve(voices->config.batches, sizeof args, &request->fault))
        return false;
    if (args.fades)
        client_schedule_forget_fades(voice->schedule);
    COMMAND_BATCH_ADD(voices->config.batches, cancel, &voice->in_scene, args, 4);
    return true;
}

/* Reports from the audio thread. */

/* Level 1 has no word for a stop by the operator. Its library starts a loop of foley_set_loops again after
 * `stopped`, but not after `failed`. */
static enum end_reason reason_for_client(const struct client_voice *voice, enum end_reason reason)
{
    if (reason != END_OPERATOR || voice->voices->config.identity->level >= 2)
        return reason;
    return voice->summary.kind == KIND_LOOP ? END_FAILED : END_STOPPED;
}

static void end(struct client_voice *voice, enum end_reason reason, const char *cause)
{
    const struct voice_summary *summary = &voice->summary;
    if (reason == END_FAILED && !cause)
        cause = summary->input->failure;
    struct ended_args ended = {0};
    PUT(&ended, ENDED, voice, summary->id);
    PUT(&ended, ENDED, reason, (int32_t)reason_for_client(voice, reason));
    if (cause)
        PUT(&ended, ENDED, message, span_of(cause));
    outbox_optional_event(voice->voices->config.outbox, EVENT_ended, &ended_table, &ended);
    retire(voice, reason, cause);
}

void voices_take_event(const struct voice_event *event)
{
    struct client_voice *voice = CONTAINER(event->voice, struct client_voice, in_scene);
    struct voices *voices = voice->voices;
    struct voice_input *input = voice->summary.input;
    if (event->kinds & VOICE_EVENT_PLAYED) {
        input->played_frames = event->played;
        if (input->played)
            input->played(input);
    }
    if (event->kinds & VOICE_EVENT_CUE)
        client_schedule_report(voice->schedule, voice->summary.id, &event->cue, voices->config.outbox);
    if (event->kinds & VOICE_EVENT_ANCHOR)
        voice->anchor = event->anchor;
    voice->unsent_events |= event->kinds;
    if (event->kinds & VOICE_EVENT_ENDED) {
        if (voice->unsent_events & VOICE_EVENT_PLAYED)
            send_played(voice);
        end(voice, event->reason, event->cause);
        return;
    }
    list_join(&voices->with_unsent_events, &voice->unsent_link);
    voices->config.hooks->request_service(voices->config.hooks->client);
}

static void send_anchor(const struct client_voice *voice)
{
    const struct anchor *anchor = &voice->anchor;
    struct anchor_args args = {0};
    PUT(&args, ANCHOR, voice, voice->summary.id);
    PUT(&args, ANCHOR, offset, anchor->offset_s);
    PUT(&args, ANCHOR, speed, anchor->speed);
    PUT(&args, ANCHOR, at, anchor->at_s);
    if (anchor->state != STATE_REAL)
        PUT(&args, ANCHOR, state, (int32_t)anchor->state);
    if (anchor->seeks || voice->summary.input->reloads) {
        PUT(&args, ANCHOR, repeat, anchor->repeat);
        PUT(&args, ANCHOR, seeks, anchor->seeks);
    }
    outbox_event(voice->voices->config.outbox, EVENT_anchor, &anchor_table, &args);
}

void voices_send_updates(struct voices *voices)
{
    while (!list_is_empty(&voices->with_unsent_events) && !outbox_is_full(voices->config.outbox)) {
        struct client_voice *voice =
            CONTAINER(voices->with_unsent_events.next, struct client_voice, unsent_link);
        list_remove(&voice->unsent_link);
        if (voice->unsent_events & VOICE_EVENT_ANCHOR)
            send_anchor(voice);
        if (voice->unsent_events & VOICE_EVENT_PLAYED)
            send_played(voice);
        voice->unsent_events = 0;
    }
}
