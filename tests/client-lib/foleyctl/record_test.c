/* foleyctl record, which writes the mix to a file. */
#include "tests/support/rig.h"

#include <signal.h>
#include <unistd.h>

TEST(recording_is_the_mix_and_is_whole_after_an_interrupt)
{
    foley *game = rig_start("--clock real");
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    AWAIT((foley_update(game), rig_status("voices.real") == 1));
    assert_int_equal(process_run(FOLEYCTL " record --seconds 0.25 %s", sandbox_path("a.wav")).status, 0);
    struct samples output = samples_read(sandbox_path("a.wav"), 0);
    assert_int_equal(output.frames, RATE / 4);
    assert_near(samples_peak(output), 0.5 * CENTRED, 1e-6);
    pid_t recorder = process_start(FOLEYCTL " record %s >/dev/null", sandbox_path("a.flac"));
    AWAIT(process_run("test $(wc -c <%s) -gt 120", sandbox_path("a.flac")).status == 0);
    assert_int_equal(process_end(recorder, SIGINT), 0);
    assert_near(samples_peak(samples_read(sandbox_path("a.flac"), 0)), 0.5 * CENTRED, 1e-6);
}

TEST(recording_that_cannot_be_written_names_the_systems_cause)
{
    foley *game = rig_start("--clock real");
    foley_loop(game, PLAIN(tone(game, 441.7, 1, 0.5)));
    AWAIT((foley_update(game), rig_status("voices.real") == 1));
    for (int i = 0; i < 2; i++) {
        const char *path = sandbox_path(i ? "a.flac" : "a.wav");
        assert_int_equal(symlink("/dev/full", path), 0);
        struct outcome outcome = process_run(FOLEYCTL " record %s", path);
        assert_string_equal(outcome.text,
                            formatted("foleyctl: %s: No space left on device; the disk is full\n", path));
        assert_int_equal(outcome.status, 1);
        unlink(path);
        /* A FLAC file this short is written only when it is closed, so this checks the error from closing. */
        outcome = process_run(LIMIT_FILES(1) FOLEYCTL " record --seconds 0.05 %s", path);
        assert_contains(outcome.text, "File too large");
        assert_int_equal(outcome.status, 1);
    }
}

TEST(recording_of_one_client_leaves_out_the_others)
{
    foley *game = rig_start("--clock real"), *other = rig_game("other");
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    foley_loop(other, PLAIN(steady(other, 0.25, 1)));
    AWAIT((foley_update(game), foley_update(other), rig_status("voices.real") == 2));
    assert_int_equal(process_run(FOLEYCTL " record --seconds 0.25 other %s", sandbox_path("a.wav")).status,
                     0);
    struct samples output = samples_read(sandbox_path("a.wav"), 0);
    assert_int_equal(output.frames, RATE / 4);
    assert_near(samples_peak(output), 0.25 * CENTRED, 1e-6);
}

RUN_TESTS(RIGGED(recording_of_one_client_leaves_out_the_others),
          RIGGED(recording_is_the_mix_and_is_whole_after_an_interrupt),
          RIGGED(recording_that_cannot_be_written_names_the_systems_cause))
