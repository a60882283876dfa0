/* How the device's queue grows and shrinks, given made-up underruns. */
#include "daemon/output/backend/queue_depth.h"
#include "tests/support/process.h"

/* Plays on a machine that has an underrun within a second whenever the queue is shorter than `needed`.
 * Returns the number of underruns. */
static int play(struct queue_depth *depth, int seconds, int needed)
{
    int underruns = 0;
    for (int i = 0; i < seconds; i++) {
        queue_depth_played(depth, 1);
        if (depth->blocks < needed && depth->calm_s > 0) {
            queue_depth_underrun(depth);
            underruns++;
        }
    }
    return underruns;
}

TEST(queue_that_an_overload_deepened_shrinks_while_playing)
{
    struct queue_depth depth;
    queue_depth_init(&depth, 3);
    play(&depth, 5, 20);
    assert_int_equal(depth.blocks, 8);
    play(&depth, 10, 0);
    assert_int_equal(depth.blocks, 3);
    play(&depth, 1000, 0);
    assert_int_equal(depth.blocks, 3);
}

TEST(machine_that_needs_a_longer_queue_has_few_underruns_and_recovers_later)
{
    struct queue_depth depth;
    queue_depth_init(&depth, 3);
    assert_between(play(&depth, 3600, 5), 2, 13);
    play(&depth, 2000, 0);
    play(&depth, 2, 20);
    play(&depth, 4, 0);
    assert_int_equal(depth.blocks, 3);
}

RUN_TESTS(SANDBOXED(queue_that_an_overload_deepened_shrinks_while_playing),
          SANDBOXED(machine_that_needs_a_longer_queue_has_few_underruns_and_recovers_later))
