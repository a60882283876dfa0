#include "daemon/output/openal/queue_schedule.h"

#include <math.h>
#include <sys/param.h>

/* PulseAudio's pattern of early and late takes repeats within this time. */
#define WINDOW_S 0.5

void queue_schedule_init(struct queue_schedule *schedule, double block_s)
{
    *schedule = (struct queue_schedule){.block_s = block_s, .last_origin_s = HUGE_VAL, .origin_s = HUGE_VAL};
}

void queue_schedule_note_finished(struct queue_schedule *schedule, int count, double now_s)
{
    schedule->finished += count;
    if (now_s >= schedule->window_ends_s) {
        schedule->last_origin_s = schedule->origin_s;
        schedule->origin_s = HUGE_VAL;
        schedule->window_ends_s = now_s + WINDOW_S;
    }
    double origin_s = now_s - (double)MAX(schedule->finished - 1, 0) * schedule->block_s;
    schedule->origin_s = MIN(schedule->origin_s, origin_s);
}

double queue_schedule_next_s(const struct queue_schedule *schedule, int length)
{
    return MIN(schedule->last_origin_s, schedule->origin_s) +
           (double)(schedule->queued - length) * schedule->block_s;
}
