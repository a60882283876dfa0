/* The tiers and the bed. Most tests play one script twice, with `--tiers on` and `off`, and compare the
 * samples. To hear one voice of the bed alone, they surround it with a crowd whose clip is silent. The mixer
 * goes by gain, so the crowd's gain decides that voice's tier. */
#include "tests/support/busy_scene.h"

#include <complex.h>
#include <signal.h>
#include <sys/param.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PEAK 0.2

enum { CROWD = 66, CROWD_CHANNEL = 1, FULL_VOICES = 32, MOST_FULL_VOICES = 40 };
/* A change of tier is over within this many blocks. */
enum { CHANGE_BLOCKS = 12 };

struct renderings {
    struct samples tiered, full;
};

static bool has_tiers;

static foley *start_afresh(const char *flags)
{
    if (rig.game_count) {
        rig_close_game(rig.games[0]);
        rig_kill(SIGTERM);
    }
    return rig_start(flags);
}

static struct samples render_script(const char *flags, bool tiers, void (*script)(foley *game))
{
    has_tiers = tiers;
    script(start_afresh(formatted("%s --tiers %s", flags, tiers ? "on" : "off")));
    return rig_output(0);
}

static struct renderings render_both(const char *flags, void (*script)(foley *game))
{
    struct samples tiered = render_script(flags, true, script);
    return (struct renderings){tiered, render_script(flags, false, script)};
}

static struct samples blocks_of(struct samples output, int first, int count)
{
    return samples_part(output, first * BLOCK_S, (first + count) * BLOCK_S);
}

static void check_in_bed(int least, int most)
{
    assert_between(rig_status("mixer.bed_voices"), has_tiers ? least : 0, has_tiers ? most : 0);
}

/* The crowd is at the listener, and so is louder than any other voice until its channel is turned down. */
static void start_crowd(foley *game, int count)
{
    foley_clip silence = steady(game, 0, 0.1);
    for (int i = 0; i < count; i++)
        foley_loop(game, WITH(sound_at(silence, 0, 0, 0), s.gain = 2, s.send = 0, s.channel = CROWD_CHANNEL));
}

static void set_crowd_loud(foley *game, bool loud)
{
    foley_set_channel_gain(game, CROWD_CHANNEL, loud ? 1 : 0.001f, 0);
}

/* A clip with a low, a middle and a high tone, so that a shift of a fraction of a frame shows. Its second
 * channel has other tones. */
static foley_clip chord(foley *game, int channels)
{
    enum { FRAMES = RATE / 10 };
    static const double hz[2][3] = {{150, 2000, 7000}, {330, 1300, 6000}};
    float *samples = keep(calloc(FRAMES * (size_t)channels, sizeof(float)));
    for (int i = 0; i < FRAMES; i++)
        for (int channel = 0; channel < channels; channel++)
            for (int part = 0; part < 3; part++)
                samples[i * channels + channel] +=
                    (float)(PEAK / 3 * sin(2 * M_PI * hz[channel][part] * i / RATE));
    return foley_load_pcm(game, samples, FRAMES, FOLEY_F32, RATE, channels);
}

static foley_sound sound_toward(foley_clip clip, double azimuth_degrees, double elevation_degrees)
{
    double azimuth = azimuth_degrees * M_PI / 180, elevation = elevation_degrees * M_PI / 180;
    return sound_at(clip, (float)(2 * sin(azimuth) * cos(elevation)), (float)(2 * sin(elevation)),
                    (float)(-2 * cos(azimuth) * cos(elevation)));
}

static void set_effect(foley *game, int slot, foley_effect_type type)
{
    foley_effect effect = FOLEY_EFFECT_INIT;
    effect.type = (int32_t)type;
    assert_int_equal(foley_set_effect(game, slot, &effect, 0), FOLEY_OK);
}

enum { SUBJECTS = 10, FILTERED_CHANNEL = 2, SUBJECT_BLOCKS = 4 * CHANGE_BLOCKS };

/* Each of these begins in the bed, rises, sinks again and is stopped there. Their pitches are ones at which
 * OpenAL does not drift, and their directions are points of the bed's grid. */
