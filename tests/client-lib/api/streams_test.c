/* Streams that the game feeds, by pushing samples or through a generator. */
#include "tests/support/rig.h"

struct sine {
    int64_t frame;
    bool dry;
    int releases;
};

static size_t generate(void *user, float *samples, size_t frames)
{
    struct sine *sine = user;
    for (size_t i = 0; i < frames && !sine->dry; i++)
        samples[2 * i] = samples[2 * i + 1] =
            (float)(0.5 * cos(2 * M_PI * 100 * (double)sine->frame++ / RATE));
    return sine->dry ? 0 : frames;
}

static void release(void *user)
{
    ((struct sine *)user)->releases++;
}

static foley_voice start_sine(foley *game, struct sine *sine, const foley_sound *sound)
{
    *sine = (struct sine){0};
    return foley_stream_generator(
        game, sound, &(foley_generator){sizeof(foley_generator), RATE, 2, 0.19f, generate, release, sine});
}

#define OWN_STEP (0.5 * 2 * M_PI * 100 / RATE)

TEST(generator_stream_is_exact_endless_and_released)
{
    foley *game = rig_start("");
    static struct sine sine;
    foley_voice voice = start_sine(game, &sine, NULL);
    struct samples output = rig_render(3);
    for (int frame = 0; frame < output.frames; frame++)
        assert_near(samples_at(output, frame, RIGHT), 0.5 * cos(2 * M_PI * 100 * frame / RATE), 1e-6);
    assert_between(sine.frame - output.frames, 0.16 * RATE, 0.2 * RATE);
    foley_set_gain(game, voice, 0.5f, 0);
    assert_near(samples_peak(samples_part(rig_render(0.1), 0.05, 0.1)), 0.25, 0.001);
    foley_stop(game, voice, 0);
    foley_update(game);
    assert_int_equal(sine.releases, 1);
}

static void check_starving(float pitch)
{
    foley *game = rig_start("");
    static struct sine sine;
    foley_voice voice = start_sine(game, &sine, WITH(sound_of((foley_clip){0}), s.pitch = pitch));
    for (int i = 0; i < 40; i++) {
        rig_render(0.2 + 0.0071 * i);
        sine.dry = true;
        assert_near(samples_peak(samples_part(rig_render(0.5), 0.25, 0.5)), 0, 0);
        assert_int_equal(foley_get_voice(game, voice, NULL), FOLEY_VOICE_WAITING);
        sine.dry = false;
    }
    assert_near(samples_peak(samples_part(rig_render(0.1), 0.05, 0.1)), 0.5, pitch == 1 ? 0.001 : 0.005);
    assert_between(samples_largest_step(rig_output(pitch == 1 ? 1 : BLOCK)), 0, 2 * OWN_STEP);
}

TEST(starved_stream_fades_keeps_its_voice_and_goes_on)
{
    check_starving(1);
}

TEST(starved_stream_fades_when_it_is_resampled_too)
{
    check_starving(0.87f);
}

TEST(paused_stream_stays_paused_when_data_comes)
{
    foley *game = rig_start("");
    foley_voice voice =
        foley_stream_pcm(game, WITH(sound_of((foley_clip){0}), s.paused = true), RATE, 1, 0.5);
    assert_int_equal(foley_stream_room(game, voice), RATE / 2);
    assert_int_equal(foley_stream_push(game, voice, ruler_samples(1), RATE, FOLEY_F32), RATE / 2);
    assert_near(samples_peak(rig_render(48 * BLOCK_S)), 0, 0);
    foley_set_paused(game, voice, false);
    foley_stream_end(game, voice);
    struct samples output = rig_render(0.6);
    assert_near(heard_position(output, 0), 0, 1e-5);
    assert_int_equal(samples_last(output, 0), RATE / 2 - 1);
    assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);
}

TEST(streams_go_on_in_a_paused_world_unless_they_ask_to_be_held)
{
    foley *game = rig_start("");
    static struct sine free_sine, held_sine;
    start_sine(game, &free_sine, WITH(sound_of((foley_clip){0}), s.gain = 0.5f));
    start_sine(game, &held_sine, WITH(sound_of((foley_clip){0}), s.hold = true));
    assert_near(samples_peak(rig_render(0.1)), 0.75, 0.001);
    foley_set_state(game, true, NULL, 0, 0);
    foley_stop_one_shots(game, 0, 0);
    assert_near(samples_peak(samples_part(rig_render(0.2), 0.05, 0.2)), 0.25, 0.001);
}

TEST(pushed_sixteen_bit_stream_at_another_rate_keeps_its_pitch)
{
    foley *game = rig_start("");
    foley_voice voice = foley_stream_pcm(game, NULL, 8000, 1, 0.1);
    int16_t cycle[16];
    for (int i = 0; i < 16; i++)
        cycle[i] = (int16_t)(16384 * sin(2 * M_PI * i / 16));
    for (int frame = 0; frame < 60; frame++) {
        while (foley_stream_room(game, voice) >= 16)
            foley_stream_push(game, voice, cycle, 16, FOLEY_S16);
        rig_render(1.0 / 60);
    }
    struct samples output = samples_part(rig_output(0), 0.05, 1);
    assert_near(samples_pitch(output, LEFT), 500, 0.2);
    assert_near(samples_rms(output, LEFT), 0.25, 0.002);
}

/* A game at 60 Hz pushes a steady level. Returns the longest gap in a second of it, in frames. */
static int64_t longest_gap(foley *game, foley_voice voice)
{
    static float level[RATE];
    for (int i = 0; i < RATE; i++)
        level[i] = 0.5f;
    for (int frame = 0; frame < 90; frame++) {
        foley_stream_push(game, voice, level, RATE, FOLEY_F32);
        rig_render(1.0 / 60);
    }
    foley_stop(game, voice, 0);
    return samples_longest_gap(samples_part(rig_output(0), 0.4, 1.4), 0.3);
}

TEST(queue_that_is_too_short_for_the_block_is_made_longer)
{
    const struct {
        const char *flags;
        double queue_s;
        float pitch;
    } cases[] = {{"--block 1024", 0.05, 1}, {"--rate 44100 --block 4096", 0, 1}, {"--block 512", 0.05, 4}};
    foley *game = rig_game("game");
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        /* The stream is made once before the library knows the block, and once after. */
        bool is_early = i % 2 == 0;
        if (!is_early)
            rig_start(cases[i / 2].flags);
        foley_voice voice =
            foley_stream_pcm(game, WITH(sound_of((foley_clip){0}), s.pitch = cases[i / 2].pitch), RATE, 1,
                             cases[i / 2].queue_s);
        if (is_early)
            rig_start(cases[i / 2].flags);
        assert_int_equal(longest_gap(game, voice), 0);
        rig_outage(0);
    }
}

RUN_TESTS(RIGGED(generator_stream_is_exact_endless_and_released),
          RIGGED(starved_stream_fades_keeps_its_voice_and_goes_on),
          RIGGED(starved_stream_fades_when_it_is_resampled_too),
          RIGGED(paused_stream_stays_paused_when_data_comes),
          RIGGED(streams_go_on_in_a_paused_world_unless_they_ask_to_be_held),
          RIGGED(pushed_sixteen_bit_stream_at_another_rate_keeps_its_pitch),
          RIGGED(queue_that_is_too_short_for_the_block_is_made_longer))
