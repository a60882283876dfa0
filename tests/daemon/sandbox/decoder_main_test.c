/* A decoder process as the system sees it: when there is one, what it holds, and when it ends. */
#include "protocol/base/clock.h"
#include "tests/support/decoders.h"
#include "tests/support/tone_file.h"

#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static pid_t start_stream(foley *game)
{
    foley_stream_file(game, NULL, save_tone("a.ogg", 500, 10));
    assert_near(settled_level(500), 0.5, 0.02);
    return await_decoder("a.ogg");
}

TEST(decoder_is_confined_and_has_no_environment_and_only_its_own_descriptors)
{
    rig.prefix = "exec 7</dev/zero;";
    pid_t decoder = start_stream(rig_start(""));
    assert_int_equal(process_figure(decoder, "NoNewPrivs"), 1);
    assert_int_equal(process_figure(decoder, "Seccomp_filters"),
                     process_figure(rig.pid, "Seccomp_filters") + 1);
    assert_string_equal(file_text(formatted("/proc/%d/environ", (int)decoder)), "");
    assert_string_equal(process_run("echo $(ls /proc/%d/fd)", (int)decoder).text, "0 1 2 3\n");
    struct rlimit limit;
    assert_int_equal(prlimit(decoder, RLIMIT_AS, NULL, &limit), 0);
    if (!SANITIZED)
        assert_int_equal(limit.rlim_max, 512 << 20);
    assert_contains(process_run(FOLEYCTL " status").text, "sandbox  on, 1 decoder process\n");
}

TEST(each_client_with_an_encoded_file_has_one_decoder_until_that_is_idle)
{
    foley *game = rig_start(""), *other = rig_game("other"), *raw = rig_game("raw");
    const char *path = save_tone("a.ogg", 500, 10);
    foley_loop(raw, PLAIN(tone(raw, 1000, 2, 0.1)));
    assert_near(settled_level(1000), 0.1, 0.001);
    assert_int_equal(rig_status("sandbox.processes"), 0);
    assert_int_equal(decoder_holding(NULL), 0);

    foley_voice streams[] = {foley_stream_file(game, NULL, path), foley_stream_file(game, NULL, path)};
    foley_stream_file(other, NULL, path);
    foley_clip clip = foley_load_file(game, path);
    rig_render(0.1);
    assert_int_equal(rig_status("sandbox.processes"), 2);
    rig_close_game(other);
    foley_stop(game, streams[0], 0);
    foley_stop(game, streams[1], 0);
    rig_render(0.1);
    AWAIT(rig_status("sandbox.processes") == 0 && !decoder_holding(NULL));
    foley_play(game, PLAIN(clip));
    assert_near(settled_level(500), 0.5, 0.02);
}

/* The sandbox makes OpenAL's null device the sound card. */
#define ON_A_DEVICE "--clock real --output device --backend openal"

TEST(decoder_that_starts_with_the_daemon_goes_to_the_first_client_only)
{
    const char *path = save_tone("a.ogg", 500, 10), *other_path = save_tone("b.ogg", 500, 10);
    double start_s = monotonic_s();
    foley *game = rig_start(ON_A_DEVICE), *other = rig_game("other");
    pid_t spare = 0;
    AWAIT((spare = decoder_holding(NULL)) || monotonic_s() > start_s + 2);
    foley_stream_file(game, NULL, path);
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    if (monotonic_s() > start_s + 2)
        skip(); /* The machine is so slow that the spare may have ended. */
    assert_int_equal(await_decoder("a.ogg"), spare);
    foley_stream_file(other, NULL, other_path);
    assert_int_equal(foley_wait_loaded(other, TIMEOUT_S), FOLEY_OK);
    assert_int_not_equal(await_decoder("b.ogg"), spare);
}

TEST(decoder_that_starts_with_the_daemon_ends_if_no_client_needs_it)
{
    foley *game = rig_start(ON_A_DEVICE);
    AWAIT(rig_status("sandbox.processes") == 0 && !decoder_holding(NULL));
    foley_load_file(game, save_tone("a.ogg", 500, 1));
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    assert_int_equal(next_event(game, FOLEY_EVENT_LOADED).rate, RATE);
}

TEST(decoder_does_not_outlive_a_killed_daemon_even_if_it_is_stopped)
{
    pid_t decoder = start_stream(rig_start(""));
    kill(decoder, SIGSTOP);
    rig_kill(SIGKILL);
    AWAIT(!process_is_alive(decoder));
}

TEST(sigterm_ends_the_daemon_while_the_clock_waits_for_a_seek_of_many_minutes)
{
    rig_start_daemon("");
    send_file(&rig.wire, "stream", save_slow_file("slow.wav", 600), "{'voice': 1, 'offset': 2000000}");
    rig_event("loaded");
    pid_t decoder = await_decoder("slow.wav");
    session_send(&rig.wire, true, "advance", rig_args("{'frames': 256}"), -1);
    AWAIT(strtol(file_text(formatted("/proc/%d/io", (int)decoder)) + strlen("rchar:"), NULL, 10) > 1 << 20);
    assert_int_equal(rig_kill(SIGTERM), 0);
    assert_false(process_is_alive(decoder));
}

TEST(decoders_still_start_after_an_upgrade_has_replaced_the_executable)
{
    const char *installed = sandbox_path("foleyd");
    assert_int_equal(process_run("cp " FOLEYD " %s", installed).status, 0);
    rig.prefix = formatted("sh -c 'exec %s \"$@\"'", installed);
    foley *game = rig_start("");
    assert_int_equal(process_run("rm %s && cp /bin/false %s", installed, installed).status, 0);
    start_stream(game);
}

/* The filter that this installs cannot be removed, so this test comes last. */
TEST(status_says_so_where_the_system_refuses_the_filter_and_files_still_play)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), SCMP_SYS(seccomp), 0);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), SCMP_SYS(prctl), 1,
                     SCMP_A0(SCMP_CMP_EQ, PR_SET_SECCOMP));
    assert_int_equal(seccomp_load(filter), 0);
    seccomp_release(filter);
    foley *game = rig_start("");
    for (int has_decoder = 0; has_decoder < 2; has_decoder++) {
        if (has_decoder)
            start_stream(game);
        assert_true(json_is_false(json_at(rig_call("status", "{}"), "sandbox.active")));
        assert_contains(process_run(FOLEYCTL " status").text,
                        "sandbox  off: the system refuses a seccomp filter");
    }
    assert_contains(rig_log(), "sandbox: the system refuses");
}

RUN_TESTS(RIGGED(decoder_is_confined_and_has_no_environment_and_only_its_own_descriptors),
          RIGGED(each_client_with_an_encoded_file_has_one_decoder_until_that_is_idle),
          RIGGED(decoder_that_starts_with_the_daemon_goes_to_the_first_client_only),
          RIGGED(decoder_that_starts_with_the_daemon_ends_if_no_client_needs_it),
          RIGGED(decoder_does_not_outlive_a_killed_daemon_even_if_it_is_stopped),
          RIGGED(sigterm_ends_the_daemon_while_the_clock_waits_for_a_seek_of_many_minutes),
          RIGGED(decoders_still_start_after_an_upgrade_has_replaced_the_executable),
          RIGGED(status_says_so_where_the_system_refuses_the_filter_and_files_still_play))