static void change_tiers(foley *game)
{
    foley_clip mono = chord(game, 1), stereo = chord(game, 2);
    const foley_send send = {1, 0.5f, 0.5f, 0.7f, 1, 1};
    const foley_sound *subjects[SUBJECTS] = {
        WITH(sound_toward(mono, 45, 0), s.pitch = 0.875f),
        WITH(sound_toward(mono, -144, 20), s.pitch = 1.25f, s.obstruction = 0.3f, s.direct_gain_lf = 0.5f),
        WITH(sound_toward(stereo, 72, -20), s.offset = 0.01),
        WITH(sound_of(mono), s.pitch = 0.75f, s.pan = 0.4f),
        WITH(sound_of(mono), s.virtual_speakers = 1),
        WITH(sound_of(stereo), s.pitch = 0.875f, s.channel = FILTERED_CHANNEL),
        WITH(sound_of(stereo), s.pitch = 1.125f, s.pan = -0.3f),
        WITH(sound_toward(mono, -30, 0), s.pitch = 0.5f, s.direct_gain = 0, s.sends[0] = send),
        WITH(sound_of(stereo), s.pitch = 0.875f, s.pan = 0.2f, s.direct_gain = 0, s.sends[0] = send),
        WITH(sound_toward(mono, 15, 0), s.pitch = 0.875f, s.direct_gain = 0),
    };
    set_effect(game, 1, FOLEY_EFFECT_EQUALIZER);
    foley_set_channel_lowpass_hz(game, FILTERED_CHANNEL, 900, 0);
    foley_set_channel_highpass_hz(game, FILTERED_CHANNEL, 100, 0);
    start_crowd(game, CROWD);
    for (int i = 0; i < SUBJECTS; i++) {
        if (i == SUBJECTS - 1)
            foley_set_reverb_preset(game, "generic", 0);
        foley_voice voice = foley_loop(game, subjects[i]);
        rig_render(CHANGE_BLOCKS * BLOCK_S);
        check_in_bed(CROWD + 1 - MOST_FULL_VOICES, CROWD + 1 - FULL_VOICES);
        set_crowd_loud(game, false);
        rig_render(CHANGE_BLOCKS * BLOCK_S);
        set_crowd_loud(game, true);
        rig_render(CHANGE_BLOCKS * BLOCK_S);
        foley_stop(game, voice, 0);
        rig_render(CHANGE_BLOCKS * BLOCK_S);
    }
}

/* Returns the largest difference in some blocks, as a fraction of the full rendering's peak there. */
static double error_in(struct renderings both, int first, int count)
{
    struct samples full = blocks_of(both.full, first, count);
    assert_true(samples_peak(full) > PEAK / 100);
    return samples_difference(blocks_of(both.tiered, first, count), full) / samples_peak(full);
}

TEST(voice_has_the_same_samples_in_either_tier_and_between_them)
{
    const char *const setups[] = {"--hrtf off", "--hrtf on", "--speakers 5.1 --resampler best",
                                  "--speakers 7.1 --resampler cubic --block 250",
                                  "--resampler linear --block 100"};
    for (size_t setup = 0; setup < FEWER_UNDER_TSAN(COUNT(setups), 2); setup++) {
        struct renderings both = render_both(setups[setup], change_tiers);
        for (int i = 0; i < SUBJECTS; i++) {
            double error = error_in(both, i * SUBJECT_BLOCKS, 3 * CHANGE_BLOCKS);
            if (error > 0.015)
                fail_msg("with %s, voice %d is off by %.3f of its peak", setups[setup], i, error);
        }
    }
}

static void play_alone(foley *game)
{
    foley_set_reverb_preset(game, "generic", 0);
    foley_loop(game, WITH(sound_toward(chord(game, 1), 7, 9), s.pitch = 0.91f, s.gain = 0.01f));
    rig_render(CHANGE_BLOCKS * BLOCK_S);
    check_in_bed(0, 0);
}

static void play_loudest(foley *game)
{
    foley_clip clip = chord(game, 1);
    start_crowd(game, CROWD);
    set_crowd_loud(game, false);
    rig_render(BLOCK_S);
    for (int i = 0; i < FULL_VOICES; i++)
        foley_loop(game, WITH(sound_toward(clip, 7 + 11 * i, 9), s.pitch = 0.91f, s.gain = 0.1f));
    rig_render(CHANGE_BLOCKS * BLOCK_S);
    check_in_bed(CROWD + FULL_VOICES - MOST_FULL_VOICES, CROWD);
}

