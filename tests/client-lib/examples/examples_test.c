/* Each example program runs and is heard. */
#include "tests/support/tone_file.h"

#include <signal.h>

TEST(examples_make_their_sounds)
{
    rig_start_daemon("");
    assert_int_equal(process_run(BUILD_DIR "/examples/audio_check %s", sandbox_path("mix.wav")).status, 0);
    const char *file = save_tone("a.ogg", 300, 0.1);
    const char *programs[] = {BUILD_DIR "/examples/smallest", "/usr/bin/python3 client-lib/examples/play.py",
                              BUILD_DIR "/examples/generator"};
    for (int i = 0; i < 3; i++) {
        rig_kill(SIGTERM);
        rig_start_daemon("--clock real");
        assert_string_equal(process_run("%s %s || echo failed", programs[i], file).text, "");
        AWAIT(samples_peak(rig_output(0)) > 0.1);
    }
}

RUN_TESTS(RIGGED(examples_make_their_sounds))
