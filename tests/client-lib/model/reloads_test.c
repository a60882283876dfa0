/* Reloading: a clip gets a new sound under its handle, or keeps its old one. */
#include "client-lib/src/model/model.h"
#include "tests/support/decoders.h"
#include "tests/support/library_view.h"
#include "tests/support/soundfile.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH sandbox_path("a.wav")
#define SAVE(...) soundfile_save(&(struct soundfile){__VA_ARGS__}, PATH)

static foley_clip loop_file(foley *game)
{
    foley_clip clip = foley_load_file(game, PATH);
    foley_loop(game, PLAIN(clip));
    rig_render(0.05);
    assert_int_equal(next_event(game, FOLEY_EVENT_LOADED).clip.id, clip.id);
    return clip;
}

static void reload_file(foley *game, foley_clip clip)
{
    assert_int_equal(foley_reload(game, clip, NULL), FOLEY_OK);
}

static void reload_pcm(foley *game, foley_clip clip, const float *samples, double seconds)
{
    foley_data data = FOLEY_DATA_INIT;
    data.format = FOLEY_F32;
    data.bytes = samples;
    data.length = (uint64_t)llround(seconds * RATE) * sizeof(float);
    data.rate = RATE;
    data.channels = 1;
    assert_int_equal(foley_reload(game, clip, &data), FOLEY_OK);
}

static void reload_level(foley *game, foley_clip clip, float level, double seconds)
{
    float *samples = keep(calloc((size_t)(seconds * RATE) + 1, sizeof(float)));
    for (int i = 0; i <= seconds * RATE; i++)
        samples[i] = level;
    reload_pcm(game, clip, samples, seconds);
}

static double last_level(double seconds)
{
    struct samples output = rig_render(seconds);
    return (double)samples_at(output, output.frames - 1, LEFT) / CENTRED;
}

static void restart(void)
{
    rig_outage(0.3);
    rig_start("");
}

static void assert_no_event(foley *game)
{
    for (foley_event event = FOLEY_EVENT_INIT; foley_poll_event(game, &event);)
        if (event.type != FOLEY_EVENT_CONNECTED && event.type != FOLEY_EVENT_DISCONNECTED)
            fail_msg("an event of type %d: %s", event.type, event.message);
}

TEST(loop_goes_on_with_a_sound_of_any_shape_without_a_click)
{
    const struct soundfile sounds[] = {
        {.hz = 300, .frames = 1600},
        {.hz = 200, .rate = 22050, .frames = 22050},
        {.hz = 400, .channels = 2, .frames = 2400},
        {.hz = 100, .rate = 96000, .frames = 9000, .loop_start = 960, .loop_end = 2880},
    };
    foley *game = rig_start("");
    for (int is_positioned = 0; is_positioned < 2; is_positioned++) {
        SAVE(.hz = 500);
        foley_clip clip = foley_load_file(game, PATH);
        foley_voice voice = foley_loop(game, is_positioned ? AT(clip, 0, 0, -1) : PLAIN(clip));
        rig_render(0.1013);
        next_event(game, FOLEY_EVENT_LOADED);
        for (const struct soundfile *sound = sounds; sound < sounds + 4; sound++) {
            double old_hz = sound == sounds ? 500 : sound[-1].hz;
            soundfile_save(sound, PATH);
            reload_file(game, clip);
            int64_t before = rig.frames_read - 1;
            struct samples settled = samples_part(rig_render(0.15), 0.05, 0.15);
            assert_between(samples_level(settled, LEFT, sound->hz), 0.25, 0.51);
            assert_between(samples_level(settled, LEFT, old_hz), 0, 0.002);
            assert_between(samples_largest_step(rig_output(before)), 0, 0.5 * 2 * M_PI * 500 / RATE);
            assert_between(samples_longest_gap(rig_output(before), 0.02), 0, RATE / 400.0);
            foley_event event = next_event(game, FOLEY_EVENT_LOADED);
            assert_int_equal(event.clip.id, clip.id);
            assert_near(event.duration, (double)sound->frames / event.rate, 1e-9);
        }
        assert_contains(process_run(FOLEYCTL " voices").text, "after 4 reloads");
        assert_no_event(game);
        foley_stop(game, voice, 0);
        foley_unload(game, clip);
        rig_render(0.05);
        assert_int_equal(rig_status("clients.1.clips"), 0);
    }
}