TEST(lone_voice_is_identical_and_so_are_the_loudest_of_a_crowd)
{
    for (int hrtf = 0; hrtf < 2; hrtf++) {
        const char *flags = hrtf ? "--hrtf on" : "--hrtf off";
        struct renderings both = render_both(flags, play_alone);
        assert_true(samples_peak(both.full) > 0 && samples_difference(both.tiered, both.full) == 0);
        /* OpenAL may add them up in another order. */
        assert_between(error_in(render_both(flags, play_loudest), 0, CHANGE_BLOCKS), 0, 1e-5);
    }
}

/* These are quieter than the crowd, but need what only OpenAL does. They lie between the points of the grid,
 * so under HRTF the bed would be heard. */
static void play_unsuited(foley *game)
{
    foley_clip mono = chord(game, 1);
    start_crowd(game, CROWD);
    foley_loop(game, WITH(sound_toward(mono, 7, 9), s.pitch = 2.5f));
    foley_loop(game, WITH(sound_toward(mono, 97, 9), s.spread = 0.2f));
    foley_loop(game, WITH(sound_of(chord(game, 2)), s.virtual_speakers = 1));
    foley_enqueue(game, foley_queue(game, WITH(sound_toward(mono, 52, 9), s.pitch = 0.91f)), mono);
    rig_render(CHANGE_BLOCKS * BLOCK_S);
    check_in_bed(CROWD - MOST_FULL_VOICES, CROWD - FULL_VOICES);
}

TEST(voice_that_the_bed_cannot_play_stays_in_the_full_tier)
{
    assert_between(error_in(render_both("--hrtf on", play_unsuited), 0, CHANGE_BLOCKS), 0, 1e-5);
}

enum { EVENTS = 8 };

/* The voices stay in the bed throughout. */
static void live_in_bed(foley *game)
{
    foley_clip clip = chord(game, 1);
    foley_sound sound = *WITH(sound_toward(clip, 45, 0), s.pitch = 0.875f);
    start_crowd(game, CROWD);
    rig_render(BLOCK_S);
    foley_voice voice = foley_loop(game, WITH(sound, s.at = foley_clock(game) + 3.3 * BLOCK_S));
    for (int event = 0; event < EVENTS; event++) {
        if (event == 1)
            foley_seek(game, voice, 0.05);
        else if (event == 2 || event == 3)
            foley_set_paused(game, voice, event == 2);
        else if (event == 4)
            foley_set_pitch(game, voice, 1.5f, 0);
        else if (event == 5)
            foley_set_looping(game, voice, false);
        if (event == 5)
            foley_play(game, WITH(sound, s.after = voice));
        rig_render(CHANGE_BLOCKS * BLOCK_S);
    }
    assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);
    foley_stop_all(game, 0);
    rig_render(2 * CHANGE_BLOCKS * BLOCK_S);
    assert_int_equal(rig_status("pool.in_use"), 0);
    check_in_bed(0, 0);
}

TEST(voice_in_the_bed_starts_seeks_pauses_and_ends_on_time)
{
    struct renderings both = render_both("--hrtf off", live_in_bed);
    assert_int_equal(samples_onset(both.tiered, PEAK / 10), samples_onset(both.full, PEAK / 10));
    assert_int_equal(samples_last(both.tiered, PEAK / 10), samples_last(both.full, PEAK / 10));
    assert_true(samples_peak(blocks_of(both.tiered, (EVENTS + 1) * CHANGE_BLOCKS, CHANGE_BLOCKS)) == 0);
    /* Newer versions of OpenAL fade out by steps, so the fades themselves differ. */
    for (int event = 0; event < EVENTS - 1; event++)
        if (event != 2)
            assert_between(error_in(both, event * CHANGE_BLOCKS + 6, CHANGE_BLOCKS - 5), 0, 0.02);
}

/* A sine is predicted exactly by its last two samples, so this finds a click that is far below the sine's own
 * steps. The result is a fraction of the sine's amplitude. */
