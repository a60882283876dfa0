/* The daemon dies, hangs or has not started. The library must restore the sound with no help from the game.
 */
#include "tests/support/library_view.h"
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static bool is_connected(foley *game)
{
    foley_status status = FOLEY_STATUS_INIT;
    foley_update(game);
    foley_get_status(game, &status);
    return status.connected;
}

TEST(game_that_starts_before_the_daemon_says_why_and_is_heard_later)
{
    foley *game = rig_game("early");
    foley_status status = FOLEY_STATUS_INIT;
    foley_loop(game, PLAIN(steady(game, 0.5, 0.1)));
    assert_int_equal(foley_wait_connected(game, 0), FOLEY_ERROR_TIMEOUT);
    foley_get_status(game, &status);
    assert_contains(status.problem, sandbox_path("socket"));
    rig_start("");
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.5 * CENTRED, 1e-6);
    assert_int_equal(next_event(game, FOLEY_EVENT_CONNECTED).type, FOLEY_EVENT_CONNECTED);
    rig_outage(0);
    assert_contains(next_event(game, FOLEY_EVENT_DISCONNECTED).message, "gone");
}

TEST(voice_fades_in_where_it_would_be_with_pitch_doppler_and_loop_points)
{
    foley *game = rig_start("--resampler linear");
    foley_sound sound = *WITH(sound_at(ruler(game, 3), 0, 0, -2), s.pitch = 1.25f, s.velocity.z = 34.33f,
                              s.loop_start = RATE, s.loop_end = 2 * RATE);
    foley_voice voice = foley_loop(game, &sound);
    double speed = 1.25 / 0.9,
           scale = (heard_position(rig_render(96 * BLOCK_S), 12000) + 1) / (1 + 0.25 * speed);
    rig_outage(7);
    foley_voice_info info = FOLEY_VOICE_INFO_INIT;
    foley_get_voice(game, voice, &info);
    assert_near(info.offset, (96 * BLOCK_S + 7) * speed, 0.005);
    rig_start("--resampler linear");
    struct samples output = rig_render(0.2);
    assert_near((heard_position(output, 4800) + 1) / scale - 1, 1 + fmod((96 * BLOCK_S + 7.1) * speed, 1),
                0.005);
    assert_between(samples_largest_step(output), 0, 1e-4);
}

TEST(changes_made_in_the_outage_are_what_comes_back)
{
    foley *game = rig_start("--resampler linear");
    foley_voice voice = foley_play(game, PLAIN(ruler(game, 20))),
                stopped = foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    rig_render(96 * BLOCK_S);
    rig_outage(1);
    foley_stop(game, stopped, 0);
    foley_set_paused(game, voice, true);
    rig_outage(5);
    foley_set_paused(game, voice, false);
    foley_set_pitch(game, voice, 2, 0);
    rig_outage(1);
    foley_set_channel_pitch(game, 0, 0.5f, 2);
    rig_outage(1);
    rig_start("--resampler linear");
    assert_near(heard_position(rig_render(1.1), RATE), 96 * BLOCK_S + 1 + 2 + 3, 0.005);
}

TEST(fades_in_progress_go_on_from_where_they_would_be)
{
    foley *game = rig_start("");
    foley_voice voice = foley_loop(game, WITH(sound_of(steady(game, 0.8, 1)), s.fade = 4));
    foley_set_gain(game, voice, 0.5f, 4);
    foley_set_channel_gain(game, 0, 3, 4);
    foley_set_state(game, false, &(foley_channel_gain){0, 0}, 1, 4);
    rig_render(0.96);
    foley_stop(game, voice, 4);
    rig_outage(0.94);
    rig_start("");
    assert_near(samples_at(rig_render(0.2), 4800, LEFT) / CENTRED, 0.8 * 0.5 * 0.75 * 2 * 0.5 * 0.74, 0.003);
    rig_render(3);
    assert_int_equal(end_of(game, voice), FOLEY_END_STOPPED);
}

