/* The schedule, against a made-up OpenAL that takes blocks as PulseAudio makes it. */
#include "daemon/output/openal/queue_schedule.h"
#include "tests/support/process.h"

#include <math.h>

#define BLOCK_S 0.005
#define TICK_S 0.0001

enum { LENGTH = 2 };

/* The device runs at `speed`, and lets OpenAL catch up with it every `take_s`. The queue must never run dry,
 * once the schedule has settled. Returns the longest time by which a block was ahead of the device's clock.
 */
static double longest_lead_s(double take_s, double speed)
{
    struct queue_schedule schedule;
    queue_schedule_init(&schedule, BLOCK_S);
    queue_schedule_note_finished(&schedule, 0, 0);
    double longest_s = 0, next_take_s = 0;
    for (int tick = 0; tick < 200000; tick++) {
        double now_s = tick * TICK_S;
        for (; queue_schedule_next_s(&schedule, LENGTH) <= now_s; schedule.queued++)
            longest_s = fmax(longest_s, (double)(schedule.queued - 1) * BLOCK_S / speed - now_s);
        if (now_s < next_take_s)
            continue;
        next_take_s += take_s;
        int count = (int)((int64_t)(now_s * speed / BLOCK_S) + 1 - schedule.finished);
        if (count)
            queue_schedule_note_finished(&schedule, count, now_s);
        assert_true(schedule.queued > schedule.finished);
    }
    return longest_s;
}

TEST(uneven_takes_need_no_longer_queue)
{
    assert_near(longest_lead_s(1.49 * BLOCK_S, 1), BLOCK_S, 0.1 * BLOCK_S);
    assert_near(longest_lead_s(8.1 * BLOCK_S, 1), BLOCK_S, 0.1 * BLOCK_S);
}

TEST(drift_neither_empties_the_queue_nor_fills_it)
{
    assert_near(longest_lead_s(1.49 * BLOCK_S, 1.001), BLOCK_S, 0.3 * BLOCK_S);
    assert_near(longest_lead_s(1.49 * BLOCK_S, 0.999), BLOCK_S, 0.3 * BLOCK_S);
}

TEST(nothing_is_due_before_the_device_starts)
{
    struct queue_schedule schedule;
    queue_schedule_init(&schedule, BLOCK_S);
    assert_true(isinf(queue_schedule_next_s(&schedule, LENGTH)));
}

RUN_TESTS(cmocka_unit_test(uneven_takes_need_no_longer_queue),
          cmocka_unit_test(drift_neither_empties_the_queue_nor_fills_it),
          cmocka_unit_test(nothing_is_due_before_the_device_starts))
