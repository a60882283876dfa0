/* Clips, one-shots and loops, heard through the real socket. */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <signal.h>

TEST(stereo_clip_comes_out_bit_for_bit_from_its_first_sample)
{
    foley *game = rig_start("");
    static float samples[2 * 3000];
    for (int i = 0; i < 2 * 3000; i++)
        samples[i] = (float)(i * 7919 % 2001 - 1000) / 1000;
    foley_voice voice = foley_play(game, PLAIN(foley_load_pcm(game, samples, 3000, FOLEY_F32, RATE, 2)));
    struct samples output = rig_render(0.2);
    assert_near(
        samples_difference(samples_part(output, 0, 3000.0 / RATE), (struct samples){samples, 3000, 2, RATE}),
        0, 1e-6);
    assert_int_equal(samples_last(output, 0), 2999);
    assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);
    assert_int_equal(rig_status("pool.in_use"), 0);
}

TEST(gain_pitch_and_channel_apply_before_the_first_sample)
{
    foley *game = rig_start("");
    foley_set_channel_gain(game, 3, 0.5f, 0);
    foley_play(game, WITH(sound_of(steady(game, 0.8, 0.2)), s.gain = 0.5f, s.channel = 3));
    assert_near(samples_at(rig_render(0.3), 0, LEFT), 0.2 * CENTRED, 1e-6);
    foley_play(game, WITH(sound_of(tone(game, 440, 1, 0.25)), s.pitch = 2, s.gain = 3));
    struct samples output = rig_render(1);
    assert_near(samples_pitch(samples_part(output, 0.05, 0.45), LEFT), 880, 0.5);
    assert_near(samples_peak(output), 0.75 * CENTRED, 0.01);
    assert_near((double)samples_last(output, 0.01) / RATE, 0.5, 0.01);
}

TEST(file_clip_reports_its_length_and_plays)
{
    foley *game = rig_start("");
    soundfile_save(&(struct soundfile){.format = SOUNDFILE_VORBIS, .rate = 22050, .frames = 11025},
                   sandbox_path("a.ogg"));
    foley_play(game, PLAIN(foley_load_file(game, sandbox_path("a.ogg"))));
    assert_near(samples_level(samples_part(rig_render(0.6), 0.1, 0.4), LEFT, 440), 0.5 * CENTRED, 0.02);
    foley_event loaded = next_event(game, FOLEY_EVENT_LOADED);
    assert_near(loaded.duration, 0.5, 1e-9);
    assert_int_equal(loaded.rate, 22050);
    assert_int_equal(loaded.channels, 1);
}

struct counts {
    int renders, releases;
};

static size_t render_level(void *user, float *samples, size_t frames)
{
    ((struct counts *)user)->renders++;
    for (size_t i = 0; i < frames; i++)
        samples[i] = 0.1f;
    return frames;
}

static void count_release(void *user)
{
    ((struct counts *)user)->releases++;
}

TEST(keyed_clip_is_rendered_once_even_across_a_restart)
{
    foley *game = rig_start("");
    static struct counts counts;
    foley_generator generator = {sizeof generator, RATE, 1, 1, render_level, count_release, &counts};
    foley_loop(game, PLAIN(foley_load_keyed(game, 7, &generator)));
    foley_loop(game, PLAIN(foley_load_keyed(game, 7, &generator)));
    assert_near(samples_at(rig_render(0.1), 0, LEFT), 0.2 * CENTRED, 1e-6);
    rig_kill(SIGKILL);
    rig_start("");
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.2 * CENTRED, 1e-6);
    assert_int_equal(counts.renders, 1);
    assert_int_equal(counts.releases, 2);
}

static foley_emitter emitter_of(uint64_t key, foley_clip clip, float gain)
{
    return (foley_emitter){key, clip, {0, 0, 0}, {0, 0, 0}, gain, 1, 0, true, NULL};
}