TEST(one_shots_that_expire_in_the_outage_end_once_and_are_never_heard)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.1, 0.5);
    foley_play(game, PLAIN(clip));
    rig_render(0.1);
    for (int i = 0; i < 100; i++) {
        rig_outage(0.1);
        foley_play(game, PLAIN(clip));
    }
    rig_outage(0.6);
    rig_start("");
    assert_near(samples_peak(rig_render(0.5)), 0, 0);
    int ends = 0;
    while (next_event(game, FOLEY_EVENT_ENDED).type)
        ends++;
    assert_int_equal(ends, 101);
}

TEST(restart_honours_waiting_ending_pausing_following_and_limits)
{
    foley *game = rig_start("");
    foley_clip clip = ruler(game, 5), silent = steady(game, 0, 2);
    foley_limit_clip(game, silent, 0, FOLEY_STEAL_NONE, 100);
    foley_voice waits = foley_play(game, WITH(sound_of(clip), s.when_virtual = FOLEY_VIRTUAL_WAIT));
    foley_voice ends = foley_play(game, WITH(sound_of(clip), s.when_virtual = FOLEY_VIRTUAL_END));
    foley_voice leader = foley_play(game, PLAIN(silent)),
                follower = foley_play(game, WITH(sound_of(clip), s.after = leader));
    rig_render(96 * BLOCK_S);
    rig_outage(1);
    assert_int_equal(end_of(game, ends), FOLEY_END_INTERRUPTED);
    rig_start("");
    assert_near(heard_position(rig_render(48 * BLOCK_S), 4800), 96 * BLOCK_S + 0.1, 0.002);
    foley_stop(game, waits, 0);
    foley_set_state(game, true, NULL, 0, 0);
    rig_outage(50);
    rig_start("");
    assert_near(samples_peak(rig_render(48 * BLOCK_S)), 0, 0);
    foley_set_state(game, false, NULL, 0, 0);
    rig_outage(1);
    rig_start("");
    assert_near(heard_position(rig_render(0.2), 4800), 144 * BLOCK_S + 2.1 - 2, 0.002);
    assert_int_equal(foley_get_voice(game, follower, NULL), FOLEY_VOICE_REAL);
}

/* It is silent, so when its time comes it will wait for a source. */
static foley_voice play_silent_later(foley *game, double ahead_s, bool is_paused)
{
    return foley_play(game, WITH(sound_of(ruler(game, 1)), s.when_virtual = FOLEY_VIRTUAL_WAIT, s.gain = 0,
                                 s.at = foley_clock(game) + ahead_s, s.paused = is_paused));
}

static void resume_and_see_it_wait(foley *game, foley_voice voice)
{
    foley_set_paused(game, voice, false);
    rig_render(100 * BLOCK_S);
    assert_between(library_voice_offset_s(game, voice.id), 0, BLOCK_S);
}

TEST(timed_start_that_gets_no_source_waits_there)
{
    foley *game = rig_start("--resampler linear");
    foley_voice voice = play_silent_later(game, 20.5 * BLOCK_S, false);
    rig_render(100 * BLOCK_S);
    foley_set_gain(game, voice, 1, 0);
    assert_near(heard_position(rig_render(48 * BLOCK_S), 4800), 0.1, BLOCK_S);
}

TEST(paused_start_that_is_sent_late_does_not_run_on_while_its_voice_waits)
{
    foley *game = rig_start("");
    rig_outage(0);
    foley_voice voice = play_silent_later(game, 21 * BLOCK_S, true);
    rig_outage(BLOCK_S);
    rig_start("");
    rig_render(10 * BLOCK_S);
    resume_and_see_it_wait(game, voice);
}

TEST(start_whose_pause_is_sent_late_does_not_run_on_while_its_voice_waits)
{
    foley *game = rig_start("");
    foley_voice voice = play_silent_later(game, 20.5 * BLOCK_S, false);
    rig_render(BLOCK_S);
    foley_set_paused(game, voice, true);
    rig_call("advance", "{'frames': %d}", 3 * BLOCK);
    rig.frames_read += 3 * (int64_t)BLOCK;
    rig_render(10 * BLOCK_S);
    resume_and_see_it_wait(game, voice);
}

