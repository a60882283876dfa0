/* Batches, and what becomes of the other entries or of the descriptor when a message fails. */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <unistd.h>

TEST(batch_and_move_apply_their_good_entries_and_report_each_bad_one)
{
    rig_start_daemon("");
    rig_wire_tone(1, 500, 0.1, 0.2);
    json_t *reply =
        rig_call("batch", "{'messages': [['loop', {'voice': 1, 'clip': 1}], ['play', {'voice': 2}], 7, "
                          "['loop', {'voice': 3, 'clip': 1}], ['status', {}]]}");
    assert_int_equal(json_array_size(json_at(reply, "errors")), 3);
    assert_int_equal(number_at(reply, "errors.1.index"), 2);
    assert_int_equal(number_at(rig_event("error"), "voice"), 2);
    assert_near(samples_level(rig_render(0.1), LEFT, 500), 0.4 * CENTRED, 1e-4);

    const struct __attribute__((packed)) {
        uint64_t voice;
        float gain;
    } records[] = {{1, NAN}, {99, 1}, {3, 0.5f}};
    json_t *args = rig_args("{'fields': ['gain']}");
    json_object_set_new(args, "data", json_stringn_nocheck((const char *)records, sizeof records));
    reply = session_call(&rig.wire, "move", args);
    assert_int_equal(json_array_size(json_at(reply, "errors")), 1);
    assert_contains(text_at(reply, "errors.0.message"), "gain");
    json_decref(reply);
    assert_near(samples_level(samples_part(rig_render(0.2), 0.1, 0.2), LEFT, 500), 0.3 * CENTRED, 1e-4);
}

TEST(descriptor_is_consumed_even_when_its_message_fails)
{
    rig_start_daemon("");
    int wrong = soundfile_open(&(struct soundfile){.hz = 300}),
        right = soundfile_open(&(struct soundfile){.hz = 900});
    int descriptors = process_descriptors(rig.pid);
    session_send(&rig.wire, false, "clip", rig_args("{'clip': 0, 'fd': true}"), wrong);
    session_send(&rig.wire, false, "listener", NULL, wrong);
    session_send(&rig.wire, false, "clip", rig_args("{'clip': 1, 'fd': true}"), right);
    session_send(&rig.wire, false, "play", rig_args("{'voice': 1, 'clip': 1}"), -1);
    assert_near(samples_pitch(rig_render(0.5), LEFT), 900, 0.1);
    AWAIT(process_descriptors(rig.pid) <= descriptors);
    close(wrong);
    close(right);
}

TEST(one_shot_that_has_expired_in_a_late_batch_is_never_heard)
{
    rig_start_daemon("--clock real");
    rig_wire_tone(1, 500, 0.1, 0.5);
    double sent_s = number_at(rig_call("clock", "{}"), "clock") - 0.5;
    rig_call("batch", "{'time': %f, 'messages': [['play', {'voice': 1, 'clip': 1}]]}", sent_s);
    assert_string_equal(text_at(rig_event("ended"), "reason"), "finished");
    rig_kill(15);
    assert_near(samples_peak(rig_output(0)), 0, 0);
}

RUN_TESTS(RIGGED(batch_and_move_apply_their_good_entries_and_report_each_bad_one),
          RIGGED(descriptor_is_consumed_even_when_its_message_fails),
          RIGGED(one_shot_that_has_expired_in_a_late_batch_is_never_heard))
