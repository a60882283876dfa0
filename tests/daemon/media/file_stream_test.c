/* Files that the daemon reads and decodes while they play. */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <unistd.h>

static const char *save_ruler(double seconds)
{
    struct soundfile file = {
        .format = SOUNDFILE_WAV_FLOAT, .frames = llround(seconds * RATE), .samples = ruler_samples(seconds)};
    soundfile_save(&file, sandbox_path("ruler.wav"));
    return sandbox_path("ruler.wav");
}

TEST(file_stream_plays_on_while_the_game_is_frozen)
{
    foley *game = rig_start("");
    foley_stream_file(game, NULL, save_ruler(8));
    foley_wait_loaded(game, TIMEOUT_S);
    rig_call("advance", "{'frames': %d}", 9 * RATE);
    struct samples output = rig_output(0);
    for (int frame = 0; frame < 8 * RATE; frame += 97)
        assert_near(heard_position(output, frame), (double)frame / RATE, 1e-5);
    assert_int_equal(samples_last(output, 0), 8 * RATE - 1);
}

TEST(file_stream_pauses_and_seeks_exactly_both_ways)
{
    foley *game = rig_start("");
    foley_voice voice =
        foley_stream_file(game, WITH(sound_of((foley_clip){0}), s.offset = 3), save_ruler(20));
    assert_near(heard_position(rig_render(48 * BLOCK_S), 4800), 3.1, 1e-5);
    const double targets[] = {17, 1.5, 1.9, 0};
    for (int i = 0; i < 4; i++) {
        foley_seek(game, voice, targets[i]);
        assert_near(heard_position(rig_render(48 * BLOCK_S), 4800), targets[i] + 0.1, 1e-5);
    }
    foley_set_paused(game, voice, true);
    rig_render(480 * BLOCK_S);
    foley_set_paused(game, voice, false);
    assert_near(heard_position(rig_render(0.2), 4800), 48 * BLOCK_S + 0.1, 1e-5);
}

TEST(positioned_stream_pans_and_falls_off_as_a_clip_does)
{
    foley *game = rig_start("");
    soundfile_save(&(struct soundfile){.frames = 4800}, sandbox_path("a.wav"));
    const foley_sound *sound = AT(foley_load_file(game, sandbox_path("a.wav")), -8, 0, -3);
    foley_play(game, sound);
    struct samples clip = rig_render(48 * BLOCK_S);
    foley_stream_file(game, sound, sandbox_path("a.wav"));
    assert_true(samples_rms(clip, LEFT) > 2 * samples_rms(clip, RIGHT));
    assert_near(samples_difference(rig_render(48 * BLOCK_S), clip), 0, 1e-6);
}

TEST(stream_of_a_file_that_shrinks_ends_as_failed)
{
    foley *game = rig_start("");
    const char *path = save_ruler(10);
    foley_stream_file(game, NULL, path);
    rig_render(0.5);
    assert_int_equal(truncate(path, 1000), 0);
    assert_between((double)samples_last(rig_render(4), 0) / RATE, 0.5, 2);
    foley_event ended = next_event(game, FOLEY_EVENT_ENDED);
    assert_int_equal(ended.reason, FOLEY_END_FAILED);
    assert_contains(ended.message, "ruler.wav: the file has shrunk");
}

TEST(stream_of_a_file_that_is_overwritten_fades_out_and_names_the_cause)
{
    foley *game = rig_start("");
    const char *path = sandbox_path("music.wav");
    soundfile_save(&(struct soundfile){.frames = 20 * RATE, .hz = 100}, path);
    foley_stream_file(game, NULL, path);
    double step = samples_largest_step(rig_render(0.5));
    soundfile_save(&(struct soundfile){SOUNDFILE_WAV_FLOAT, .frames = 20 * RATE, .hz = 3000}, path);
    struct samples output = rig_render(5);
    assert_between(samples_largest_step(output), 0, 1.1 * step);
    assert_between((double)samples_last(output, 0) / RATE, 0.5, 2);
    foley_event ended = next_event(game, FOLEY_EVENT_ENDED);
    assert_int_equal(ended.reason, FOLEY_END_FAILED);
    assert_contains(ended.message, "music.wav: the file has shrunk or was overwritten");
}

TEST(stream_of_an_hour_takes_no_more_memory_than_one_of_a_minute)
{
    foley *game = rig_start("");
    foley_data data = FOLEY_DATA_INIT;
    data.path = sandbox_path("hour.raw");
    data.format = FOLEY_S16;
    data.rate = RATE;
    data.channels = 2;
    file_write(data.path, "\0\100\0\100", 4);
    assert_int_equal(truncate(data.path, (off_t)3600 * RATE * 4), 0);
    foley_stream(game, NULL, &data);
    assert_near(samples_at(rig_render(3), 0, LEFT), 0.5, 1e-6);
    assert_near(next_event(game, FOLEY_EVENT_LOADED).duration, 3600, 1e-9);
    assert_between(rig_status("memory_bytes"), 1, 1 << 20);
}

RUN_TESTS(RIGGED(file_stream_plays_on_while_the_game_is_frozen),
          RIGGED(file_stream_pauses_and_seeks_exactly_both_ways),
          RIGGED(positioned_stream_pans_and_falls_off_as_a_clip_does),
          RIGGED(stream_of_a_file_that_shrinks_ends_as_failed),
          RIGGED(stream_of_a_file_that_is_overwritten_fades_out_and_names_the_cause),
          RIGGED(stream_of_an_hour_takes_no_more_memory_than_one_of_a_minute))
