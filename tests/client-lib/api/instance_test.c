/* A `foley` instance under misuse: null, stale and foreign handles, structs of other sizes, and fork. */
#include "tests/support/rig.h"

#include <unistd.h>

static void call_everything(foley *game, uint64_t id)
{
    foley_voice voice = {id};
    foley_clip clip = {id};
    foley_vec3 zero = {0, 0, 0};
    assert_int_equal(foley_play(game, NULL).id + foley_loop(game, PLAIN(clip)).id +
                         foley_play_at(game, PLAIN(clip), zero).id,
                     0);
    assert_int_equal(foley_load(game, NULL).id + foley_load_file(game, NULL).id +
                         foley_load_memory(game, NULL, 9).id +
                         foley_load_pcm(game, NULL, 9, FOLEY_F32, RATE, 1).id +
                         foley_load_keyed(game, 1, NULL).id + foley_make_variations(game, NULL).id +
                         foley_make_curve(game, NULL, 3).id + foley_sample_curve(game, NULL, NULL, 1).id,
                     0);
    assert_int_equal(foley_stream(game, NULL, NULL).id + foley_stream_file(game, NULL, NULL).id +
                         foley_stream_generator(game, NULL, NULL).id +
                         foley_stream_pcm(game, NULL, 0, 0, 0).id + foley_loop_voice(game, id).id,
                     0);
    assert_int_equal(foley_stream_room(game, voice) + foley_stream_push(game, voice, NULL, 1, FOLEY_F32), 0);
    const foley_result results[] = {foley_set_gain(game, voice, 1, 0),
                                    foley_set_pitch(game, voice, 1, 0),
                                    foley_set_pan(game, voice, 1, 0),
                                    foley_set_position(game, voice, zero, zero),
                                    foley_set_direction(game, voice, zero),
                                    foley_set_occlusion(game, voice, 0, 0, 0),
                                    foley_set_paused(game, voice, 1),
                                    foley_set_looping(game, voice, 1),
                                    foley_seek(game, voice, 1),
                                    foley_stop(game, voice, 0),
                                    foley_crossfade(game, voice, voice, 1),
                                    foley_stream_end(game, voice)};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        assert_int_equal(results[i], game ? FOLEY_OK : FOLEY_ERROR_INVALID);
    assert_true(foley_set_listener(game, NULL) && foley_set_loops(game, NULL, 1) &&
                foley_set_state(game, 0, NULL, 1, 0) && foley_get_status(game, NULL) &&
                foley_get_clip(game, clip, NULL) && foley_set_sound(game, voice, NULL, 0) &&
                foley_set_curve(game, (foley_curve){id}, NULL, 0) &&
                foley_limit_clip(game, clip, 1, FOLEY_STEAL_NONE, 0) &&
                foley_set_channel_gain(game, -1, 1, 0) && foley_duck(game, 1, 1, 0.5f, 0, 0) &&
                foley_set_hrtf(game, (foley_hrtf)3));
    assert_int_equal(foley_get_voice(game, voice, NULL), FOLEY_VOICE_ENDED);
    foley_unload(game, clip);
    foley_free_curve(game, (foley_curve){id});
    foley_poll_event(game, NULL);
    foley_update(game);
}

TEST(null_and_stale_handles_are_harmless)
{
    foley *game = rig_start("");
    foley_clip gone = steady(game, 0.1, 1);
    foley_unload(game, gone);
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    const uint64_t ids[] = {0, 1, gone.id, UINT64_MAX};
    for (int i = 0; i < 4; i++) {
        call_everything(NULL, ids[i]);
        call_everything(game, ids[i]);
    }
    foley_close(NULL);
    assert_near(samples_at(rig_render(0.1), 100, LEFT), 0.5 * CENTRED, 1e-6);
}

TEST(struct_of_an_older_or_newer_size_is_read_and_written_only_so_far)
{
    foley *game = rig_start("");
    foley_sound older = *WITH(sound_of(steady(game, 0.5, 1)), s.size = offsetof(foley_sound, pitch),
                              s.gain = 0.5f, s.pitch = NAN);
    foley_voice voice = foley_loop(game, &older);
    assert_near(samples_at(rig_render(0.1), 100, LEFT), 0.25 * CENTRED, 1e-6);
    foley_voice_info info = {offsetof(foley_voice_info, offset), 0, 0, -7, -7};
    foley_get_voice(game, voice, &info);
    assert_true(info.position > 0.09 && info.offset == -7);
    struct {
        foley_sound sound;
        double later;
    } newer;
    foley_sound_init(&newer.sound, sizeof newer);
    newer.sound.clip = older.clip;
    assert_int_not_equal(foley_play(game, &newer.sound).id, 0);
}

TEST(child_of_fork_cannot_disturb_the_parent_and_exec_inherits_nothing)
{
    rig_start_daemon("");
    const char *before = process_run("ls /proc/self/fd | wc -l").text;
    foley *game = rig_game("game");
    foley_clip clip = steady(game, 0.5, 1);
    foley_loop(game, PLAIN(clip));
    pid_t child = fork();
    if (child == 0) {
        foley_unload(game, clip);
        bool refused = foley_stop_all(game, 0) == FOLEY_ERROR_STATE;
        foley_update(game);
        foley_close(game);
        _exit(!refused);
    }
    assert_int_equal(process_end(child, 0), 0);
    assert_near(samples_at(rig_render(0.1), 100, LEFT), 0.5 * CENTRED, 1e-6);
    assert_string_equal(process_run("ls /proc/self/fd | wc -l").text, before);
}

TEST(handle_of_one_connection_means_nothing_to_another)
{
    foley *one = rig_start(""), *other = rig_game("other");
    foley_clip clip = steady(one, 0.1, 1);
    foley_voice voice = foley_loop(one, PLAIN(clip));
    foley_voice others = foley_loop(other, PLAIN(steady(other, 0.2, 1)));
    assert_int_not_equal(voice.id, others.id);
    foley_stop(other, voice, 0);
    assert_int_equal(foley_loop(other, PLAIN(clip)).id, 0);
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.3 * CENTRED, 1e-6);
    rig_close_game(one);
    assert_int_not_equal(steady(rig_game("again"), 0.1, 1).id, clip.id);
}

RUN_TESTS(RIGGED(null_and_stale_handles_are_harmless),
          RIGGED(struct_of_an_older_or_newer_size_is_read_and_written_only_so_far),
          RIGGED(child_of_fork_cannot_disturb_the_parent_and_exec_inherits_nothing),
          RIGGED(handle_of_one_connection_means_nothing_to_another))
