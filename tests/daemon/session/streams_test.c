/* Streams as a raw client sees them: the length of the queue, and descriptors that cannot be streamed. */
#include "tests/support/bystander.h"

#include <unistd.h>

TEST(raw_client_is_told_of_the_longer_queue)
{
    rig_start_daemon("--block 1024");
    rig_call("stream", "{'voice': 1, 'format': 'f32', 'rate': 48000, 'channels': 1, 'queue': 0.05}");
    assert_between(number_at(rig_event("played"), "queue_frames"), 4 * 1024, 6 * 1024);
}

TEST(fed_stream_refuses_more_than_its_queue_and_reports_what_has_played)
{
    rig_start_daemon("");
    rig_call("stream", "{'voice': 1, 'format': 's16', 'rate': 48000, 'channels': 1, 'queue': 0.1}");
    char *full = memset(keep(calloc(9601, 1)), '@', 9600);
    rig_call("feed", "{'voice': 1, 'data': '%s'}", full);
    assert_contains(rig_refusal("feed", "{'voice': 1, 'data': '@@'}"), "quota: data");
    assert_near(samples_at(rig_render(0.02), 0, LEFT), 0x4040 / 32768.0 * CENTRED, 1e-6);
    assert_between(number_at(rig_event("played"), "frames"), 1, 1024);
    rig_call("feed", "{'voice': 1, 'data': '@@', 'end': true}");
    rig_render(0.2);
    assert_int_equal(samples_last(rig_output(0), 0), 4800);
    assert_string_equal(text_at(rig_event("ended"), "reason"), "finished");
}

TEST(pipe_in_place_of_a_file_is_refused_unread)
{
    start_bystander("");
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    for (int i = 0; i < 2; i++) {
        session_send(&offender, true, i ? "stream" : "clip", rig_args("{'clip': 1, 'voice': 1, 'fd': true}"),
                     ends[0]);
        assert_null(session_result(&offender));
        assert_contains(offender.fault.message, "pipe");
    }
    close(ends[0]);
    close(ends[1]);
    close_offender();
}

RUN_TESTS(RIGGED(raw_client_is_told_of_the_longer_queue),
          RIGGED(fed_stream_refuses_more_than_its_queue_and_reports_what_has_played),
          RIGGED(pipe_in_place_of_a_file_is_refused_unread))
