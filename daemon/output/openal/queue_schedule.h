/* Decides when the next block joins the queue of an OpenAL that has no callback. It only does arithmetic, on
 * any one thread.
 *
 * OpenAL takes blocks unevenly: often none for a while, and then two at once. A queue that is refilled after
 * each take must therefore hold a spare block. But OpenAL never takes a block before the device's clock
 * allows it, and that clock is steady. So the schedule finds that clock from the earliest takes, and supplies
 * blocks by it, whether or not OpenAL has taken the last one. */
#pragma once

#include <stdint.h>

struct queue_schedule {
    double block_s;
    int64_t queued, finished; /* This many blocks have been given to OpenAL, and finished by it. */
    /* Block n is finished no earlier than n blocks after an origin. These are the earliest origins that the
     * last window of time and the present one have shown. Old windows are forgotten, since clocks drift. */
    double last_origin_s, origin_s;
    double window_ends_s;
};

/* Starts afresh, with nothing queued. */
void queue_schedule_init(struct queue_schedule *schedule, double block_s);
/* Says that OpenAL has finished `count` more blocks by now. A count of 0 says that the first may finish now.
 */
void queue_schedule_note_finished(struct queue_schedule *schedule, int count, double now_s);
/* OpenAL needs a block when it finishes the one before. This returns the time to get the next block, which is
 * `length` - 1 blocks before that. It is infinite until something has been noted. */
double queue_schedule_next_s(const struct queue_schedule *schedule, int length);
