/* When the audio thread asks for a look. The test plays the loop thread too, from inside `notify`. */
#include "daemon/frames/lookout.h"
#include "protocol/base/clock.h"
#include "tests/support/process.h"

#include <sys/mman.h>

static struct {
    struct gauges gauges;
    struct lookout *lookout;
    struct watch watch;
    struct shared_frames *shared;
    bool is_stuck;
    int asked, served;
} loop;

static void serve(void *unused)
{
    (void)unused;
    loop.served++;
}

static void look(void *unused)
{
    (void)unused;
    loop.asked++;
    if (loop.is_stuck)
        return;
    lookout_look(loop.lookout);
    lookout_finish_look(loop.lookout);
}

static void start_watching(double block_s)
{
    struct fault fault;
    int fd = -1;
    memset(&loop, 0, sizeof loop);
    assert_non_null(loop.shared = shared_memfd_make("test", sizeof *loop.shared, SIZE_SEALS, &fd));
    loop.watch = (struct watch){.memory = client_memory_open(fd, &fault), .request_service = serve};
    list_init(&loop.watch.link);
    loop.lookout =
        lookout_open(&(struct lookout_config){.gauges = &loop.gauges, .block_s = block_s, .notify = look});
    AWAIT((lookout_note_batch(loop.lookout, &loop.watch), loop.shared->is_watching));
    /* However slowly the test runs, the client has not gone quiet. */
    loop.watch.batch_s = INFINITY;
}

static int finish(void **state)
{
    (void)state;
    lookout_forget(loop.lookout, &loop.watch);
    lookout_close(loop.lookout);
    client_memory_close(loop.watch.memory);
    return munmap(loop.shared, sizeof *loop.shared);
}

TEST(batch_is_served_before_the_next_block_and_only_a_batch_wakes_the_loop_thread)
{
    start_watching(8 * TIMEOUT_S);
    lookout_await_batches(loop.lookout);
    assert_int_equal(loop.asked, 0);
    loop.shared->batch_bytes_written = 20;
    lookout_await_batches(loop.lookout);
    assert_int_equal(loop.served, 1);
    lookout_await_batches(loop.lookout);
    assert_int_equal(loop.asked, 1);
    assert_true(loop.shared->is_watching);
}

TEST(stuck_loop_thread_is_waited_for_once_and_the_clients_must_then_wake_it)
{
    start_watching(0.008);
    loop.is_stuck = true;
    for (int block = 0; block < 3; block++) {
        loop.shared->batch_bytes_written += 20;
        lookout_await_batches(loop.lookout);
    }
    assert_int_equal(loop.asked, 1);
    lookout_look(loop.lookout);
    lookout_finish_look(loop.lookout);
    assert_false(loop.shared->is_watching);
    assert_int_equal(loop.served, 1);
    AWAIT((lookout_note_batch(loop.lookout, &loop.watch), loop.shared->is_watching));
}

RUN_TESTS(
    cmocka_unit_test_teardown(batch_is_served_before_the_next_block_and_only_a_batch_wakes_the_loop_thread,
                              finish),
    cmocka_unit_test_teardown(stuck_loop_thread_is_waited_for_once_and_the_clients_must_then_wake_it, finish))