TEST(set_of_loops_starts_follows_and_stops_by_key)
{
    foley *game = rig_start("");
    foley_clip low = tone(game, 300, 0.1, 0.2), high = tone(game, 1000, 0.1, 0.2);
    foley_emitter set[] = {emitter_of(UINT64_MAX, low, 1), emitter_of(0, high, 1)};
    assert_int_equal(foley_set_loops(game, set, 2), FOLEY_OK);
    struct samples output = samples_part(rig_render(2), 1.8, 2);
    assert_near(samples_level(output, LEFT, 300), 0.2 * CENTRED, 0.002);
    assert_near(samples_level(output, LEFT, 1000), 0.2 * CENTRED, 0.002);

    foley_voice kept = foley_loop_voice(game, 0);
    set[1].gain = 0.5f;
    set[1].pitch = 1.5f;
    foley_set_loops(game, set + 1, 1);
    output = samples_part(rig_render(0.3), 0.1, 0.3);
    assert_near(samples_level(output, LEFT, 300), 0, 0.001);
    assert_near(samples_level(output, LEFT, 1500), 0.1 * CENTRED, 0.002);
    assert_int_equal(foley_loop_voice(game, 0).id, kept.id);
    foley_set_loops(game, NULL, 0);
    assert_near(samples_peak(samples_part(rig_render(0.1), 0.03, 0.1)), 0, 0);
}

TEST(key_restarts_when_its_clip_changes_and_the_last_duplicate_wins)
{
    foley *game = rig_start("");
    foley_clip first = ruler(game, 2), second = ruler(game, 2);
    foley_emitter set[] = {emitter_of(5, second, 0.1f), emitter_of(5, first, 1)};
    for (int frame = 0; frame < 30; frame++) {
        foley_set_loops(game, set, 2);
        assert_near(heard_position(rig_render(3 * BLOCK_S), 0), frame * 3 * BLOCK_S, 1e-4);
    }
    set[1].clip = second;
    foley_set_loops(game, set, 2);
    assert_near(heard_position(rig_render(0.1), -1), 0.1, 1e-3);
}

TEST(bad_emitter_is_named_and_the_others_apply)
{
    foley *game = rig_start("");
    foley_emitter set[] = {emitter_of(1, steady(game, 0.1, 0.1), 1),
                           emitter_of(2, steady(game, 0.2, 0.1), 1)};
    set[0].flat = false;
    foley_set_loops(game, set, 2);
    set[0].position.y = NAN;
    set[1].gain = 0;
    assert_int_equal(foley_set_loops(game, set, 2), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "position");
    assert_between(samples_peak(rig_render(0.1)), 0.04, 0.1);
}

TEST(stopping_a_channels_one_shots_leaves_loops_and_the_next_line)
{
    foley *game = rig_start("");
    foley_voice line = foley_play(game, WITH(sound_of(tone(game, 300, 2, 0.2)), s.channel = 2));
    foley_loop(game, WITH(sound_of(tone(game, 500, 1, 0.2)), s.channel = 2));
    foley_play(game, PLAIN(tone(game, 700, 2, 0.2)));
    rig_render(0.1);
    foley_stop_one_shots(game, 2, 0);
    foley_play(game, WITH(sound_of(tone(game, 900, 2, 0.2)), s.channel = 2));
    struct samples output = samples_part(rig_render(0.25), 0.05, 0.25);
    assert_near(samples_level(output, LEFT, 300), 0, 0.001);
    for (int hz = 500; hz <= 900; hz += 200)
        assert_near(samples_level(output, LEFT, hz), 0.2 * CENTRED, 0.002);
    assert_int_equal(end_of(game, line), FOLEY_END_STOPPED);
    foley_stop_all(game, 0);
    assert_near(samples_peak(samples_part(rig_render(0.1), 0.03, 0.1)), 0, 0);
}

