/* What a game that uses the additions of protocol level 2 can count on from a daemon of any level: each
 * addition works, is left out or fails with a cause, and the rest of the game's sound plays. last_release.sh
 * runs this on the daemon of release 0.1.0 too. */
#include "tests/support/tone_file.h"

static bool daemon_is_old(void)
{
    return strcmp(text_at(rig_call("status", "{}"), "version"), "0.1.0") == 0;
}

static void assert_no_error(foley *game)
{
    assert_string_equal(next_event(game, FOLEY_EVENT_ERROR).message, "");
}

static void set_effect(foley *game, int slot, foley_effect_type type)
{
    foley_effect effect = FOLEY_EFFECT_INIT;
    effect.type = (int32_t)type;
    assert_int_equal(foley_set_effect(game, slot, &effect, 0), FOLEY_OK);
}

TEST(voice_with_effects_sends_and_a_filter_plays)
{
    foley *game = rig_start("");
    for (int type = FOLEY_EFFECT_NONE; type <= FOLEY_EFFECT_FREQUENCY_SHIFTER; type++) {
        set_effect(game, 0, (foley_effect_type)type);
        set_effect(game, 1 + type, (foley_effect_type)type);
        rig_render(BLOCK_S);
    }
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.speed_of_sound = 300;
    foley_set_listener(game, &listener);
    foley_send send = FOLEY_SEND_INIT;
    send.effect = 1 + FOLEY_EFFECT_ECHO;
    send.gain = 0.001f;
    foley_voice voice =
        foley_loop(game, WITH(sound_of(tone(game, 400, 1, 0.5)), s.sends[0] = send, s.direct_gain = 0.5f,
                              s.model = FOLEY_MODEL_LINEAR, s.max_gain = 1));
    assert_near(settled_level(400), daemon_is_old() ? 0.5 : 0.25, 0.01);
    foley_set_sends(game, voice, NULL, 0);
    foley_set_filter(game, voice, 1, 1, 1);
    assert_near(settled_level(400), 0.5, 0.01);
    assert_no_error(game);
}

TEST(zones_and_further_listeners_leave_the_first_listener_hearing)
{
    foley *game = rig_start("");
    foley_listener second = FOLEY_LISTENER_INIT;
    second.position.z = -6;
    foley_set_nth_listener(game, 1, &second);
    foley_area area = FOLEY_AREA_INIT;
    area.radius = 1;
    foley_zone zone = foley_make_zone(game, &area, NULL);
    foley_voice voice = foley_loop(game, AT(tone(game, 400, 1, 0.5), 0, 0, -2));
    double near = settled_level(400);
    foley_free_zone(game, zone);
    foley_set_position(game, voice, (foley_vec3){0, 0, -8}, (foley_vec3){0, 0, 0});
    rig_render(0.2);
    assert_near(settled_level(400) / near, daemon_is_old() ? 0.25 : 1, 0.02);
    assert_no_error(game);
}

TEST(voice_with_a_size_on_a_channel_with_an_insert_and_cutoffs_plays)
{
    foley *game = rig_start("");
    set_effect(game, 1, FOLEY_EFFECT_EQUALIZER);
    foley_set_channel_effect(game, 0, 1, 0, 0.5f, 0.01);
    foley_set_channel_lowpass_hz(game, 0, 8000, 0.01);
    foley_set_channel_highpass_hz(game, 0, 30, 0);
    foley_voice voice =
        foley_loop(game, WITH(sound_at(tone(game, 400, 1, 0.5), -1, 0, 0), s.radius = 2, s.width = 1));
    foley_set_spread(game, voice, 1, 0.01);
    assert_near(settled_level(400), daemon_is_old() ? 0.5 / CENTRED : 0.25, 0.01);
    assert_no_error(game);
}

TEST(reverb_in_slot_0_rings_until_it_is_replaced)
{
    foley *game = rig_start("");
    const foley_sound *burst = AT(tone(game, 400, 0.05, 0.5), 0, 0, -1);
    set_effect(game, 0, FOLEY_EFFECT_REVERB);
    foley_set_effect_parameter(game, 0, "decay_time", 0.3);
    foley_play(game, burst);
    assert_between(samples_peak(samples_part(rig_render(1), 0.1, 0.2)), 1e-3, 0.5);
    set_effect(game, 0, FOLEY_EFFECT_EQUALIZER);
    rig_render(0.1);
    foley_play(game, burst);
    assert_between(samples_peak(samples_part(rig_render(0.2), 0.1, 0.2)), 0, 1e-4);
    assert_no_error(game);
}

TEST(queue_of_clips_plays_or_fails_with_a_cause)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, 1000, 0.02, 0.25);
    foley_voice queue = foley_queue(game, PLAIN(clip));
    foley_enqueue(game, queue, clip);
    foley_stream_end(game, queue);
    foley_loop(game, PLAIN(tone(game, 400, 1, 0.5)));
    assert_near(settled_level(400), 0.5, 0.01);
    foley_event ended = next_event(game, FOLEY_EVENT_ENDED);
    assert_int_equal(ended.voice.id, queue.id);
    assert_int_equal(ended.reason, daemon_is_old() ? FOLEY_END_FAILED : FOLEY_END_FINISHED);
    assert_contains(ended.message, daemon_is_old() ? "too old for queues" : "");
    assert_int_equal(foley_enqueue(game, queue, clip), FOLEY_OK);
}