TEST(loop_keeps_its_offset_and_comes_back_with_the_new_sound)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.5, 0.1);
    foley_voice voice = foley_loop(game, PLAIN(clip));
    rig_render(0.32);
    reload_pcm(game, clip, ruler_samples(0.25), 0.25);
    assert_near(heard_position(rig_render(0.08), -1), 0.15, 0.0002);
    foley_voice_info info = FOLEY_VOICE_INFO_INIT;
    foley_get_voice(game, voice, &info);
    assert_near(info.position, 0.15, 0.006);
    assert_near(info.duration, 0.25, 1e-9);
    restart();
    assert_near(heard_position(rig_render(0.1), -1), 0.05, 0.006);
}

TEST(voice_keeps_the_repeats_that_it_had_left)
{
    foley *game = rig_start("");
    for (int in_outage = 0; in_outage < 2; in_outage++) {
        foley_clip clip = steady(game, 0.5, 0.2);
        foley_voice voice = foley_loop(game, WITH(sound_of(clip), s.repeat = 5));
        rig_render(0.425);
        if (in_outage)
            rig_outage(0);
        reload_level(game, clip, 0.25f, 0.05);
        if (in_outage)
            rig_start("");
        struct samples output = rig_render(0.2);
        assert_near((double)samples_last(output, 0.1) / RATE, 0.125, 0.006);
        assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);
    }
}

TEST(one_shot_past_the_new_end_fades_out_and_a_fading_voice_fades_on)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.5, 1);
    foley_voice voice = foley_play(game, PLAIN(clip));
    rig_render(0.2);
    int64_t before = rig.frames_read - 1;
    reload_level(game, clip, 0.25f, 0.1);
    assert_near(last_level(0.05), 0, 0);
    assert_between(samples_largest_step(rig_output(before)), 0, 0.001);
    assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);

    voice = foley_loop(game, PLAIN(clip));
    rig_render(0.05);
    foley_stop(game, voice, 1);
    rig_render(0.1);
    reload_level(game, clip, 0.5f, 0.1);
    assert_near(last_level(0.1), 0.4, 0.01);
}

TEST(virtual_paused_and_scheduled_voices_and_members_of_a_set_get_the_new_sound)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.01, 1);
    foley_clip set =
        foley_make_variations(game, &(foley_variations){sizeof(foley_variations), 1, &clip, 1, 1, 1, 1, 0});
    foley_loop(game, PLAIN(set));
    foley_voice silent = foley_loop(game, WITH(sound_of(clip), s.gain = 0));
    foley_voice paused = foley_loop(game, WITH(sound_of(clip), s.paused = 1));
    foley_loop(game, WITH(sound_of(clip), s.at = foley_clock(game) + 0.15));
    rig_render(0.05);
    assert_int_equal(foley_reload(game, set, NULL), FOLEY_ERROR_INVALID);
    assert_int_equal(foley_reload(game, clip, NULL), FOLEY_ERROR_INVALID);
    reload_level(game, clip, 0.1f, 0.3);
    foley_unload(game, clip);
    assert_int_equal(foley_reload(game, clip, NULL), FOLEY_ERROR_NOT_FOUND);
    assert_near(last_level(0.05), 0.1, 1e-5);
    foley_set_gain(game, silent, 1, 0);
    foley_set_paused(game, paused, 0);
    foley_play(game, PLAIN(set));
    assert_near(last_level(0.1), 0.5, 1e-5);
}

static void overwrite_in_place(void)
{
    file_write(PATH, "no sound", 8);
}

static void rename_over(void)
{
    file_write(sandbox_path("b.wav"), "no sound", 8);
    assert_int_equal(rename(sandbox_path("b.wav"), PATH), 0);
}

static void remove_file(void)
{
    assert_int_equal(unlink(PATH), 0);
}