TEST(paused_world_holds_drops_and_keeps_waiting)
{
    foley *game = rig_start("");
    foley_clip clip = ruler(game, 3), beep = tone(game, 1000, 1, 0.2);
    foley_set_channel_pausable(game, 1, false);
    foley_voice held = foley_play(game, PLAIN(clip));
    rig_render(96 * BLOCK_S);
    foley_set_state(game, true, NULL, 0, 0);
    foley_voice dropped = foley_play(game, PLAIN(beep));
    assert_near(samples_peak(samples_part(rig_render(0.2), 0.03, 0.2)), 0, 0);
    assert_int_equal(end_of(game, dropped), FOLEY_END_REFUSED);
    assert_int_equal(foley_get_voice(game, held, NULL), FOLEY_VOICE_PAUSED);
    assert_int_equal(rig_status("pool.in_use"), 0);

    foley_play(game, WITH(sound_of(tone(game, 500, 0.2, 0.2)), s.channel = 1));
    assert_near(samples_level(samples_part(rig_render(0.312), 0.02, 0.18), LEFT, 500), 0.2 * CENTRED, 0.002);
    foley_set_state(game, false, NULL, 0, 0);
    assert_near(heard_position(rig_render(0.1), -1), 96 * BLOCK_S + 0.1, 1e-3);

    foley_stop_all(game, 0);
    foley_set_state(game, true, NULL, 0, 0);
    foley_loop(game, PLAIN(clip));
    rig_render(96 * BLOCK_S - 0.1);
    foley_set_state(game, false, NULL, 0, 0);
    assert_near(heard_position(rig_render(0.1), 0), 0, 1e-4);
}

TEST(paused_channel_and_paused_voice_resume_where_they_were)
{
    foley *game = rig_start("");
    foley_set_channel_parent(game, 4, 2);
    foley_voice voice = foley_play(game, WITH(sound_of(ruler(game, 3)), s.channel = 4));
    for (int round = 0; round < 2; round++) {
        assert_near(heard_position(rig_render(48 * BLOCK_S), -1), (round + 1) * 48 * BLOCK_S, 1e-3);
        round ? foley_set_paused(game, voice, true) : foley_set_channel_paused(game, 2, true);
        assert_near(samples_peak(samples_part(rig_render(48 * BLOCK_S), 0.03, 1)), 0, 0);
        round ? foley_set_paused(game, voice, false) : foley_set_channel_paused(game, 2, false);
    }
    assert_near(heard_position(rig_render(48 * BLOCK_S), -1), 3 * 48 * BLOCK_S, 1e-3);
}

static void check_clicks(const char *flags, bool positioned)
{
    foley *game = rig_start(flags);
    foley_voice voice =
        foley_loop(game, WITH(sound_at(tone(game, 100, 1, 0.5), 1, 0, -1), s.positioned = positioned));
    double own = samples_largest_step(samples_part(rig_render(0.2), 0.1, 0.2));
    assert_true(own > 0.001);
    for (int i = 0; i < 12; i++) {
        foley_set_paused(game, voice, true);
        rig_render(0.047);
        foley_set_paused(game, voice, false);
        rig_render(0.053 + i * 0.004);
        foley_set_gain(game, voice, 0.01f, 0);
        rig_render(0.04);
        foley_set_gain(game, voice, 1, 0);
        rig_render(0.04);
    }
    foley_stop(game, voice, 0);
    assert_near(samples_peak(samples_part(rig_render(0.1), 0.04, 0.1)), 0, 0);
    assert_between(samples_largest_step(rig_output(RATE / 10)), own * 0.99, own * 2);
}

TEST(stop_pause_and_resume_do_not_click_in_2d)
{
    check_clicks("", false);
}

TEST(stop_pause_and_resume_do_not_click_when_resampled)
{
    check_clicks("--rate 44100", false);
}

TEST(plain_sound_takes_on_pitch_and_a_filter_without_a_click)
{
    foley *game = rig_start("");
    for (int filters = 0; filters < 2; filters++) {
        foley_voice voice = foley_loop(game, PLAIN(tone(game, 100, 1, 0.5)));
        double own = samples_largest_step(samples_part(rig_render(0.203), 0.1, 0.2));
        filters ? foley_set_channel_lowpass(game, 0, 0.5f, 0) : foley_set_pitch(game, voice, 1.1f, 0);
        struct samples output = rig_render(0.2);
        assert_between(samples_largest_step(output), 0, 1.3 * own);
        assert_near(samples_level(samples_part(output, 0.1, 0.2), LEFT, filters ? 100 : 110), 0.5 * CENTRED,
                    0.005);
        foley_stop(game, voice, 0);
    }
}

TEST(stop_pause_and_resume_do_not_click_in_3d)
{
    check_clicks("", true);
}

TEST(stop_pause_and_resume_do_not_click_under_hrtf)
{
    check_clicks("--hrtf on", true);
    assert_true(rig_status("hrtf.active"));
}

