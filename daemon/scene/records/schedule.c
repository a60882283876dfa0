#include "daemon/scene/records/schedule.h"

void world_cues_init(struct world_cues *cues)
{
    *cues = (struct world_cues){.next_due = INT64_MAX};
    list_init(&cues->visited);
    list_init(&cues->unvisited);
    list_init(&cues->due);
    list_init(&cues->released);
}

void schedule_init(struct schedule *schedule, struct voice *voice)
{
    *schedule = (struct schedule){.voice = voice, .cut.start_frame = INFINITY, .cursor_s = NAN};
    list_init(&schedule->link);
    for (int quantize = 0; quantize < QUANTIZE_COUNT; quantize++)
        list_init(&schedule->waiting[quantize]);
    for (int slot = 0; slot < CUE_SLOTS; slot++) {
        schedule->cues[slot].voice = voice;
        list_init(&schedule->cues[slot].link);
    }
}

void schedule_drop_cues(struct schedule *schedule, uint64_t slots)
{
    for (uint64_t dropped = schedule->pending & slots; dropped;)
        list_remove(&schedule->cues[mask_take(&dropped)].link);
    schedule->pending &= ~slots;
}

void schedule_release_waiting(struct schedule *schedule, struct world_cues *cues)
{
    for (int quantize = 0; quantize < QUANTIZE_COUNT; quantize++)
        list_splice(&cues->released, &schedule->waiting[quantize]);
}

void schedule_end(struct schedule *schedule, struct world_cues *cues)
{
    schedule_drop_cues(schedule, UINT64_MAX);
    schedule_release_waiting(schedule, cues);
    list_remove(&schedule->link);
    if (cues->conductor == schedule)
        cues->conductor = NULL;
}

void schedule_take_report(struct schedule *schedule, struct cue_report *report)
{
    /* Fades of one property must be told in the order in which they began. The beat comes last. */
    int first = REPORTED_BEAT;
    for (uint64_t slots = schedule->unreported & ~BIT(REPORTED_BEAT); slots;) {
        int slot = mask_take(&slots);
        if (first == REPORTED_BEAT ||
            cue_precedes(schedule->cues[slot].plan.at_s, schedule->cues[slot].plan.serial,
                         schedule->cues[first].plan.at_s, schedule->cues[first].plan.serial))
            first = slot;
    }
    schedule->unreported &= ~BIT(first);
    *report = first == REPORTED_BEAT ? schedule->beat
                                     : (struct cue_report){.slot = first, .plan = schedule->cues[first].plan};
}