/* The first sound is copied in several pieces. The last would be louder if its LFE became a centre. */
TEST(bad_file_leaves_the_old_sound_even_after_a_restart)
{
    static const int with_lfe[] = {SF_CHANNEL_MAP_LEFT, SF_CHANNEL_MAP_RIGHT, SF_CHANNEL_MAP_LFE};
    const struct {
        void (*damage)(void);
        struct soundfile sound;
    } cases[] = {
        {overwrite_in_place, {.frames = 300000}},
        {rename_over, {.format = SOUNDFILE_WAV_FLOAT, .channels = 2}},
        {remove_file, {.format = SF_FORMAT_WAVEX | SF_FORMAT_PCM_24, .channels = 3, .channel_map = with_lfe}},
    };
    foley *game = rig_start("");
    for (int i = 0; i < 3; i++) {
        struct soundfile sound = cases[i].sound;
        sound.hz = 375;
        sound.loop_start = 1000;
        sound.loop_end = 1000 + BLOCK;
        soundfile_save(&sound, PATH);
        foley_clip clip = loop_file(game);
        double level = samples_level(rig_render(0.064), LEFT, 375);
        foley_clip_info before = FOLEY_CLIP_INFO_INIT, after = FOLEY_CLIP_INFO_INIT;
        foley_get_clip(game, clip, &before);

        cases[i].damage();
        reload_file(game, clip);
        assert_near(samples_level(rig_render(0.064), LEFT, 375), level, 1e-6);
        foley_event event = next_event(game, FOLEY_EVENT_ERROR);
        assert_int_equal(event.clip.id, clip.id);
        assert_contains(event.message, "a.wav: ");
        restart();
        assert_near(samples_level(samples_part(rig_render(0.128), 0.064, 0.128), LEFT, 375), level, 1e-6);
        assert_int_equal(foley_get_clip(game, clip, &after), FOLEY_OK);
        assert_memory_equal(&before, &after, sizeof before);
        assert_no_event(game);

        SAVE(.hz = 1000);
        reload_file(game, clip);
        assert_near(settled_level(1000), 0.5, 0.001);
        foley_stop_all(game, 0);
        foley_unload(game, clip);
        next_event(game, FOLEY_EVENT_ENDED);
    }
}

TEST(only_the_last_of_several_reloads_counts)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.5, 0.1);
    foley_loop(game, PLAIN(clip));
    rig_render(0.05);
    next_event(game, FOLEY_EVENT_LOADED);
    kill(rig.pid, SIGSTOP);
    for (int i = 1; i <= 20; i++) {
        reload_level(game, clip, (float)i / 100, 0.1);
        if (i % 2)
            foley_update(game);
    }
    foley_status status = FOLEY_STATUS_INIT;
    foley_get_status(game, &status);
    kill(rig.pid, SIGCONT);
    assert_int_equal(status.loading, 1);
    assert_near(last_level(0.05), 0.2, 1e-6);
    assert_int_equal(next_event(game, FOLEY_EVENT_LOADED).clip.id, clip.id);
    assert_no_event(game);
    assert_int_equal(rig_status("clients.1.clips"), 1);

    /* These finish, one in each block, while the earlier ones are still fading. */
    int64_t before = rig.frames_read - 1;
    for (int i = 1; i <= 10; i++) {
        reload_level(game, clip, i % 2 ? 0.4f : 0.2f, 0.1);
        rig_render(BLOCK_S);
    }
    assert_near(last_level(0.05), 0.2, 1e-6);
    assert_between(samples_largest_step(rig_output(before)), 0, 0.002);
}

TEST(reload_overtakes_a_load_that_is_still_running)
{
    foley *game = rig_start("");
    foley_clip clip = foley_load_file(game, save_slow_file("slow.wav", 3));
    foley_loop(game, PLAIN(clip));
    AWAIT((foley_update(game), decoder_holding("slow.wav")));
    reload_level(game, clip, 0.25f, 0.1);
    assert_near(last_level(0.05), 0.25, 1e-6);
    assert_near(next_event(game, FOLEY_EVENT_LOADED).duration, 0.1, 1e-9);
    assert_no_event(game);
    AWAIT(rig_status("clients.1.memory_bytes") < 1 << 20);
}