TEST(mix_never_clips_and_the_limiter_lets_go)
{
    foley *game = rig_start("");
    foley_clip loud = tone(game, 100, 0.5, 1);
    for (int i = 0; i < 20; i++)
        foley_play(game, WITH(sound_of(loud), s.gain = 4));
    struct samples output = rig_render(0.5);
    assert_between(samples_peak(output), 0.9, 1);
    output = samples_part(output, 0.1, 0.5);
    assert_between(samples_level(output, LEFT, 300) / samples_level(output, LEFT, 100), 0, 0.01);
    rig_render(1);
    foley_play(game, PLAIN(steady(game, 0.5, 0.1)));
    assert_near(samples_peak(rig_render(0.1)), 0.5 * CENTRED, 1e-6);
}

TEST(bad_samples_are_zeroed_or_clamped_and_poison_nothing)
{
    foley *game = rig_start("");
    const float bad[] = {NAN, INFINITY, -1e30f, 0.5f};
    foley_clip clip = foley_load_pcm(game, bad, 4, FOLEY_F32, RATE, 1);
    foley_play(game, PLAIN(clip));
    struct samples output = rig_render(0.1);
    const double wanted[] = {0, 1, -1, 0.5};
    for (int i = 0; i < 4; i++)
        assert_near(samples_at(output, i, LEFT), wanted[i] * CENTRED, i == 1 ? 1 : 1e-6);
    foley_set_reverb_preset(game, "cave", 0);
    foley_play(game, AT(clip, 1, 0, 0));
    foley_play(game, AT(tone(game, 440, 0.5, 0.3), 1, 0, 0));
    assert_between(samples_peak(samples_part(rig_render(1), 0.6, 1)), 0.001, 1);
}

TEST(bad_numbers_are_refused_by_name)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.5, 0.1);
    const struct {
        const foley_sound *sound;
        const char *field;
    } cases[] = {{WITH(sound_of(clip), s.gain = NAN), "gain"},
                 {WITH(sound_of(clip), s.pitch = 0), "pitch"},
                 {AT(clip, INFINITY, 0, 0), "position"},
                 {WITH(sound_of(clip), s.channel = 64), "channel"},
                 {WITH(sound_of(clip), s.at = NAN), "at"},
                 {WITH(sound_of(clip), s.when_virtual = 9), "when_virtual"},
                 {PLAIN((foley_clip){12345}), "clip"},
                 {WITH(sound_of(clip), s.size = 0), "size"},
                 {WITH(sound_of(clip), s.loop_start = 9, s.loop_end = 3), "loop_end"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(foley_play(game, cases[i].sound).id, 0);
        assert_contains(foley_last_error(), cases[i].field);
    }
    foley_listener listener = FOLEY_LISTENER_INIT;
    listener.forward.z = 0;
    assert_int_equal(foley_set_listener(game, &listener), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "forward");
    assert_near(samples_peak(rig_render(0.1)), 0, 0);
}

TEST(unloaded_clip_plays_out_and_then_gives_its_memory_back)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.5, 0.5);
    foley_play(game, PLAIN(clip));
    foley_unload(game, clip);
    assert_int_equal(samples_last(rig_render(0.6), 0.1), RATE / 2 - 1);
    rig_render(0.01);
    AWAIT(rig_status("memory_bytes") == 0);
}

TEST(clients_have_worlds_of_their_own)
{
    foley *one = rig_start(""), *other = rig_game("other");
    foley_listener turned = FOLEY_LISTENER_INIT;
    turned.forward.z = 1;
    foley_set_listener(other, &turned);
    foley_set_channel_gain(other, 0, 0.5f, 0);
    foley_loop(one, AT(tone(one, 300, 1, 0.4), 2, 0, 0));
    foley_loop(other, AT(tone(other, 1000, 1, 0.4), 2, 0, 0));
    struct samples output = rig_render(0.2);
    assert_true(samples_level(output, RIGHT, 300) > 3 * samples_level(output, LEFT, 300));
    assert_near(samples_level(output, LEFT, 1000) / samples_level(output, RIGHT, 300), 0.5, 0.01);
}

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
    AWAIT(process_descriptors(rig.pid) == descriptors);
}