static double largest_kink(struct samples output, double hz)
{
    double largest = 0, factor = 2 * cos(2 * M_PI * hz / RATE);
    for (int64_t i = 2; i < output.frames; i++)
        for (int channel = 0; channel < output.channels; channel++)
            largest = MAX(largest, fabs((double)samples_at(output, i, channel) +
                                        (double)samples_at(output, i - 2, channel) -
                                        factor * (double)samples_at(output, i - 1, channel)));
    return largest / samples_peak(output);
}

#define ORBIT_HZ 750.0 /* A block holds whole periods of this. */
/* The short sinc of OpenAL Soft 1.19 has kinks of its own, which would hide a click. */
#define QUIET_RESAMPLER "--resampler cubic"
#define DRIFTING_PITCH 0.9001f
enum { ORBIT_BLOCKS = 12 * CHANGE_BLOCKS };

/* The voice spirals up around the listener, while OpenAL drifts and the tier keeps changing. */
static void orbit(foley *game)
{
    foley_clip clip = tone(game, ORBIT_HZ / (double)DRIFTING_PITCH, 1, PEAK);
    start_crowd(game, CROWD);
    foley_voice voice = foley_play(game, WITH(sound_toward(clip, 0, -30), s.pitch = DRIFTING_PITCH));
    for (int block = 0; block < ORBIT_BLOCKS; block++) {
        set_crowd_loud(game, block / CHANGE_BLOCKS % 3 != 0);
        foley_set_position(game, voice, sound_toward(clip, 2.5 * block, 0.8 * block - 30).position,
                           (foley_vec3){0});
        assert_int_equal(foley_wait_advance(game, BLOCK, TIMEOUT_S), FOLEY_OK);
    }
}

/* Returns the largest difference of level in any block and speaker, as a fraction of the loudest speaker's.
 */
static double largest_level_error(struct renderings both, int blocks)
{
    double largest = 0;
    for (int block = 1; block < blocks; block++) {
        struct samples tiered = blocks_of(both.tiered, block, 1), full = blocks_of(both.full, block, 1);
        for (int channel = 0; channel < full.channels; channel++)
            largest = MAX(largest, fabs(samples_rms(tiered, channel) - samples_rms(full, channel)) * M_SQRT2 /
                                       samples_peak(full));
    }
    return largest;
}

/* Under HRTF the bed plays from the nearest point, which moves the voice by some degrees. On speakers, a
 * difference of 0.1 is a shift of one frame, which is as far as OpenAL itself drifts. */
TEST(moving_voice_changes_tier_with_no_click_and_keeps_its_level_and_time)
{
    const char *const setups[] = {"--hrtf on", "--hrtf on --block 32", "--hrtf off", "--speakers 5.1",
                                  "--speakers 7.1"};
    for (size_t setup = 0; setup < FEWER_UNDER_TSAN(COUNT(setups), 1); setup++) {
        struct renderings both = render_both(formatted("%s " QUIET_RESAMPLER, setups[setup]), orbit);
        bool hrtf = setup < 2;
        assert_between(largest_kink(blocks_of(both.tiered, 1, ORBIT_BLOCKS - 1), ORBIT_HZ), 0,
                       largest_kink(blocks_of(both.full, 1, ORBIT_BLOCKS - 1), ORBIT_HZ) + 0.001);
        assert_between(largest_level_error(both, ORBIT_BLOCKS), 0, hrtf ? 0.15 : 0.055);
        if (!hrtf)
            assert_between(error_in(both, 0, ORBIT_BLOCKS), 0, 0.1);
    }
}

/* At this pitch OpenAL Soft 1.19 drifts as fast as it can, and at this frequency one frame is a sixth of a
 * period. A crossfade that is out of step would dip. */
TEST(drifting_voice_keeps_its_level_while_it_changes_tier)
{
    const double hz = 7500, pitch = (3686 + 0.49) / 4096;
    for (int block = BLOCK; block <= 8 * BLOCK; block *= 8) {
        foley *game = start_afresh(formatted("--resampler best --block %d", block));
        start_crowd(game, CROWD);
        foley_play(game, WITH(sound_of(tone(game, hz / pitch, 2, PEAK)), s.pitch = (float)pitch));
        for (int change = 0; change < 3; change++) {
            set_crowd_loud(game, change == 1);
            struct samples output = rig_render((block == BLOCK ? 30 : 12) * (double)block / RATE);
            for (int i = !change; i < output.frames / BLOCK; i++)
                assert_near(samples_rms(blocks_of(output, i, 1), LEFT) * M_SQRT2, PEAK * CENTRED,
                            0.01 * PEAK * CENTRED);
        }
    }
}

