#include "daemon/session/voices/schedules.h"

#include <stdlib.h>

struct client_schedule {
    struct voice *voice;
    uint64_t last_serial;
    uint64_t serials[CUE_SLOTS]; /* That of the cue in each slot, or 0. */
    struct schedule in_scene;    /* Once it has been attached, only the audio thread may touch this. */
};

bool stop_moment_check(const struct stop_args *args, struct fault *fault)
{
    uint64_t ways = args->present & (STOP_MOMENT | BIT(STOP_with) | BIT(STOP_fade_at));
    return !(ways & STOP_MOMENT) || mask_count(ways) == 1 ||
           fault_set(fault, FAULT_INVALID, "%s: give only one of at, sync, with and fade_at",
                     HAS(args, STOP_sync) ? "sync" : "at");
}

bool fade_moment_check(const struct schedule_args *args, struct fault *fault)
{
    return HAS(args, SCHEDULE_at) != HAS(args, SCHEDULE_sync) ||
           fault_set(fault, FAULT_INVALID, "at: give either it or sync");
}

struct cue_plan cue_plan_of_start(const struct voice_args *args)
{
    return (struct cue_plan){.sync = args->sync, .quantize = (enum quantize)args->quantize};
}

struct cue_plan cue_plan_of_stop(const struct stop_args *args)
{
    return (struct cue_plan){.sync = args->sync,
                             .quantize = (enum quantize)args->quantize,
                             .at_s = args->at,
                             .fade_s = args->fade};
}

struct cue_plan cue_plan_of_fade(const struct schedule_args *args)
{
    return (struct cue_plan){.id = args->cue,
                             .sync = args->sync,
                             .quantize = (enum quantize)args->quantize,
                             .property = (enum fade_property)args->property,
                             .value = args->value,
                             .at_s = args->at,
                             .fade_s = args->fade};
}

bool client_schedule_ensure(struct client_schedule **schedule, struct voice *voice,
                            struct memory_quota *memory, struct fault *fault)
{
    if (*schedule)
        return true;
    if (!memory_quota_take_for_voice(memory, sizeof **schedule, fault))
        return false;
    if (!(*schedule = calloc(1, sizeof **schedule))) {
        memory_quota_give_back(memory, sizeof **schedule);
        return fault_no_memory(fault);
    }
    (*schedule)->voice = voice;
    schedule_init(&(*schedule)->in_scene, voice);
    return true;
}

void client_schedule_free(struct client_schedule *schedule, struct memory_quota *memory)
{
    if (!schedule)
        return;
    memory_quota_give_back(memory, sizeof *schedule);
    free(schedule);
}

int client_schedule_find_slot(const struct client_schedule *schedule, struct fault *fault)
{
    for (int slot = FIRST_FADE_CUE; slot < CUE_SLOTS; slot++)
        if (!schedule->serials[slot])
            return slot;
    scheduled_fades_fault(fault);
    return NO_CUE;
}

void client_schedule_add(struct client_schedule *schedule, struct command_batches *batches, int slot,
                         struct cue_plan plan, struct voice *conductor)
{
    if (slot != NO_CUE)
        plan.serial = schedule->serials[slot] = ++schedule->last_serial;
    struct cue_command cue = {
        .schedule = &schedule->in_scene, .slot = slot, .plan = plan, .conductor = conductor};
    COMMAND_BATCH_ADD(batches, cue, schedule->voice, cue, 4);
}

void client_schedule_attach(struct client_schedule *schedule, struct command_batches *batches)
{
    client_schedule_add(schedule, batches, NO_CUE, (struct cue_plan){0}, NULL);
}

void client_schedule_forget_fades(struct client_schedule *schedule)
{
    for (int slot = FIRST_FADE_CUE; schedule && slot < CUE_SLOTS; slot++)
        schedule->serials[slot] = 0;
}

static void send_beat(uint64_t voice, const struct cue_report *report, struct outbox *outbox)
{
    struct beat_args beat = {0};
    PUT(&beat, BEAT, voice, voice);
    PUT(&beat, BEAT, bar, report->bar);
    PUT(&beat, BEAT, beat, report->beat);
    PUT(&beat, BEAT, at, report->at_s);
    PUT(&beat, BEAT, offset, report->offset_s);
    if (report->seeks)
        PUT(&beat, BEAT, seeks, report->seeks);
    outbox_optional_event(outbox, EVENT_beat, &beat_table, &beat);
}

void client_schedule_report(struct client_schedule *schedule, uint64_t voice, const struct cue_report *report,
                            struct outbox *outbox)
{
    if (report->slot == REPORTED_BEAT) {
        /* Beats never stop coming, so they must not pile up for a client that does not read. */
        if (!outbox_is_full(outbox))
            send_beat(voice, report, outbox);
        return;
    }
    const struct cue_plan *plan = &report->plan;
    if (schedule->serials[report->slot] == plan->serial)
        schedule->serials[report->slot] = 0;
    struct cue_args cue = {0};
    PUT(&cue, CUE, voice, voice);
    PUT(&cue, CUE, at, plan->at_s);
    PUT(&cue, CUE, fade, plan->fade_s);
    if (report->slot != CUE_STOP)
        PUT(&cue, CUE, property, (int32_t)plan->property);
    if (plan->id)
        PUT(&cue, CUE, cue, plan->id);
    outbox_optional_event(outbox, EVENT_cue, &cue_table, &cue);
}
