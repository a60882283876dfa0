/* The operator's tool, as a person or a script runs it. */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <signal.h>
#include <unistd.h>

#define REAL "--clock real"

static const char *save_tone(const char *name, double hz, double seconds)
{
    soundfile_save(&(struct soundfile){SOUNDFILE_VORBIS, .frames = llround(seconds * RATE), .hz = hz},
                   sandbox_path(name));
    return sandbox_path(name);
}

TEST(play_plays_files_and_a_pipe_in_turn_and_returns_at_their_end)
{
    rig_start_daemon(REAL);
    const char *low = save_tone("low.ogg", 300, 0.2), *high = save_tone("high.ogg", 900, 0.2);
    assert_int_equal(
        process_run("cat %s | " FOLEYCTL " play %s - --gain -6.02dB --position -2,0,0", high, low).status, 0);
    assert_int_equal(rig_kill(SIGTERM), 0);
    struct samples output = rig_output(0);
    double start_s = (double)samples_onset(output, 0.01) / RATE,
           end_s = (double)samples_last(output, 0.01) / RATE;
    struct samples first = samples_part(output, start_s + 0.02, start_s + 0.08),
                   second = samples_part(output, end_s - 0.08, end_s - 0.02);
    assert_near(samples_pitch(first, LEFT), 300, 3);
    assert_near(samples_pitch(second, LEFT), 900, 3);
    assert_between(samples_level(first, LEFT, 300), 0.15, 0.27);
    assert_true(samples_rms(first, LEFT) > 5 * samples_rms(first, RIGHT));
}

TEST(looping_stream_lives_through_a_restart_until_it_is_interrupted)
{
    rig_start_daemon(REAL);
    pid_t player = process_start(FOLEYCTL " play --loop --stream %s", save_tone("a.ogg", 300, 0.05));
    for (int round = 0; round < 2; round++) {
        AWAIT(samples_last(rig_output(0), 0.2) - samples_onset(rig_output(0), 0.2) > RATE / 5);
        rig_kill(SIGKILL);
        rig_start_daemon(REAL);
    }
    AWAIT(rig_status("voices.real") == 1);
    assert_int_equal(process_end(player, SIGINT), 0);
}

TEST(failures_and_wrong_usage_have_their_own_status_and_a_cure)
{
    const struct {
        const char *line, *says;
        int status;
    } cases[] = {{"status", "systemctl --user start foley", 1},
                 {"play a.wav", sandbox_path("socket"), 1},
                 {"--version", FOLEY_RELEASE, 0},
                 {"--help", "Examples:", 0},
                 {"", "give a command", 2},
                 {"dance", "no command \"dance\"", 2},
                 {"play", "usage: foleyctl play FILE", 2},
                 {"play a.wav --gain loud", "--gain", 2},
                 {"play a.wav --position 1,2", "three numbers", 2},
                 {"status --loop", "no option --loop", 2},
                 {"play missing.wav", "missing.wav: No such file", 1},
                 {"play - </dev/null", "empty", 1},
                 {"volume 5000%", "5000%", 2},
                 {"record mix.mp3", ".wav or .flac", 2},
                 {"record /nowhere/mix.wav", "/nowhere/mix.wav", 1},
                 {"hrtf maybe", "auto, on or off", 2},
                 {"top", "needs a terminal", 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (i == 10)
            rig_start_daemon(REAL);
        struct outcome outcome = process_run(FOLEYCTL " %s", cases[i].line);
        assert_contains(outcome.text, cases[i].says);
        assert_int_equal(outcome.status, cases[i].status);
    }
}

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

TEST(recording_is_the_mix_and_is_whole_after_an_interrupt)
{
    foley *game = rig_start(REAL);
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
    foley *game = rig_start(REAL);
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
        /* So short a FLAC file gets its frames only as it is closed. */
        outcome = process_run("ulimit -f 1; " FOLEYCTL " record --seconds 0.05 %s", path);
        assert_contains(outcome.text, "File too large");
        assert_int_equal(outcome.status, 1);
    }
}