TEST(hrtf_changes_live_and_2d_stereo_bypasses_it)
{
    foley *game = rig_start("");
    foley_voice voice = foley_loop(game, AT(tone(game, 100, 1, 0.5), 2, 0, 0));
    struct samples panned = samples_part(rig_render(0.2), 0.1, 0.2);
    assert_false(rig_status("hrtf.active"));
    foley_set_hrtf(game, FOLEY_HRTF_ON);
    struct samples change = rig_render(0.3), binaural = samples_part(change, 0.2, 0.3);
    assert_true(rig_status("hrtf.active"));
    assert_string_equal(text_at(rig_call("status", "{}"), "hrtf.asked"), "on");
    /* A low note bends round the head, and a pan pot knows nothing of that. */
    assert_true(samples_rms(panned, LEFT) < 0.2 * samples_rms(panned, RIGHT));
    assert_true(samples_rms(binaural, LEFT) > 0.4 * samples_rms(binaural, RIGHT));
    assert_between(samples_largest_step(change), 0,
                   2 * fmax(samples_largest_step(panned), samples_largest_step(binaural)));

    foley_stop(game, voice, 0);
    rig_render(0.012 + 0.256);
    const float left_only[] = {0.5f, 0, 0.25f, 0};
    foley_clip clip = foley_load_pcm(game, left_only, 2, FOLEY_F32, RATE, 2);
    foley_play(game, PLAIN(clip));
    foley_play(game, WITH(sound_of(clip), s.pitch = 0.9f, s.at = foley_clock(game) + 0.05));
    struct samples direct = rig_render(0.1);
    assert_near(samples_at(direct, 1, LEFT), 0.25, 1e-6);
    assert_near(samples_rms(direct, RIGHT), 0, 1e-7);
}

TEST(latest_connected_hrtf_wish_wins_unless_the_operator_has_chosen)
{
    foley *game = rig_start(""), *other = rig_game("other");
    foley_set_hrtf(game, FOLEY_HRTF_ON);
    rig_render(0.01);
    foley_set_hrtf(other, FOLEY_HRTF_OFF);
    rig_render(0.01);
    assert_false(rig_status("hrtf.active"));
    rig_close_game(other);
    AWAIT(rig_status("hrtf.active"));
    rig_call("output", "{'hrtf': 'off'}");
    assert_false(rig_status("hrtf.active"));
}

RUN_TESTS(
    RIGGED(stereo_clip_comes_out_bit_for_bit_from_its_first_sample),
    RIGGED(gain_pitch_and_channel_apply_before_the_first_sample),
    RIGGED(file_clip_reports_its_length_and_plays), RIGGED(keyed_clip_is_rendered_once_even_across_a_restart),
    RIGGED(set_of_loops_starts_follows_and_stops_by_key),
    RIGGED(key_restarts_when_its_clip_changes_and_the_last_duplicate_wins),
    RIGGED(bad_emitter_is_named_and_the_others_apply),
    RIGGED(stopping_a_channels_one_shots_leaves_loops_and_the_next_line),
    RIGGED(paused_world_holds_drops_and_keeps_waiting),
    RIGGED(paused_channel_and_paused_voice_resume_where_they_were),
    RIGGED(stop_pause_and_resume_do_not_click_in_2d),
    RIGGED(stop_pause_and_resume_do_not_click_when_resampled),
    RIGGED(plain_sound_takes_on_pitch_and_a_filter_without_a_click),
    RIGGED(stop_pause_and_resume_do_not_click_in_3d), RIGGED(stop_pause_and_resume_do_not_click_under_hrtf),
    RIGGED(mix_never_clips_and_the_limiter_lets_go),
    RIGGED(bad_samples_are_zeroed_or_clamped_and_poison_nothing), RIGGED(bad_numbers_are_refused_by_name),
    RIGGED(unloaded_clip_plays_out_and_then_gives_its_memory_back), RIGGED(clients_have_worlds_of_their_own),
    RIGGED(client_that_goes_falls_silent_with_its_reverb_and_leaks_nothing),
    RIGGED(hrtf_changes_live_and_2d_stereo_bypasses_it),
    RIGGED(latest_connected_hrtf_wish_wins_unless_the_operator_has_chosen))