/* The filters' corner is above half of this rate. */
TEST(muffled_voice_keeps_its_level_in_either_tier_at_the_lowest_rate)
{
    foley *game = rig_start("--rate 8000");
    start_crowd(game, CROWD);
    foley_loop(game, WITH(sound_of(tone(game, 500, 1, PEAK)), s.pitch = 0.25f, s.direct_gain_hf = 0.3f));
    for (int loud = 0; loud < 2; loud++) {
        set_crowd_loud(game, loud);
        assert_near(samples_peak(samples_part(rig_render(0.6), 0.5, 0.6)), PEAK * CENTRED, 0.02 * PEAK);
    }
}

static void fade_in_bed(foley *game)
{
    start_crowd(game, CROWD);
    foley_clip clip = tone(game, ORBIT_HZ / 0.75, 1, PEAK);
    foley_voice voice =
        foley_loop(game, WITH(sound_of(clip), s.pitch = 0.75f, s.offset = 0.00025, s.fade = 0.01));
    rig_render(CHANGE_BLOCKS * BLOCK_S);
    foley_set_channel_lowpass_hz(game, 0, (float)ORBIT_HZ, 0);
    foley_set_pan(game, voice, -1, 0);
    rig_render(CHANGE_BLOCKS * BLOCK_S);
    foley_set_gain(game, voice, 0.5f, 0);
    rig_render(CHANGE_BLOCKS * BLOCK_S);
    foley_stop(game, voice, 0);
    rig_render(CHANGE_BLOCKS * BLOCK_S);
}

TEST(changes_in_the_bed_do_not_click)
{
    struct samples output = render_script(QUIET_RESAMPLER, true, fade_in_bed);
    assert_between(largest_kink(output, ORBIT_HZ), 0, 0.005);
    struct samples panned = blocks_of(output, 3 * CHANGE_BLOCKS - 2, 1);
    assert_near(samples_rms(panned, LEFT) * M_SQRT2, PEAK / 2 * M_SQRT1_2, PEAK / 100);
    assert_near(samples_rms(panned, RIGHT), 0, 1e-6);
}

static json_t *status_of_crowd(const char *flags)
{
    start_crowd(start_afresh(flags), CROWD);
    rig_render(BLOCK_S);
    return rig_call("status", "{}");
}

/* A user's OpenAL settings can leave no sources for the bed's outlets. */
TEST(status_says_whether_there_are_tiers)
{
    const char settings[] = "[general]\nsources=256\n";
    assert_true(flag_at(status_of_crowd("--tiers on"), "mixer.tiers"));
    assert_false(flag_at(status_of_crowd("--tiers off"), "mixer.tiers"));
    file_write(sandbox_path("openal.conf"), settings, sizeof settings - 1);
    assert_false(flag_at(status_of_crowd("--tiers on"), "mixer.tiers"));
    assert_int_equal(rig_status("mixer.bed_voices"), 0);
    assert_int_equal(rig_status("voices.real"), CROWD);
}

enum { SPECTRUM_FRAMES = 8192, BANDS = 27 };

static void fourier(double complex *values, int count)
{
    for (int half = count / 2; half; half /= 2)
        for (int i = 0; i < half; i++) {
            double complex turn = cexp(-I * M_PI * i / half);
            for (int at = i; at < count; at += 2 * half) {
                double complex first = values[at], second = values[at + half];
                values[at] = first + second;
                values[at + half] = (first - second) * turn;
            }
        }
}

/* `fourier` leaves each frequency at the index that has its bits in reverse. */
static int reversed(int bin)
{
    int index = 0;
    for (int bit = 1; bit < SPECTRUM_FRAMES; bit *= 2)
        index = 2 * index + ((bin & bit) != 0);
    return index;
}