TEST(test_walks_a_tone_round_the_speakers)
{
    rig_start_daemon(REAL);
    assert_string_equal(process_run(FOLEYCTL " test").text, "front left\nfront right\n");
    struct samples output = rig_output(0);
    double start_s = (double)samples_onset(output, 0.01) / RATE,
           end_s = (double)samples_last(output, 0.01) / RATE;
    struct samples first = samples_part(output, start_s, start_s + 0.4),
                   second = samples_part(output, end_s - 0.4, end_s);
    assert_true(samples_rms(first, LEFT) > 0.05 && samples_rms(first, RIGHT) == 0);
    assert_true(samples_rms(second, RIGHT) > 0.05 && samples_rms(second, LEFT) == 0);
}

static bool screen_shows(const char *text)
{
    return strstr(process_run("tmux -S %s capture-pane -p", sandbox_path("tmux")).text, text);
}

TEST(top_shows_voices_in_a_narrow_terminal_and_lives_through_a_restart)
{
    foley *game = rig_start("");
    foley_set_channel_name(game, 0, "effects");
    foley_loop(game, AT(foley_load_file(game, save_tone("engine.ogg", 300, 1)), 0, 0, -12));
    rig_render(0.1);
    process_start("tmux -f /dev/null -S %s -D", sandbox_path("tmux"));
    AWAIT(process_run("tmux -N -S %s new-session -d -x 44 -y 20 '" FOLEYCTL " top'", sandbox_path("tmux"))
              .status == 0);
    AWAIT(screen_shows("engine.ogg") && screen_shows("0 effects") && screen_shows("12.0"));
    rig_kill(SIGKILL);
    AWAIT(screen_shows("Waiting for foleyd"));
    rig_start("");
    AWAIT(screen_shows("engine.ogg"));
    process_run("tmux -S %s send-keys q", sandbox_path("tmux"));
    AWAIT(!screen_shows("engine.ogg"));
}

TEST(completion_offers_every_command)
{
    struct outcome missing = process_run(
        "for command in $(" FOLEYCTL " --help | sed -n 's/^  \\([a-z]*\\) .*/\\1/p' | grep -v foleyctl); do"
        " for file in client-lib/foleyctl/completion.* docs/man/foleyctl.1.scd; do"
        "  grep -qw $command $file || echo $command $file; done; done;"
        " . client-lib/foleyctl/completion.bash; COMP_WORDS=(foleyctl hrtf o) COMP_CWORD=2;"
        " _foleyctl foleyctl; echo ${COMPREPLY[@]}");
    assert_string_equal(missing.text, "on off\n");
}

TEST(examples_make_their_sounds)
{
    rig_start_daemon("");
    assert_int_equal(process_run(BUILD_DIR "/examples/audio_check %s", sandbox_path("mix.wav")).status, 0);
    const char *file = save_tone("a.ogg", 300, 0.1);
    const char *programs[] = {BUILD_DIR "/examples/smallest", "/usr/bin/python3 client-lib/examples/play.py",
                              BUILD_DIR "/examples/generator"};
    for (int i = 0; i < 3; i++) {
        rig_kill(SIGTERM);
        rig_start_daemon(REAL);
        assert_string_equal(process_run("%s %s || echo failed", programs[i], file).text, "");
        AWAIT(samples_peak(rig_output(0)) > 0.1);
    }
}

TEST(both_programs_give_their_version)
{
    assert_string_equal(process_run(FOLEYCTL " --version").text, "foleyctl " FOLEY_RELEASE "\n");
    assert_string_equal(process_run(BUILD_DIR "/foleyd --version").text, "foleyd " FOLEY_RELEASE "\n");
}

RUN_TESTS(RIGGED(both_programs_give_their_version),
          RIGGED(play_plays_files_and_a_pipe_in_turn_and_returns_at_their_end),
          RIGGED(looping_stream_lives_through_a_restart_until_it_is_interrupted),
          RIGGED(failures_and_wrong_usage_have_their_own_status_and_a_cure),
          RIGGED(voices_says_why_each_is_not_heard),
          RIGGED(monitor_prints_starts_refusals_and_ends_with_their_reasons),
          RIGGED(recording_is_the_mix_and_is_whole_after_an_interrupt),
          RIGGED(recording_that_cannot_be_written_names_the_systems_cause),
          RIGGED(test_walks_a_tone_round_the_speakers),
          RIGGED(top_shows_voices_in_a_narrow_terminal_and_lives_through_a_restart),
          RIGGED(completion_offers_every_command), RIGGED(examples_make_their_sounds))
