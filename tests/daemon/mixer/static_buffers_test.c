/* Short clips play from static buffers. With enough silence added, a clip is too long for that, and so shows
 * what should be heard. */
#include "daemon/mixer/static_buffers.h"
#include "tests/support/rig.h"

#include <signal.h>

/* The clips have more chunks than there are buffers, so they take each other's places. */
enum { CHUNK = 4 * BLOCK, CLIPS = 60, SOUND_FRAMES = 12 * CHUNK - 100, FILTERED_CHANNEL = 1 };

static foley_data noise(int number, int frames)
{
    int channels = number % 5 ? 1 : 2;
    float *samples = keep(calloc((size_t)frames * (size_t)channels, sizeof(float)));
    unsigned short seed[3] = {(unsigned short)number, 7, 9};
    for (int i = 0; i < SOUND_FRAMES * channels; i++)
        samples[i] = (float)(erand48(seed) - 0.5) / 50;
    foley_data data = FOLEY_DATA_INIT;
    data.format = FOLEY_F32;
    data.bytes = samples;
    data.length = (uint64_t)(frames * channels) * sizeof(float);
    data.rate = RATE;
    data.channels = channels;
    return data;
}

static foley_clip load_noise(foley *game, int number, int frames)
{
    foley_data data = noise(number, frames);
    return foley_load(game, &data);
}

/* Each of these makes a voice's samples differ from its clip's. */
static foley_sound vary(foley_sound sound, int turn)
{
    sound.offset = turn % 7 == 1 ? 0.01 : turn % 7 == 2 ? (double)CHUNK / RATE : 0;
    sound.channel = turn % 7 == 3 ? FILTERED_CHANNEL : 0;
    sound.pan = turn % 7 == 4 ? 0.5f : 0;
    sound.pitch = turn % 7 == 5 ? 4 : 0.875f;
    return sound;
}

static struct samples play_shots(int clip_frames)
{
    foley *game = rig_start("--tiers off --voices 400");
    foley_clip clips[CLIPS];
    for (int i = 0; i < CLIPS; i++)
        clips[i] = load_noise(game, i, clip_frames);
    foley_voice last = {0};
    for (int turn = 0; turn < 240; turn++) {
        int number = turn % 2 ? turn / 2 % CLIPS : turn % 3;
        if (turn % 11 == 0)
            foley_stop(game, last, 0);
        last =
            foley_play(game, WITH(vary(sound_at(clips[number], 1, 0, -1), turn), s.positioned = number % 5));
        if (turn % 40 == 20)
            foley_set_channel_lowpass_hz(game, FILTERED_CHANNEL, turn % 80 == 20 ? 2000 : 0, 0);
        if (turn == 150) {
            foley_unload(game, clips[1]);
            clips[1] = load_noise(game, CLIPS + 1, clip_frames);
        }
        if (turn == 100) {
            foley_data other = noise(CLIPS + 2, clip_frames);
            assert_int_equal(foley_reload(game, clips[2], &other), FOLEY_OK);
            assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
        }
        rig_render(BLOCK_S);
    }
    struct samples output = rig_output(0);
    rig_close_game(game);
    rig_kill(SIGTERM);
    return output;
}

TEST(shots_sound_the_same_from_static_buffers)
{
    struct samples shared = play_shots(SOUND_FRAMES + 8 * CHUNK);
    struct samples copied = play_shots((STATIC_CHUNKS_A_CLIP + 1) * CHUNK);
    assert_true(samples_peak(copied) > 0.03);
    assert_near(samples_difference(shared, copied), 0, 1e-6);
}

TEST(shot_that_is_made_a_loop_goes_on_with_its_start)
{
    foley *game = rig_start("--tiers off");
    foley_voice voice = foley_play(game, WITH(sound_at(tone(game, 500, 0.2, 0.5), 0, 0, -1), s.pitch = 0.5f));
    rig_render(0.1);
    assert_int_equal(foley_set_looping(game, voice, true), FOLEY_OK);
    struct samples output = rig_render(0.8);
    assert_true(samples_longest_gap(output, 0.01) < 10);
    assert_near(samples_pitch(output, LEFT), 250, 1);
    assert_true(samples_largest_step(output) < 0.02);
}

RUN_TESTS(RIGGED(shots_sound_the_same_from_static_buffers),
          RIGGED(shot_that_is_made_a_loop_goes_on_with_its_start))
