/* The library under misuse: bad handles, threads, fork, and a daemon that talks nonsense. */
#include "protocol/wire/socket.h"
#include "tests/support/rig.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/socket.h>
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

struct crowd {
    foley *game;
    atomic_int started, ended;
    atomic_bool leaving;
};

static size_t generate(void *user, float *samples, size_t frames)
{
    samples[0] = (float)fmod(foley_clock(user), 1);
    return frames;
}

static void count_ends(struct crowd *crowd)
{
    for (foley_event event = FOLEY_EVENT_INIT; foley_poll_event(crowd->game, &event);)
        crowd->ended += event.type == FOLEY_EVENT_ENDED;
}

static void *play_busily(void *argument)
{
    static const float samples[480] = {0.1f};
    struct crowd *crowd = argument;
    foley *game = crowd->game;
    for (int i = 0; !crowd->leaving; i++) {
        foley_clip clip = foley_load_pcm(game, samples, 480, FOLEY_F32, RATE, 1);
        foley_voice voice = foley_play(game, AT(clip, 1, 0, 0));
        foley_voice stream = foley_stream_generator(
            game, NULL, &(foley_generator){sizeof(foley_generator), 8000, 1, 0.05f, generate, NULL, game});
        crowd->started += (voice.id != 0) + (stream.id != 0);
        foley_set_gain(game, voice, 0.5f, 0.1);
        i % 4 ? foley_update(game) : (void)foley_wait_loaded(game, 0.01);
        foley_get_voice(game, voice, NULL);
        foley_stop(game, stream, 0);
        foley_unload(game, clip);
        count_ends(crowd);
    }
    return NULL;
}

TEST(many_threads_share_a_connection_through_a_restart)
{
    rig_start_daemon("--clock real --output null");
    static struct crowd crowd;
    crowd.game = rig.games[rig.game_count++] =
        foley_open("crowd", &(foley_options){sizeof(foley_options), true, NULL});
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, play_busily, &crowd);
    AWAIT(rig_status("voices.started") > 300);
    assert_int_equal(rig_kill(SIGTERM), 0);
    rig_start_daemon("--clock real --output null");
    AWAIT(rig_status("voices.started") > 300);
    crowd.leaving = true;
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    AWAIT((count_ends(&crowd), crowd.ended == crowd.started));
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

TEST(poll_loop_is_woken_by_its_descriptor_and_timeout)
{
    rig_start_daemon("--clock real --output null");
    foley *game = rig.games[rig.game_count++] = foley_open("poller", NULL);
    int fd = foley_fd(game), turns = 0;
    foley_voice voice = foley_play(game, PLAIN(steady(game, 0.1, 0.2)));
    for (; foley_get_voice(game, voice, NULL) != FOLEY_VOICE_ENDED; turns++) {
        int timeout_ms = foley_timeout_ms(game);
        assert_true(poll(&(struct pollfd){fd, POLLIN, 0}, 1, timeout_ms < 0 ? 1000 * TIMEOUT_S : timeout_ms) >
                        0 ||
                    timeout_ms >= 0);
        foley_update(game);
    }
    assert_between(turns, 2, 100);
    assert_int_equal(foley_timeout_ms(game), -1);
}

TEST(nonsense_from_the_socket_is_an_outage_like_any_other)
{
    struct socket_places places;
    struct fault fault;
    socket_find(&places, NULL, &fault);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), peer = -1;
    assert_int_equal(bind(listener, (struct sockaddr *)&places.addresses[0], sizeof places.addresses[0]), 0);
    listen(listener, 8);
    foley *game = rig_game("game");
    foley_loop(game, PLAIN(steady(game, 0.5, 1)));
    const char *cases[][2] = {{"220 mail ready\r\n", "not MessagePack-RPC"},
                              {"\xdd\xff\xff\xff\xff", "at most"},
                              {"\x94\x01\x01\xc0\x07", "not foleyd"}};
    for (int i = 0; i < 3; i++) {
        foley_status status = FOLEY_STATUS_INIT;
        AWAIT((foley_update(game), peer = accept(listener, NULL, NULL)) >= 0);
        socket_send(peer, cases[i][0], strlen(cases[i][0]), NULL, 0);
        AWAIT((foley_update(game), foley_get_status(game, &status), strstr(status.problem, cases[i][1])));
        close(peer);
    }
    close(listener);
    rig_start("");
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.5 * CENTRED, 1e-6);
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
          RIGGED(many_threads_share_a_connection_through_a_restart),
          RIGGED(child_of_fork_cannot_disturb_the_parent_and_exec_inherits_nothing),
          RIGGED(poll_loop_is_woken_by_its_descriptor_and_timeout),
          RIGGED(nonsense_from_the_socket_is_an_outage_like_any_other),
          RIGGED(handle_of_one_connection_means_nothing_to_another))
