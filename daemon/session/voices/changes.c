/* The part of voices.h that changes, moves, stops and schedules voices which have started. */
#include "daemon/session/voices/record.h"

#include <sys/param.h>

/* The most that one batch may spend on requests which look at every voice. */
enum { MAX_STOPPING_COST = 64 * COST_A_BLOCK };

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
    if (!voices_check_curve(voices, request, args->curve))
        return false;
    if (voice->summary.kind == KIND_FED_STREAM &&
        (args->present & (BIT(VOICE_offset) | BIT(VOICE_at) | BIT(VOICE_sync) | BIT(VOICE_loop))))
        return REFUSE(request, INVALID, "offset: a fed stream can neither seek nor loop");
    if (!command_batch_reserve(voices->config.batches, sizeof set + CUE_COMMAND_BYTES, &request->fault) ||
        (voice_args_need_schedule(args) && !client_voice_ensure_schedule(voice, &request->fault)))
        return false;
    BACKDATE_FADE(request, args, VOICE);
    if (HAS(args, VOICE_curve)) {
        struct falloff *previous = voice->curve;
        set.falloff = voice->curve = curves_acquire(voices->config.curves, args->curve);
        curves_release(voices->config.curves, previous);
    }
    COMMAND_BATCH_ADD(voices->config.batches, set, &voice->in_scene, set, 4);
    if (voice_args_need_schedule(args))
        client_voice_add_start_cue(voice, args);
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
        client_voice_ensure_schedule(voice, &(struct fault){0});
    return !(args->present & STOP_MOMENT) || client_voice_ensure_schedule(voice, fault);
}

static void stop_one(struct client_voice *voice, const struct stop_args *args)
{
    if (args->present & STOP_MOMENT) {
        client_voice_add_cue(voice, CUE_STOP, cue_plan_of_stop(args));
        return;
    }
    struct client_voice *replacement = HAS(args, STOP_with) ? voices_find(voice->voices, args->with) : NULL;
    /* The new voice may have failed just now, and the client must not be left with neither. */
    if (HAS(args, STOP_with) && !replacement)
        return;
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
    client_voice_set_state(voice, is_immediate ? CLIENT_VOICE_SILENCED : CLIENT_VOICE_STOPPING);
}

void client_voice_halt(struct client_voice *voice)
{
    command_batch_add(voice->voices->config.batches, COMMAND_halt, &voice->in_scene, 0, 2);
    client_voice_set_state(voice, CLIENT_VOICE_SILENCED);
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
        !client_voice_ensure_schedule(voice, &request->fault))
        return false;
    int slot = client_schedule_find_slot(voice->schedule, &request->fault);
    if (slot != NO_CUE)
        client_voice_add_cue(voice, slot, cue_plan_of_fade(&args));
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