static double position_of(foley *game, foley_voice voice)
{
    foley_voice_info info = FOLEY_VOICE_INFO_INIT;
    foley_get_voice(game, voice, &info);
    return info.position;
}

/* An OpenAL game waits for its buffers to be processed, however short they are. */
TEST(live_stream_plays_out_even_a_few_frames)
{
    foley *game = rig_start("");
    for (size_t frames = 1; frames < 3000; frames *= 3) {
        foley_voice stream = foley_stream_live(game, NULL, RATE, 1, 0.1);
        foley_stream_push(game, stream, ruler_samples(1), frames, FOLEY_F32);
        rig_render(0.1);
        assert_near(position_of(game, stream) * RATE, (double)frames, 0.5);
    }
    assert_no_error(game);
}

TEST(live_stream_that_starts_with_few_frames_can_fill_its_queue_and_loses_none)
{
    foley *game = rig_start("");
    foley_voice stream = foley_stream_live(game, NULL, RATE, 1, 0.1);
    const float *ruler = ruler_samples(4);
    size_t pushed = foley_stream_push(game, stream, ruler, 10, FOLEY_F32);
    foley_update(game);
    for (int block = 0; block < 40; block++) {
        pushed += foley_stream_push(game, stream, ruler + pushed, RATE, FOLEY_F32);
        struct samples heard = rig_render(BLOCK_S);
        if (block > 10)
            assert_near(heard_position(heard, -1), position_of(game, stream), 0.01);
    }
    assert_no_error(game);
}

/* An old daemon knows no beats, so the library works them out, and sends a stop when its time has come. */
TEST(start_on_a_bar_is_exact_and_a_stop_comes_within_a_frame)
{
    foley *game = rig_start("");
    foley_voice music = foley_loop(game, WITH(sound_of(steady(game, 0, 1)), s.tempo = 480));
    rig_render(30 * BLOCK_S);
    foley_voice voice =
        foley_loop(game, WITH(sound_of(steady(game, 0.5, 1)), s.sync = music, s.quantize = FOLEY_ON_BAR));
    foley_schedule_stop(game, voice, 0, foley_at_time(0.6));
    for (int frame = 0; frame < 40; frame++)
        rig_render(3 * BLOCK_S);
    assert_int_equal(samples_onset(rig_output(0), 0), RATE / 2);
    assert_between((double)samples_last(rig_output(0), 0) / RATE, 0.6, 0.65);
    for (int beat = 0; beat < 7; beat++)
        assert_near(next_event(game, FOLEY_EVENT_BEAT).at, beat / 8.0, 1e-4);
}

TEST(reload_works_or_leaves_the_old_sound)
{
    foley *game = rig_start("");
    foley_clip clip = tone(game, 400, 1, 0.5);
    foley_loop(game, PLAIN(clip));
    foley_data data = FOLEY_DATA_INIT;
    data.path = save_tone("new.ogg", 700, 1);
    assert_int_equal(foley_reload(game, clip, &data), FOLEY_OK);
    assert_between(settled_level(daemon_is_old() ? 400 : 700), 0.2, 0.6);
    assert_int_equal(next_event(game, FOLEY_EVENT_ERROR).result,
                     daemon_is_old() ? FOLEY_ERROR_UNSUPPORTED : FOLEY_OK);
}

TEST(devices_are_listed_or_the_game_is_told_why_not)
{
    foley *game = rig_start("");
    foley_list_devices(game, NULL, 0);
    foley_event event;
    AWAIT((foley_update(game),
           event = next_event(game, daemon_is_old() ? FOLEY_EVENT_ERROR : FOLEY_EVENT_DEVICES), event.type));
    assert_int_equal(event.result, daemon_is_old() ? FOLEY_ERROR_UNSUPPORTED : FOLEY_OK);
    assert_int_equal(foley_list_devices(game, NULL, 0), !daemon_is_old());
}

TEST(meters_read_or_say_that_the_daemon_is_too_old)
{
    foley *game = rig_start("");
    foley_voice voice = foley_loop(game, PLAIN(tone(game, 400, 1, 0.5)));
    float level;
    foley_get_voice_level(game, voice, &level);
    assert_near(settled_level(400), 0.5, 0.01);
    assert_int_equal(foley_get_voice_level(game, voice, &level),
                     daemon_is_old() ? FOLEY_ERROR_UNSUPPORTED : FOLEY_OK);
    assert_near(level, daemon_is_old() ? 0 : 0.5, 0.01);
    assert_no_error(game);
}

RUN_TESTS(RIGGED(meters_read_or_say_that_the_daemon_is_too_old),
          RIGGED(devices_are_listed_or_the_game_is_told_why_not),
          RIGGED(reload_works_or_leaves_the_old_sound),
          RIGGED(start_on_a_bar_is_exact_and_a_stop_comes_within_a_frame),
          RIGGED(voice_with_effects_sends_and_a_filter_plays),
          RIGGED(zones_and_further_listeners_leave_the_first_listener_hearing),
          RIGGED(voice_with_a_size_on_a_channel_with_an_insert_and_cutoffs_plays),
          RIGGED(reverb_in_slot_0_rings_until_it_is_replaced),
          RIGGED(queue_of_clips_plays_or_fails_with_a_cause), RIGGED(live_stream_plays_out_even_a_few_frames),
          RIGGED(live_stream_that_starts_with_few_frames_can_fill_its_queue_and_loses_none))
