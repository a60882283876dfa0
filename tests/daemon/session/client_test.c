/* What one client may cost the daemon, what it leaves behind, and how its name is shown. */
#include "tests/support/bystander.h"
#include "tests/support/other_process.h"
#include "tests/support/soundfile.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

TEST(client_that_goes_falls_silent_with_its_reverb_and_leaks_nothing)
{
    rig_start_daemon("");
    int descriptors = process_descriptors(rig.pid);
    foley *game = rig_game("game");
    soundfile_save(&(struct soundfile){0}, sandbox_path("a.wav"));
    foley_set_reverb_preset(game, "hangar", 0);
    foley_loop(game, AT(tone(game, 100, 1, 0.3), 1, 0, 0));
    foley_stream_file(game, WITH(sound_of((foley_clip){0}), s.repeat = 0), sandbox_path("a.wav"));
    assert_true(samples_peak(rig_render(0.5)) > 0.3);
    rig_close_game(game);
    AWAIT(json_array_size(json_at(rig_call("status", "{}"), "clients")) == 1);
    assert_near(samples_peak(samples_part(rig_render(0.2), 0.05, 0.2)), 0, 0);
    assert_int_equal(rig_status("pool.in_use") + rig_status("mixer.reverbs") + rig_status("memory_bytes"), 0);
    AWAIT(process_descriptors(rig.pid) <= descriptors);
}

static json_t *offender_call(const char *method, const char *args)
{
    json_t *result = session_call(&offender, method, rig_args(args));
    json_array_append_new(rig.results = rig.results ? rig.results : json_array(), result);
    return result;
}

TEST(thousands_of_starts_in_one_block_and_bad_samples_take_nothing_from_others)
{
    start_bystander("");
    float *bad = keep(malloc(4800 * sizeof(float)));
    for (int i = 0; i < 4800; i++)
        bad[i] = NAN;
    json_t *clip = rig_args("{'clip': 1, 'format': 'f32', 'rate': 48000, 'channels': 1}"),
           *messages = json_array();
    json_object_set_new(clip, "data", json_stringn_nocheck((const char *)bad, 4800 * sizeof(float)));
    json_decref(session_call(&offender, "clip", clip));
    offender_call("reverb", "{'preset': 'cave'}");
    for (int i = 1; i <= LIMIT_VOICES + 1; i++)
        json_array_append_new(messages, json_pack("[s {si si sf s[iii]}]", "play", "voice", i, "clip", 1,
                                                  "at", 0.05, "position", 0, 0, 1));
    json_t *reply = session_call(&offender, "batch", json_pack("{so}", "messages", messages));
    assert_int_equal(json_array_size(json_at(reply, "errors")), 1);
    assert_contains(text_at(reply, "errors.0.message"), "at most 16384 voices");
    json_decref(reply);
    for (int i = 0; i < 10; i++)
        check_bystander();
    close_offender();
}

TEST(memory_limits_refuse_clearly_under_a_memory_cap)
{
    /* A sanitizer's shadow memory would not fit under the cap. */
    if (!SANITIZED)
        rig.prefix = "ulimit -d 300000;";
    foley *game = start_bystander("--client-memory 32MiB --total-memory 48MiB");
    foley_data data = FOLEY_DATA_INIT;
    data.path = sandbox_path("huge.raw");
    data.format = FOLEY_S16;
    data.rate = RATE;
    data.channels = 2;
    file_write(data.path, "", 0);
    assert_int_equal(truncate(data.path, (off_t)100 << 30), 0);
    foley_load(game, &data);
    check_bystander();
    assert_contains(next_event(game, FOLEY_EVENT_ERROR).message, "limit of 32 MiB for one client");
    data.length = 30 << 20;
    foley_clip first = foley_load(game, &data);
    check_bystander();
    struct session second;
    assert_true(session_open_from_another_process(&second, "second"));
    int fd = open(data.path, O_RDONLY | O_CLOEXEC);
    session_send(
        &second, true, "clip",
        rig_args(
            "{'clip': 1, 'fd': true, 'format': 's16', 'rate': 48000, 'channels': 2, 'length': 31457280}"),
        fd);
    assert_null(session_result(&second));
    assert_contains(second.fault.message, "limit of 48 MiB for all clients");
    session_close(&second);
    close(fd);
    long held_kib = process_figure(rig.pid, "VmRSS");
    foley_unload(game, first);
    check_bystander();
    AWAIT(process_figure(rig.pid, "VmRSS") < held_kib - 25000);
    close_offender();
}

TEST(names_are_shown_as_text_whatever_they_contain)
{
    rig_start_daemon("");
    const char *name = "a\033[2J\n\xff\"%s\\=[x] é";
    foley *game = rig_game(name);
    soundfile_save(&(struct soundfile){0}, sandbox_path(name));
    foley_loop(game, PLAIN(foley_load_file(game, sandbox_path(name))));
    file_write(sandbox_path("\033]0;x\a"), "junk", 4);
    foley_load_file(game, sandbox_path("\033]0;x\a"));
    setenv("NAME", name, 1);
    assert_int_equal(process_run(FOLEYCTL " volume \"$NAME\" 50%%").status, 0);
    rig_kill(SIGTERM);
    rig_start("");
    assert_near(samples_peak(rig_render(0.1)), 0.25 * CENTRED, 1e-3);
    char *shown = process_run("for c in clients voices 'voices --json' 'status --json'; do " FOLEYCTL
                              " $c; done; cat %s %s",
                              sandbox_path("log"), sandbox_path("foley/state"))
                      .text;
    assert_contains(shown, "a\\x1b[2J\\x0a\\xff\"%s\\=[x] é");
    assert_null(strpbrk(shown, "\033\xff\a"));
    json_t *parsed = json_loads(process_run(FOLEYCTL " clients --json").text, 0, NULL);
    assert_contains(text_at(parsed, "1.name"), "é");
    json_decref(parsed);
}

RUN_TESTS(RIGGED(client_that_goes_falls_silent_with_its_reverb_and_leaks_nothing),
          RIGGED(thousands_of_starts_in_one_block_and_bad_samples_take_nothing_from_others),
          RIGGED(memory_limits_refuse_clearly_under_a_memory_cap),
          RIGGED(names_are_shown_as_text_whatever_they_contain))