TEST(reload_in_an_outage_is_heard_instead_of_the_old_sound_unless_it_fails)
{
    foley *game = rig_start("");
    SAVE(.hz = 500);
    foley_clip clip = loop_file(game);
    rig_outage(0.1);
    remove_file();
    reload_level(game, clip, 0.25f, 0.1);
    rig_start("");
    assert_near(last_level(0.05), 0.25, 1e-6);
    assert_int_equal(next_event(game, FOLEY_EVENT_LOADED).clip.id, clip.id);
    assert_no_event(game);

    rig_outage(0.1);
    foley_data data = FOLEY_DATA_INIT;
    data.path = PATH;
    foley_reload(game, clip, &data);
    assert_int_equal(next_event(game, FOLEY_EVENT_ERROR).result, FOLEY_ERROR_NOT_FOUND);
    overwrite_in_place();
    foley_reload(game, clip, &data);
    rig_start("");
    assert_near(last_level(0.05), 0.25, 1e-6);
    assert_int_equal(next_event(game, FOLEY_EVENT_ERROR).result, FOLEY_ERROR_BAD_FILE);
}

TEST(reload_revives_a_clip_that_failed_and_its_emitters)
{
    foley *game = rig_start("");
    foley_emitter emitter = FOLEY_EMITTER_INIT;
    emitter.flat = 1;
    for (int is_missing = 1; is_missing >= 0; is_missing--) {
        if (!is_missing)
            overwrite_in_place();
        emitter.clip = foley_load_file(game, PATH);
        foley_set_loops(game, &emitter, 1);
        assert_near(settled_level(500), 0, 1e-6);
        SAVE(.hz = 500);
        reload_file(game, emitter.clip);
        foley_wait_loaded(game, TIMEOUT_S);
        foley_set_loops(game, &emitter, 1);
        assert_near(settled_level(500), 0.5, 0.001);
    }
}

TEST(queue_plays_a_clip_as_it_was_queued_and_is_measured_again_after_a_restart)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.5, 0.2);
    foley_voice queue = foley_queue(game, PLAIN(clip));
    foley_enqueue(game, queue, clip);
    rig_render(0.02);
    reload_level(game, clip, 0.25f, 0.5);
    assert_near(last_level(0.03), 0.5, 1e-6);
    rig_outage(0);
    rig_start("");
    assert_near(last_level(0.4), 0.25, 1e-6);
    assert_int_equal(foley_queued(game, queue), 2);
    assert_near(last_level(0.2), 0.25, 1e-6);
    assert_int_equal(foley_queued(game, queue), 1);
}

TEST(both_sounds_count_against_the_quotas_until_the_reload_is_over)
{
    foley *game = rig_start("--client-memory 1MiB");
    foley_clip clip = steady(game, 0.5, 2);
    foley_loop(game, PLAIN(clip));
    rig_render(0.05);
    reload_level(game, clip, 0.25f, 4);
    assert_near(last_level(0.05), 0.5, 1e-6);
    foley_event event = next_event(game, FOLEY_EVENT_ERROR);
    assert_int_equal(event.result, FOLEY_ERROR_QUOTA);
    assert_contains(event.message, "--client-memory");
    for (int i = 1; i <= 4; i++) {
        reload_level(game, clip, (float)i / 10, 2);
        assert_near(last_level(0.05), i / 10.0, 1e-6);
    }

    for (int count = 1; count < LIMIT_CLIPS; count++)
        foley_make_variations(game, &(foley_variations){sizeof(foley_variations), 1, &clip, 1, 1, 1, 1, 0});
    SAVE(.hz = 500);
    foley_data data = FOLEY_DATA_INIT;
    data.path = PATH;
    assert_int_equal(foley_reload(game, clip, &data), FOLEY_ERROR_QUOTA);
    assert_contains(foley_last_error(), "a reload counts as one");
}

