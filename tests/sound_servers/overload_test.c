/* OpenAL's device under more voices than the machine can mix. An overloaded daemon with real-time priority
 * takes whole cores, so this test does not run side by side with others. */
#include "daemon/output/openal/playback.h"
#include "tests/support/sound_server.h"

/* Mixing these would take several cores. Many more would only make the test wait for their memory. */
enum { HUMS = 1200 };

TEST(underrun_deepens_the_queue_and_calm_play_shrinks_it)
{
    sound_server_start(PULSEAUDIO);
    const char *recording = sound_server_record("first");
    foley *game = rig_start(ON_DEVICE " --voices 1280 --hrtf on --resampler best --tiers off");
    int shortest = playback_has_callback() ? 0 : MIN_QUEUE_BLOCKS;
    start_test_tone(game);
    AWAIT(plays_test_tone(game, recording));
    foley_clip hum = tone(game, 100, 1, 0.0001);
    for (int i = 0; i < HUMS; i++)
        foley_loop(game, WITH(sound_at(hum, 1, 0, 0), s.pitch = 1.9f, s.priority = -1));
    AWAIT((foley_update(game), rig_status("underruns") > 0 && rig_status("mixer.sheddings") > 0));
    AWAIT(rig_status("output.queue") > shortest);
    assert_true(rig_status("mixer.cap") < HUMS);
    AWAIT(plays_test_tone(game, recording));
    foley_stop_all(game, 0);
    foley_loop(game, PLAIN(tone(game, 500, 1, 0.1)));
    double deepest = 0;
    AWAIT((foley_update(game), deepest = fmax(deepest, rig_status("output.queue")),
           rig_status("output.queue") < deepest));
    assert_string_equal(text_at(rig_call("status", "{}"), "output.state"), "playing");
    AWAIT(rig_status("mixer.cap") >= HUMS);
}

RUN_TESTS(RIGGED(underrun_deepens_the_queue_and_calm_play_shrinks_it))
