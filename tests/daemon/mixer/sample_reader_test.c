/* A voice starts on the exact frame that was asked for, or on the frame after the voice that it follows. */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

TEST(clips_and_streams_start_on_the_exact_sample)
{
    foley *game = rig_start("");
    float *level = keep(calloc(4800, sizeof(float)));
    for (int i = 0; i < 4800; i++)
        level[i] = 0.5f;
    soundfile_save(&(struct soundfile){.frames = 4800, .samples = level}, sandbox_path("a.wav"));
    foley_clip clip = steady(game, 0.5, 0.1);
    const int delays[] = {0, 1, 255, 256, 700, 10007};
    for (int i = 0; i < 18; i++) {
        int delay = delays[i / 3];
        const foley_sound *sound = WITH(sound_of(clip), s.at = foley_clock(game) + (double)delay / RATE);
        foley_voice voice = i % 3 == 0   ? foley_play(game, sound)
                            : i % 3 == 1 ? foley_stream_file(game, sound, sandbox_path("a.wav"))
                                         : foley_stream_pcm(game, sound, RATE, 1, 0);
        if (i % 3 == 2 && foley_stream_push(game, voice, level, 4800, FOLEY_F32))
            foley_stream_end(game, voice);
        struct samples output = rig_render(96 * BLOCK_S);
        assert_int_equal(samples_onset(output, 0), delay);
        assert_near(samples_at(output, delay, LEFT), 0.5 * CENTRED, 1e-4);
        assert_int_equal(samples_last(output, 0), delay + 4799);
    }
}

TEST(start_that_has_passed_is_joined_part_way)
{
    foley *game = rig_start("");
    rig_render(192 * BLOCK_S);
    foley_play(game, WITH(sound_of(ruler(game, 3)), s.at = foley_clock(game) - 0.5));
    assert_near(heard_position(rig_render(0.2), 4800), 0.6, 1e-5);
}

static void check_follower(int rate)
{
    foley *game = rig_start("");
    float *wave = keep(calloc((size_t)rate, sizeof(float)));
    for (int i = 0; i < rate; i++)
        wave[i] = (float)(0.5 * sin(2 * M_PI * 100 * i / rate));
    size_t cut = (size_t)rate * 2525 / 10000, round = (size_t)rate / 2;
    foley_voice intro = foley_play(game, PLAIN(foley_load_pcm(game, wave, cut, FOLEY_F32, rate, 1)));
    foley_loop(game,
               WITH(sound_of(foley_load_pcm(game, wave + cut, round, FOLEY_F32, rate, 1)), s.after = intro));
    struct samples output = rig_render(1.5);
    assert_between(samples_largest_step(output), 0,
                   1.5 * samples_largest_step(samples_part(output, 0.05, 0.2)));
    assert_near(samples_level(output, LEFT, 100), 0.5 * CENTRED, 0.002);
}

TEST(follower_starts_without_a_gap)
{
    check_follower(RATE);
}

TEST(resampled_follower_starts_without_a_gap)
{
    check_follower(22050);
}

RUN_TESTS(RIGGED(clips_and_streams_start_on_the_exact_sample),
          RIGGED(start_that_has_passed_is_joined_part_way), RIGGED(follower_starts_without_a_gap),
          RIGGED(resampled_follower_starts_without_a_gap))