static double band_hz(double band)
{
    return 1000 * exp2((band - 13) / 3);
}

/* Adds up the power in each third of an octave from 50 Hz to 20 kHz. */
static void measure_bands(struct samples output, int channel, double *powers)
{
    static double complex values[SPECTRUM_FRAMES];
    for (int64_t first = 0; first + SPECTRUM_FRAMES <= output.frames; first += SPECTRUM_FRAMES / 2) {
        for (int i = 0; i < SPECTRUM_FRAMES; i++)
            values[i] =
                (double)samples_at(output, first + i, channel) * (1 - cos(2 * M_PI * i / SPECTRUM_FRAMES));
        fourier(values, SPECTRUM_FRAMES);
        for (int band = 0; band < BANDS; band++)
            for (int bin = (int)ceil(band_hz(band - 0.5) * SPECTRUM_FRAMES / RATE);
                 bin < band_hz(band + 0.5) * SPECTRUM_FRAMES / RATE; bin++)
                powers[band] += creal(values[reversed(bin)] * conj(values[reversed(bin)]));
    }
}

static void check_bands(const char *flags, void (*script)(foley *game))
{
    struct renderings both = render_both(formatted("--voices 300 %s", flags), script);
    for (int ear = LEFT; ear <= RIGHT; ear++) {
        double tiered[BANDS] = {0}, full[BANDS] = {0}, worst = 0;
        measure_bands(both.tiered, ear, tiered);
        measure_bands(both.full, ear, full);
        for (int band = 0; band < BANDS; band++) {
            double error = 10 * log10(tiered[band] / full[band]);
            if (!(fabs(error) <= 1.5))
                fail_msg("with %s, ear %d is off by %.2f dB at %.0f Hz", flags, ear, error, band_hz(band));
            worst = MAX(worst, fabs(error));
        }
        print_message("%s, ear %d: %.2f dB at worst\n", flags, ear, worst);
    }
}

static void play_frames(foley *game, struct busy_scene *scene)
{
    for (int frame = 0; frame < 45; frame++) {
        busy_scene_move(scene, frame / 60.0);
        busy_scene_post(scene, game);
        assert_int_equal(foley_wait_advance(game, RATE / 60, 4 * TIMEOUT_S), FOLEY_OK);
    }
}

static void play_busy_scene(foley *game)
{
    play_frames(game, busy_scene_open(game));
    check_in_bed(BUSY_VOICES - 2 * FULL_VOICES, BUSY_VOICES - FULL_VOICES);
}

TEST(busy_scene_keeps_each_ears_third_octave_levels)
{
    for (int hrtf = 0; hrtf < FEWER_UNDER_TSAN(2, 1); hrtf++)
        check_bands(hrtf ? "--hrtf on" : "--hrtf off", play_busy_scene);
}

/* Here neither the loudest voices nor the reverb can hide the bed's faults. */
static void play_busy_scene_dry_in_bed(foley *game)
{
    struct busy_scene *scene = busy_scene_open(game);
    foley_set_reverb(game, NULL, 0);
    start_crowd(game, FULL_VOICES);
    play_frames(game, scene);
    check_in_bed(BUSY_VOICES, BUSY_VOICES);
}

TEST(bed_alone_keeps_those_levels_too)
{
    check_bands("--hrtf on", play_busy_scene_dry_in_bed);
}

RUN_TESTS(RIGGED(voice_has_the_same_samples_in_either_tier_and_between_them),
          RIGGED(lone_voice_is_identical_and_so_are_the_loudest_of_a_crowd),
          RIGGED(voice_that_the_bed_cannot_play_stays_in_the_full_tier),
          RIGGED(voice_in_the_bed_starts_seeks_pauses_and_ends_on_time),
          RIGGED(moving_voice_changes_tier_with_no_click_and_keeps_its_level_and_time),
          RIGGED(drifting_voice_keeps_its_level_while_it_changes_tier),
          RIGGED(muffled_voice_keeps_its_level_in_either_tier_at_the_lowest_rate),
          RIGGED(changes_in_the_bed_do_not_click), RIGGED(status_says_whether_there_are_tiers),
          RIGGED(busy_scene_keeps_each_ears_third_octave_levels), RIGGED(bed_alone_keeps_those_levels_too))