TEST(file_stream_returns_at_its_position)
{
    foley *game = rig_start("");
    soundfile_save(
        &(struct soundfile){SOUNDFILE_WAV_FLOAT, .frames = 10 * RATE, .samples = ruler_samples(10)},
        sandbox_path("a.wav"));
    foley_stream_file(game, WITH(sound_of((foley_clip){0}), s.repeat = 0), sandbox_path("a.wav"));
    rig_render(96 * BLOCK_S);
    rig_outage(13);
    rig_start("");
    assert_near(heard_position(rig_render(0.2), 4800), 96 * BLOCK_S + 3.1, 1e-4);
}

TEST(fed_stream_waits_through_a_short_outage_and_drains_in_a_long_one)
{
    foley *game = rig_start("");
    foley_voice voice = foley_stream_pcm(game, NULL, RATE, 1, 5);
    foley_stream_push(game, voice, ruler_samples(5), 5 * RATE, FOLEY_F32);
    rig_render(96 * BLOCK_S);
    rig_outage(0.9);
    rig_start("");
    assert_near(heard_position(rig_render(96 * BLOCK_S), 4800), 96 * BLOCK_S + 0.1, 0.015);
    size_t room = foley_stream_room(game, voice);
    rig_outage(3);
    assert_near(foley_stream_room(game, voice) - room, 2 * RATE, 600);
    rig_start("");
    assert_near(heard_position(rig_render(0.2), 4800), 192 * BLOCK_S + 2.1, 0.03);
}

TEST(what_is_audible_comes_back_before_a_thousand_clips_and_with_few_descriptors)
{
    rig.prefix = "ulimit -n 64;";
    foley *game = rig_start("");
    soundfile_save(&(struct soundfile){.frames = 480}, sandbox_path("a.wav"));
    int descriptors = process_descriptors(getpid());
    for (int i = 0; i < 1000; i++)
        foley_load_file(game, sandbox_path("a.wav"));
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    rig_render(0.1);
    assert_between(process_descriptors(getpid()) - descriptors, 0, 1);
    rig_outage(1);
    rig_start_daemon("");
    foley_wait_connected(game, TIMEOUT_S);
    AWAIT(rig_status("voices.started") == 1);
    rig_call("advance", "{'frames': 4800}");
    assert_near(samples_at(rig_output(0), 4000, LEFT), 0.5 * CENTRED, 1e-6);
    assert_between(rig_status("clients.1.clips"), 1, 16);
    foley_wait_loaded(game, TIMEOUT_S);
    assert_int_equal(rig_status("clients.1.clips"), 1001);
}

TEST(client_with_its_limit_of_voices_restores_and_stays_bounded_meanwhile)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.001, 1);
    for (int i = 0; i < LIMIT_VOICES - 100; i++)
        foley_loop(game, WITH(sound_at(clip, (float)i, 0, 0), s.priority = i == 9000));
    rig_render(0.05);
    rig_outage(1);
    for (int i = 0; i < 100000; i++)
        assert_int_not_equal(foley_play(game, PLAIN(clip)).id, 0);
    foley_status status = FOLEY_STATUS_INIT;
    foley_get_status(game, &status);
    assert_int_equal(status.voices, LIMIT_VOICES);
    assert_true(status.dropped_events > 0);
    rig_start("");
    assert_true(samples_peak(rig_render(0.1)) > 0.05);
    assert_int_equal(rig_status("voices.real") + rig_status("voices.virtual"), LIMIT_VOICES);
}

