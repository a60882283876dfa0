/* The fields of messages, as a client in another language sends them, and the trace that prints them. */
#include "protocol/wire/pack.h"
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <unistd.h>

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

RUN_TESTS(RIGGED(errors_name_the_field_and_change_nothing), RIGGED(debug_variable_traces_both_sides),
          RIGGED(names_keys_and_words_may_be_bin))