TEST(game_that_never_updates_hears_its_reload)
{
    rig_start_daemon("--clock real");
    foley *game = foley_open("threaded", &(foley_options){sizeof(foley_options), 1, NULL});
    foley_clip clip = steady(game, 0.1, 0.1);
    foley_loop(game, PLAIN(clip));
    AWAIT(samples_peak(rig_output(0)) > 0.05);
    /* The thread has long sent the call when so much sound has loaded. */
    reload_level(game, clip, 0.5f, 30);
    AWAIT(samples_peak(rig_output(0)) > 0.3);
    foley_close(game);
}

TEST(daemon_refuses_a_reload_or_samples_that_it_cannot_give)
{
    rig_start_daemon("");
    rig_wire_tone(1, 500, 0.1, 0.5);
    rig_wire_tone(2, 700, 0.1, 0.5);
    rig_call("variations", "{'clip':3,'clips':[1]}");
    rig_call("loop", "{'voice':1,'clip':3}");
    assert_contains(rig_refusal("reload", "{'clip':1,'from':9}"), "from: there is no clip 9");
    assert_contains(rig_refusal("reload", "{'clip':2,'from':1}"), "from: 1 is in use");
    assert_contains(rig_refusal("reload", "{'clip':2,'from':2}"), "from: 2 is in use");
    assert_contains(rig_refusal("reload", "{'clip':3,'from':2}"), "is a variation set");
    assert_contains(rig_refusal("samples", "{'clip':1,'first':4800}"), "only 4800 frames");
    assert_contains(rig_refusal("clip", "{'clip':4,'data':'ab','speakers':'a'}"),
                    "speakers: 97 is not between");
    assert_contains(rig_refusal("clip", "{'clip':4,'data':'ab','speakers':'abcdefghi'}"),
                    "at most 8 channels");
    rig_call("reload", "{'clip':1,'from':2}");
    assert_near(settled_level(700), 0.5, 0.001);
    assert_contains(rig_refusal("samples", "{'clip':2}"), "there is no clip 2");
}

static int64_t stored_bytes(foley *game)
{
    struct stat file;
    fstat(library_model(game)->assets.store.fd, &file);
    return file.st_blocks * 512;
}

TEST(bytes_of_an_unloaded_clip_stay_until_the_daemon_has_stopped_loading_them)
{
    foley *game = rig_start("");
    kill(rig.pid, SIGSTOP);
    foley_clip clip = steady(game, 0.5, 10);
    foley_update(game);
    foley_unload(game, clip);
    int64_t kept_bytes = stored_bytes(game);
    kill(rig.pid, SIGCONT);
    assert_between(kept_bytes, 10 * RATE * sizeof(float), INT32_MAX);
    AWAIT((foley_update(game), !stored_bytes(game)));
    assert_null(strstr(rig_log(), "shrunk"));
}

RUN_TESTS(RIGGED(loop_goes_on_with_a_sound_of_any_shape_without_a_click),
          RIGGED(loop_keeps_its_offset_and_comes_back_with_the_new_sound),
          RIGGED(voice_keeps_the_repeats_that_it_had_left),
          RIGGED(one_shot_past_the_new_end_fades_out_and_a_fading_voice_fades_on),
          RIGGED(virtual_paused_and_scheduled_voices_and_members_of_a_set_get_the_new_sound),
          RIGGED(bad_file_leaves_the_old_sound_even_after_a_restart),
          RIGGED(only_the_last_of_several_reloads_counts),
          RIGGED(reload_overtakes_a_load_that_is_still_running),
          RIGGED(reload_in_an_outage_is_heard_instead_of_the_old_sound_unless_it_fails),
          RIGGED(reload_revives_a_clip_that_failed_and_its_emitters),
          RIGGED(queue_plays_a_clip_as_it_was_queued_and_is_measured_again_after_a_restart),
          RIGGED(both_sounds_count_against_the_quotas_until_the_reload_is_over),
          RIGGED(game_that_never_updates_hears_its_reload),
          RIGGED(daemon_refuses_a_reload_or_samples_that_it_cannot_give),
          RIGGED(bytes_of_an_unloaded_clip_stay_until_the_daemon_has_stopped_loading_them))