TEST(load_that_meets_three_deaths_fails_alone_until_it_is_loaded_again)
{
    foley *game = rig_start("");
    foley_clip clips[] = {steady(game, 0.1, 1), steady(game, 0.2, 1)};
    for (int death = 0; death < 3; death++) {
        /* The daemon dies between the library's write and its own read. */
        kill(rig.pid, SIGSTOP);
        AWAIT((foley_update(game), library_unanswered_clips(game)));
        assert_int_equal(library_unanswered_clips(game), death ? 1 : 2);
        rig_outage(1);
        rig_start_daemon("");
        AWAIT((foley_update(game), library_has_socket(game)));
        AWAIT(json_array_size(json_at(rig_call("status", "{}"), "clients")) == 2);
    }
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    foley_clip_info info = FOLEY_CLIP_INFO_INIT;
    assert_int_equal(foley_get_clip(game, clips[0], &info), FOLEY_ERROR_BAD_FILE);
    assert_contains(foley_last_error(), "died 3 times");
    foley_loop(game, PLAIN(clips[0]));
    foley_loop(game, PLAIN(clips[1]));
    foley_loop(game, PLAIN(steady(game, 0.1, 1)));
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.3 * CENTRED, 1e-6);
}

static bool is_heard(double level)
{
    return samples_peak(rig_output(0)) > level;
}

TEST(hang_blocks_nothing_and_leaves_no_burst_of_old_sounds)
{
    foley *game = rig_start("--clock real");
    foley_clip shot = steady(game, 0.5, 0.05), hum = steady(game, 0.01, 1);
    foley_loop(game, PLAIN(hum));
    foley_wait_loaded(game, TIMEOUT_S);
    kill(rig.pid, SIGSTOP);
    foley_voice last = {0};
    AWAIT((last = foley_play(game, PLAIN(shot)), !is_connected(game)));
    assert_contains(next_event(game, FOLEY_EVENT_DISCONNECTED).message, "does not answer");
    assert_int_equal(foley_wait_voice(game, last, TIMEOUT_S), FOLEY_OK);
    double ended = foley_clock(game);
    AWAIT(foley_clock(game) > ended + 2 * LATE_S);
    kill(rig.pid, SIGCONT);
    foley_loop(game, WITH(sound_of(hum), s.gain = 10));
    AWAIT((foley_update(game), is_heard(0.05)));
    assert_between(samples_peak(rig_output(0)), 0.05, 0.1);
}

TEST(terminated_daemon_fades_out_and_exits_with_success)
{
    foley *game = rig_start("--clock real");
    foley_voice voice = foley_loop(game, PLAIN(tone(game, 100, 1, 0.5)));
    AWAIT((foley_update(game), is_heard(0.35)));
    assert_int_equal(rig_kill(SIGTERM), 0);
    struct samples output = rig_output(0);
    assert_between(samples_largest_step(output), 0, 2 * 0.5 * CENTRED * 2 * M_PI * 100 / RATE);
    assert_near(samples_at(output, output.frames - 1, LEFT), 0, 1e-6);
    assert_false(is_connected(game));
    assert_int_not_equal(foley_get_voice(game, voice, NULL), FOLEY_VOICE_ENDED);
    assert_int_not_equal(access(sandbox_path("socket"), F_OK), 0);
}

TEST(thread_sends_reconnects_and_restores_for_a_game_that_never_updates)
{
    rig_start_daemon("--clock real");
    foley *game = rig.games[rig.game_count++] =
        foley_open("threaded", &(foley_options){sizeof(foley_options), true, NULL});
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    AWAIT(is_heard(0.3));
    assert_int_equal(process_run(FOLEYCTL " restart").status, 0);
    AWAIT(is_heard(0.3));
    rig_kill(SIGKILL);
    rig_start_daemon("--clock real");
    AWAIT(is_heard(0.3));
}

static void play_scene(foley *game, int number)
{
    double hz = 500 * (number + 1);
    foley_curve curve = foley_make_curve(game, (foley_point[]){{0, 1}, {20, 0}}, 2);
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.position.x = (float)number * 3;
    foley_set_listener(game, &listener);
    foley_set_channel_parent(game, 1, 2);
    foley_set_channel_gain(game, 2, 0.2f, 60);
    foley_set_channel_lowpass(game, 1, 0.5f, 0);
    foley_duck(game, 1, 0, 0.5f, 1, 1);
    foley_set_hrtf(game, FOLEY_HRTF_ON);
    foley_loop(game, WITH(sound_at(tone(game, hz, 1, 0.2), 4, 0, -3), s.curve = curve, s.channel = 1));
    foley_loop(game, WITH(sound_of(ruler(game, 7 + number)), s.pitch = 1 + 0.13f * (float)number,
                          s.pan = (float)number - 1));
}

