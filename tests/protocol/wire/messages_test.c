/* The protocol, as a client in another language sees it. */
#include "protocol/wire/pack.h"
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <unistd.h>

TEST(hello_comes_first_and_reports_the_limits)
{
    rig_start_daemon("");
    assert_int_equal(number_at(rig.wire.welcome, "level"), 1);
    assert_int_equal(number_at(rig.wire.welcome, "rate"), RATE);
    assert_int_equal(number_at(rig.wire.welcome, "limits.message_bytes"), 1 << 20);
    assert_int_equal(number_at(rig.wire.welcome, "limits.voices"), 16384);
    assert_contains(rig_refusal("hello", "{}"), "state: ");
    session_close(&rig.wire);
    session_connect(&rig.wire, NULL);
    assert_contains(rig_refusal("status", "{}"), "hello must come first");
}

TEST(errors_name_the_field_and_change_nothing)
{
    rig_start_daemon("");
    rig_wire_tone(1, 500, 0.1, 0.5);
    rig_call("loop", "{'voice': 1, 'clip': 1, 'gain': 1, 'later_key': [1, 2]}");
    const char *cases[][3] = {
        {"play", "{'voice': 1, 'clip': 1}", "exists: voice"},
        {"play", "{'voice': 2, 'clip': 9}", "not_found: clip"},
        {"play", "{'voice': 0, 'clip': 1}", "invalid: voice"},
        {"play", "{'clip': 1}", "invalid: voice"},
        {"play", "{'voice': 2, 'clip': 1, 'position': [1, 2]}", "invalid: position"},
        {"play", "{'voice': 2, 'clip': 1, 'curve': 4}", "not_found: curve"},
        {"set", "{'voice': 1, 'gain': 0, 'pitch': 0}", "invalid: pitch"},
        {"set", "{'voice': 1, 'gain': 1e300}", "invalid: gain"},
        {"set", "{'voice': 1, 'gain': 0, 'channel': 2}", "invalid: channel"},
        {"listener", "{'forward': [0, 0, 0]}", "invalid: forward"},
        {"listener", "{'forward': [0, 1, 0]}", "invalid: up"},
        {"channel", "{'channel': 0, 'gain': 0, 'parent': 0}", "invalid: parent"},
        {"state", "{'paused': true, 'gains': [[64, 1]]}", "invalid: gains"},
        {"reverb", "{'preset': 'moon'}", "invalid: preset"},
        {"curve", "{'curve': 1, 'points': [[5, 1], [2, 0]]}", "invalid: points"},
        {"clip", "{'clip': 2, 'fd': true}", "invalid: fd"},
        {"clip", "{'clip': 2, 'data': 'abcd', 'format': 's16'}", "invalid: rate"},
        {"clip", "{'clip': 3, 'data': 'this is no sound at all'}", "bad_file: clip 3"},
        {"feed", "{'voice': 1, 'data': 'abcd'}", "invalid: voice"},
        {"stop", "{}", "invalid: voice"},
        {"sing", "{}", "unknown_method: "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(rig_refusal(cases[i][0], "%s", cases[i][1]), cases[i][2]);
    assert_near(samples_level(rig_render(0.1), LEFT, 500), 0.5 * CENTRED, 1e-4);
    rig_call("set", "{'voice': 77, 'gain': 0}");
}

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
    assert_int_equal(process_descriptors(rig.pid), descriptors);
    close(wrong);
    close(right);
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

TEST(stop_by_channel_and_paused_world_work_without_the_library)
{
    rig_start_daemon("");
    rig_wire_tone(1, 500, 1, 0.2);
    rig_wire_tone(2, 900, 1, 0.2);
    rig_call("variations", "{'clip': 3, 'clips': [2]}");
    rig_call("play", "{'voice': 1, 'clip': 1, 'channel': 5}");
    rig_call("loop", "{'voice': 2, 'clip': 3, 'channel': 5}");
    rig_call("stop", "{'channel': 5}");
    struct samples output = rig_render(0.1);
    assert_near(samples_level(output, LEFT, 500), 0, 1e-4);
    assert_near(samples_level(output, LEFT, 900), 0.2 * CENTRED, 1e-4);
    assert_string_equal(text_at(rig_event("ended"), "reason"), "stopped");
    rig_call("state", "{'paused': true}");
    rig_call("play", "{'voice': 3, 'clip': 1}");
    assert_string_equal(text_at(rig_event("ended"), "reason"), "refused");
    rig_call("stop", "{'all': true}");
    assert_int_equal(number_at(rig_event("ended"), "voice"), 2);
}

TEST(same_messages_give_the_same_samples_however_time_is_cut_up)
{
    struct samples outputs[2];
    for (int run = 0; run < 2; run++) {
        rig_start_daemon("--voices 8");
        rig_wire_tone(1, 500, 0.3, 0.1);
        rig_call("reverb", "{'preset': 'forest'}");
        for (int i = 1; i <= 20; i++)
            rig_call("play", "{'voice': %d, 'clip': 1, 'position': [%d, 0, 3], 'pitch': 1.%d, 'at': 0.0%d}",
                     i, i - 10, i, i);
        for (int step = 0; step < (run ? 240 : 1); step++)
            rig_call("advance", "{'frames': %d}", run ? 100 : 24000);
        outputs[run] = rig_output(0);
        rig_kill(15);
    }
    assert_true(samples_peak(outputs[0]) > 0.05);
    assert_near(samples_difference(outputs[0], outputs[1]), 0, 0);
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

TEST(debug_variable_traces_both_sides)
{
    rig.prefix = "env FOLEY_DEBUG=1";
    rig_start_daemon("--clock real");
    soundfile_save(&(struct soundfile){.frames = 480}, sandbox_path("a.wav"));
    struct outcome played =
        process_run("FOLEY_DEBUG=1 " FOLEYCTL " play --gain 0.25 %s", sandbox_path("a.wav"));
    assert_int_equal(played.status, 0);
    assert_contains(played.text, "0.25");
    assert_contains(played.text, "finished");
    assert_contains(rig_log(), "0.25");
}

static void pack_bin(struct buffer *out, const char *text)
{
    pack_bytes_header(out, strlen(text));
    buffer_append(out, text, strlen(text));
}

/* Several stock MessagePack-RPC clients send all text as bin. */
TEST(names_keys_and_words_may_be_bin)
{
    rig_start_daemon("");
    rig_wire_tone(1, 500, 0.1, 0.5);
    struct buffer out = {0};
    pack_array(&out, 3);
    pack_int(&out, RPC_NOTIFICATION);
    pack_bin(&out, "batch");
    pack_array(&out, 1);
    pack_map(&out, 1);
    pack_bin(&out, "messages");
    pack_array(&out, 2);

    pack_array(&out, 2);
    pack_bin(&out, "loop");
    pack_map(&out, 3);
    pack_bin(&out, "voice");
    pack_int(&out, 1);
    pack_bin(&out, "clip");
    pack_int(&out, 1);
    pack_bin(&out, "when_virtual");
    pack_bin(&out, "wait");

    pack_array(&out, 2);
    pack_bin(&out, "move");
    pack_map(&out, 2);
    pack_bin(&out, "fields");
    pack_array(&out, 1);
    pack_bin(&out, "gain");
    pack_bin(&out, "data");
    pack_bytes_header(&out, sizeof(uint64_t) + sizeof(float));
    buffer_append(&out, &(uint64_t){1}, sizeof(uint64_t));
    buffer_append(&out, &(float){0.5f}, sizeof(float));

    assert_int_equal(write(rig.wire.fd, out.data, out.end), out.end);
    buffer_finish(&out);
    assert_near(samples_level(rig_render(0.1), LEFT, 500), 0.25 * CENTRED, 1e-4);
}

RUN_TESTS(RIGGED(hello_comes_first_and_reports_the_limits), RIGGED(errors_name_the_field_and_change_nothing),
          RIGGED(batch_and_move_apply_their_good_entries_and_report_each_bad_one),
          RIGGED(descriptor_is_consumed_even_when_its_message_fails),
          RIGGED(fed_stream_refuses_more_than_its_queue_and_reports_what_has_played),
          RIGGED(stop_by_channel_and_paused_world_work_without_the_library),
          RIGGED(same_messages_give_the_same_samples_however_time_is_cut_up),
          RIGGED(one_shot_that_has_expired_in_a_late_batch_is_never_heard),
          RIGGED(debug_variable_traces_both_sides), RIGGED(names_keys_and_words_may_be_bin))
