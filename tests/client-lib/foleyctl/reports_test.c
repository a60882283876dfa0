/* The commands of foleyctl that show the daemon's state, such as voices and monitor. */
#include "tests/support/tone_file.h"

#include <signal.h>

TEST(voices_says_why_each_is_not_heard)
{
    foley *game = rig_start("--voices 1");
    foley_clip clip = steady(game, 0.1, 1);
    foley_set_channel_gain(game, 1, 0, 0);
    foley_loop(game, WITH(sound_at(clip, 0, 0, -8), s.gain = 0.5f, s.priority = 1));
    foley_loop(game, PLAIN(clip));
    foley_loop(game, WITH(sound_of(clip), s.channel = 1));
    foley_loop(game, WITH(sound_of(clip), s.paused = true));
    foley_loop(game, WITH(sound_at(clip, 0, 0, -80), s.cull = 50));
    rig_render(0.1);
    const char *text = process_run(FOLEYCTL " voices game").text;
    const char *parts[] = {"gain 0.125 (-18.1 dB) = voice 0.5 x distance 0.25", "other voices matter more",
                           "its channel or the mix state", "the voice is paused", "beyond its cull distance"};
    for (int i = 0; i < 5; i++)
        assert_contains(text, parts[i]);
    const char *lists[] = {"status", "clients", "voices", "devices", "volume"};
    for (int i = 0; i < 5; i++) {
        json_t *parsed = json_loads(process_run(FOLEYCTL " %s --json", lists[i]).text, 0, NULL);
        assert_non_null(parsed);
        json_decref(parsed);
    }
}

TEST(voices_names_the_channel_and_does_not_call_a_voice_on_an_insert_silent)
{
    foley *game = rig_start("");
    foley_effect effect = FOLEY_EFFECT_INIT;
    effect.type = FOLEY_EFFECT_DISTORTION;
    foley_set_effect(game, 1, &effect, 0);
    foley_set_channel_name(game, 2, "radio");
    foley_set_channel_effect(game, 2, 1, 1, 0, 0);
    foley_voice voice = foley_loop(game, WITH(sound_of(tone(game, 500, 0.1, 0.5)), s.channel = 2));
    foley_schedule_stop(game, voice, 0, foley_at_time(5));
    assert_between(samples_peak(rig_render(1)), 0.001, 1);
    const char *text = process_run(FOLEYCTL " voices").text;
    assert_contains(text, formatted("(loop, voice %llu, channel 2 radio)", (unsigned long long)voice.id));
    assert_contains(text, "gain 0 (heard only through effects)");
    assert_contains(text, "stop at 5.000 (in 4.0 s)");
    process_run(FOLEYCTL " mute game radio");
    assert_between(samples_peak(samples_part(rig_render(0.3), 0.2, 0.3)), 0, 1e-5);
    assert_contains(process_run(FOLEYCTL " voices").text, "gain 0 (silent)");
}

TEST(monitor_prints_starts_refusals_and_ends_with_their_reasons)
{
    foley *game = rig_start("");
    const char *path = sandbox_path("monitor");
    pid_t monitor = process_start(FOLEYCTL " monitor >%s", path);
    foley_clip clip = foley_load_file(game, save_tone("shot.ogg", 300, 0.05));
    foley_limit_clip(game, clip, 1, FOLEY_STEAL_NONE, 0);
    AWAIT((foley_play(game, PLAIN(clip)), foley_play(game, PLAIN(clip)), rig_render(0.1),
           strstr(file_text(path), "started   game: shot.ogg") && strstr(file_text(path), "finished") &&
               strstr(file_text(path), "the clip is at its limit")));
    assert_int_equal(process_end(monitor, SIGINT), 0);
}

RUN_TESTS(RIGGED(voices_names_the_channel_and_does_not_call_a_voice_on_an_insert_silent),
          RIGGED(voices_says_why_each_is_not_heard),
          RIGGED(monitor_prints_starts_refusals_and_ends_with_their_reasons))