/* A sanitized daemon is slow to start, and ten kills take it down the same paths. */
TEST(after_a_hundred_kills_three_clients_sound_as_if_undisturbed)
{
    struct samples outputs[2];
    double offsets[2][3];
    for (int disturbed = 0; disturbed < 2; disturbed++) {
        foley *games[] = {rig_start("--resampler linear"), rig_game("b"), rig_game("c")};
        for (int i = 0; i < 3; i++)
            play_scene(games[i], i);
        for (uint32_t kills = 0, random = 1; kills < (SANITIZED ? 10 : 100); kills++) {
            random = random * 1664525 + 1013904223;
            rig_render((1 + (random >> 16) % 40) * BLOCK_S);
            double gap_s = (random >> 8) % 30 * BLOCK_S;
            if (!disturbed) {
                rig_render(gap_s + BLOCK_S);
                continue;
            }
            rig_outage(gap_s + BLOCK_S);
            rig_start("--resampler linear");
        }
        outputs[disturbed] = samples_part(rig_render(0.2), 0.1, 0.2);
        for (int i = 0; i < 3; i++) {
            foley_voice_info info = FOLEY_VOICE_INFO_INIT;
            foley_get_voice(games[i], library_newest_voice(games[i]), &info);
            offsets[disturbed][i] = info.offset;
            rig_close_game(games[i]);
        }
        rig_kill(SIGTERM);
    }
    for (int side = LEFT; side <= RIGHT; side++) {
        /* The level at 0 Hz is the sum of the rulers. A ruler that was 10 ms off would change it by 0.0004.
         */
        assert_near(samples_level(outputs[1], side, 0), samples_level(outputs[0], side, 0), 0.0004);
        for (int i = 0; i < 3; i++) {
            assert_near(decibels(samples_level(outputs[1], side, 500 * (i + 1)) /
                                 samples_level(outputs[0], side, 500 * (i + 1))),
                        0, 0.1);
            assert_near(offsets[1][i], offsets[0][i], 0.01);
        }
    }
}

RUN_TESTS(RIGGED(game_that_starts_before_the_daemon_says_why_and_is_heard_later),
          RIGGED(voice_fades_in_where_it_would_be_with_pitch_doppler_and_loop_points),
          RIGGED(changes_made_in_the_outage_are_what_comes_back),
          RIGGED(fades_in_progress_go_on_from_where_they_would_be),
          RIGGED(one_shots_that_expire_in_the_outage_end_once_and_are_never_heard),
          RIGGED(restart_honours_waiting_ending_pausing_following_and_limits),
          RIGGED(timed_start_that_gets_no_source_waits_there),
          RIGGED(paused_start_that_is_sent_late_does_not_run_on_while_its_voice_waits),
          RIGGED(start_whose_pause_is_sent_late_does_not_run_on_while_its_voice_waits),
          RIGGED(file_stream_returns_at_its_position),
          RIGGED(fed_stream_waits_through_a_short_outage_and_drains_in_a_long_one),
          RIGGED(what_is_audible_comes_back_before_a_thousand_clips_and_with_few_descriptors),
          RIGGED(client_with_its_limit_of_voices_restores_and_stays_bounded_meanwhile),
          RIGGED(load_that_meets_three_deaths_fails_alone_until_it_is_loaded_again),
          RIGGED(hang_blocks_nothing_and_leaves_no_burst_of_old_sounds),
          RIGGED(terminated_daemon_fades_out_and_exits_with_success),
          RIGGED(thread_sends_reconnects_and_restores_for_a_game_that_never_updates),
          RIGGED(after_a_hundred_kills_three_clients_sound_as_if_undisturbed))
