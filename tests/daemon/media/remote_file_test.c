/* Decoder processes that are slow, killed or stopped. A fatal file is played by killing every decoder that
 * opens it, and a hanging one by stopping them. */
#include "tests/support/decoders.h"
#include "tests/support/tone_file.h"

#include <signal.h>

static void check_ruler(struct samples output, double from_s)
{
    for (int64_t frame = 0; frame < output.frames; frame += 97)
        assert_near(heard_position(output, frame), from_s + (double)frame / RATE, 1e-5);
}

/* Streams a ruler on the raw connection, and plays its first second. */
static void start_ruler(void)
{
    rig_start_daemon("");
    send_file(&rig.wire, "stream", save_long_file("ruler.wav", 10, 0, 10), "{'voice': 1}");
    rig_event("loaded");
    check_ruler(rig_render(1), 0);
}

/* Signals each decoder that opens the file, until the file's load has failed. Returns the error's args. */
static json_t *harm_until_error(const char *name, int signal)
{
    for (double until_s = timeout_ends_s(); await_in_time(until_s); await_pause()) {
        pid_t decoder = decoder_holding(name);
        if (decoder)
            kill(decoder, signal);
        if (rig_status("clients.0.loading") == 0)
            return rig_event("error");
    }
    fail_msg("the load has not failed");
    return NULL;
}

TEST(stream_misses_no_sample_when_its_decoder_is_killed)
{
    start_ruler();
    for (int round = 0; round < 3; round++) {
        pid_t decoder = await_decoder("ruler.wav");
        kill(decoder, SIGKILL);
        AWAIT(rig_status("sandbox.processes") == 0);
        check_ruler(rig_render(2), 1 + 2 * round);
    }
}

TEST(stopped_decoder_delays_only_its_own_client_and_is_replaced)
{
    start_ruler();
    pid_t decoder = await_decoder("ruler.wav");
    kill(decoder, SIGSTOP);
    const char *path = save_tone("a.ogg", 500, 1);
    send_file(&rig.wire, "clip", path, "{'clip': 1}");
    foley *other = rig_game("other");
    foley_load_file(other, path);
    assert_int_equal(foley_wait_loaded(other, TIMEOUT_S), FOLEY_OK);
    assert_int_equal(next_event(other, FOLEY_EVENT_LOADED).rate, RATE);
    assert_int_equal(rig_status("clients.0.loading"), 1);
    rig_close_game(other);

    assert_int_equal(number_at(rig_event("loaded"), "clip"), 1);
    AWAIT(!process_is_alive(decoder));
    check_ruler(rig_render(3), 1);
}

static void check_that_only_the_bad_file_fails(int signal, const char *code, const char *message)
{
    start_ruler();
    send_file(&rig.wire, "clip", save_slow_file("bad.wav", 10), "{'clip': 1}");
    rig_call("play", "{'voice': 2, 'clip': 1}");
    pid_t decoder = await_decoder("bad.wav");
    kill(decoder, SIGSTOP);
    send_file(&rig.wire, "clip", save_tone("a.ogg", 500, 3), "{'clip': 2}");
    rig_call("status", "{}");
    kill(decoder, signal);
    assert_int_equal(number_at(rig_event("loaded"), "frames"), 3 * RATE);

    json_t *error = harm_until_error("bad.wav", signal);
    assert_int_equal(number_at(error, "clip"), 1);
    assert_string_equal(text_at(error, "code"), code);
    assert_contains(text_at(error, "message"), message);
    check_ruler(rig_render(3), 1);
    assert_contains(text_at(rig_event("ended"), "message"), message);
    assert_between(rig_status("memory_bytes"), 1, 2 << 20);
}

TEST(fatal_file_fails_with_its_name_and_the_clients_other_sounds_carry_on)
{
    check_that_only_the_bad_file_fails(SIGKILL, "bad_file", "bad.wav: the decoder crashed");
}

TEST(hanging_file_fails_with_its_name_and_the_clients_other_sounds_carry_on)
{
    check_that_only_the_bad_file_fails(SIGSTOP, "timeout", "bad.wav: reading it has made no progress");
}

TEST(decoder_that_does_not_give_up_a_cancelled_load_is_killed)
{
    start_ruler();
    send_file(&rig.wire, "clip", save_slow_file("slow.wav", 10), "{'clip': 1}");
    pid_t decoder = await_decoder("slow.wav");
    kill(decoder, SIGSTOP);
    rig_call("unload", "{'clip': 1}");
    AWAIT(!process_is_alive(decoder));
    check_ruler(rig_render(3), 1);
}

TEST(slow_seek_delays_no_other_stream_and_is_neither_a_hang_nor_hard_to_cancel)
{
    rig_start_daemon("--clock real");
    send_file(&rig.wire, "stream", save_slow_file("slow.wav", 600), "{'voice': 1, 'offset': 2000000}");
    pid_t decoder = await_decoder("slow.wav");
    /* This lasts longer than a decoder may stay silent. */
    send_file(&rig.wire, "stream", save_long_file("ruler.wav", 5, 0, 5), "{'voice': 2}");
    json_t *ended = rig_event("ended");
    assert_int_equal(number_at(ended, "voice"), 2);
    assert_string_equal(text_at(ended, "reason"), "finished");
    assert_int_equal(decoder_holding("slow.wav"), decoder);

    send_file(&rig.wire, "stream", sandbox_path("ruler.wav"), "{'voice': 3, 'paused': true}");
    rig_call("stop", "{'voice': 1}");
    AWAIT(!decoder_holding("slow.wav"));
    assert_int_equal(await_decoder("ruler.wav"), decoder);
    assert_int_equal(rig_kill(SIGTERM), 0);
    struct samples output = rig_output(0);
    output = samples_part(output, (double)samples_onset(output, 0) / RATE, (double)output.frames / RATE);
    assert_int_equal(samples_longest_gap(samples_part(output, 0, 4.9), 0), 0);
}

RUN_TESTS(RIGGED(stream_misses_no_sample_when_its_decoder_is_killed),
          RIGGED(stopped_decoder_delays_only_its_own_client_and_is_replaced),
          RIGGED(fatal_file_fails_with_its_name_and_the_clients_other_sounds_carry_on),
          RIGGED(hanging_file_fails_with_its_name_and_the_clients_other_sounds_carry_on),
          RIGGED(decoder_that_does_not_give_up_a_cancelled_load_is_killed),
          RIGGED(slow_seek_delays_no_other_stream_and_is_neither_a_hang_nor_hard_to_cancel))
