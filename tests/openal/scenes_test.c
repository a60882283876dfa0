/* Chosen scenes sound the same on the drop-in as on OpenAL Soft. They lie at the edges that random ones miss.
 */
#include "tests/openal/scenes.h"

#include <float.h>

#define AHEAD(distance) SOURCE(AL_POSITION, 0, 0, -(distance))
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const ALenum models[] = {AL_INVERSE_DISTANCE,
                                AL_INVERSE_DISTANCE_CLAMPED,
                                AL_LINEAR_DISTANCE,
                                AL_LINEAR_DISTANCE_CLAMPED,
                                AL_EXPONENT_DISTANCE,
                                AL_EXPONENT_DISTANCE_CLAMPED,
                                AL_NONE};

TEST(distance_models_agree_at_their_edges)
{
    const struct {
        float reference, max, rolloff, distance;
    } cases[] = {{1, FLT_MAX, 1, 5},
                 {2, 10, 0.5f, 1},
                 {2, 10, 0.5f, 6},
                 {2, 10, 0.5f, 14},
                 {2, 10, 1, 0},
                 {2, 10, 3, 1},
                 {2, 10, 0, 14},
                 {0, 10, 1, 4},
                 {0, 0, 1, 4},
                 {5, 5, 1, 8},
                 {8, 3, 0.5f, 5},
                 {8, 3, 0.5f, 12},
                 {2, 0, 1, 4},
                 {FLT_MAX, FLT_MAX, 1, 4},
                 {1, 1e5f, 1000, 1.001f},
                 {1e-5f, 10, 0.1f, 1e-3f}};
    scenes_open((struct openal_setup){0});
    for (size_t model = 0; model < COUNT(models); model++)
        for (size_t i = 0; i < COUNT(cases); i++)
            COMPARE(CONTEXT(AL_DISTANCE_MODEL, models[model]),
                    SOURCE(AL_REFERENCE_DISTANCE, cases[i].reference), SOURCE(AL_MAX_DISTANCE, cases[i].max),
                    SOURCE(AL_ROLLOFF_FACTOR, cases[i].rolloff), AHEAD(cases[i].distance),
                    SOURCE(AL_GAIN, 0.3f));
    scenes_report();
}

TEST(sources_own_model_applies_only_while_it_is_enabled)
{
    scenes_open((struct openal_setup){0});
    for (size_t model = 0; model < COUNT(models); model++)
        scene_compare(
            &(struct scene){.settings = {SOURCE_INT(AL_DISTANCE_MODEL, models[model]), AHEAD(12),
                                         SOURCE(AL_MAX_DISTANCE, 8), SOURCE(AL_ROLLOFF_FACTOR, 0.5f)},
                            .changes = {CONTEXT(AL_SOURCE_DISTANCE_MODEL, true)}});
    scenes_report();
}

TEST(gains_are_limited_in_the_same_order)
{
    scenes_open((struct openal_setup){0});
    COMPARE(SOURCE(AL_GAIN, 4));
    COMPARE(SOURCE(AL_GAIN, 4), SOURCE(AL_MAX_GAIN, 3));
    COMPARE(SOURCE(AL_GAIN, 4), AHEAD(8));
    COMPARE(SOURCE(AL_GAIN, 4), LISTENER(AL_GAIN, 0.25f));
    COMPARE(SOURCE(AL_GAIN, 0.5f), LISTENER(AL_GAIN, 6));
    COMPARE(SOURCE(AL_GAIN, 0.002f), LISTENER(AL_GAIN, 100));
    COMPARE(SOURCE(AL_GAIN, 100), AHEAD(2000));
    COMPARE(SOURCE(AL_GAIN, 0), SOURCE(AL_MIN_GAIN, 0.3f));
    COMPARE(SOURCE(AL_MIN_GAIN, 0.3f), AHEAD(1e6f), LISTENER(AL_GAIN, 0.5f));
    COMPARE(SOURCE(AL_MIN_GAIN, 0.8f), SOURCE(AL_MAX_GAIN, 0.2f));
    COMPARE(SOURCE(AL_MAX_GAIN, 0));
    COMPARE(SOURCE(AL_MIN_GAIN, 1), LISTENER(AL_GAIN, 0));
    scene_compare(&(struct scene){.format = AL_FORMAT_STEREO16,
                                  .settings = {SOURCE(AL_GAIN, 3)},
                                  .changes = {SOURCE(AL_GAIN, 0), SOURCE(AL_MIN_GAIN, 0.1f)}});
    scenes_report();
}

TEST(cones_agree_from_every_side)
{
    const float angles[][2] = {{60, 200}, {0, 360}, {100, 100}, {0, 0}, {360, 20}};
    scenes_open((struct openal_setup){0});
    for (size_t i = 0; i < COUNT(angles); i++)
        for (int step = 0; step < 5; step++) {
            /* The last step puts the source at the listener. */
            float radians = 0.1f + 0.7f * (float)step;
            scene_compare(&(struct scene){
                .period_frames = 8,
                .settings = {AHEAD(step < 4 ? 1.f : 0.f),
                             SOURCE(AL_DIRECTION, 3 * sinf(radians), 0, 3 * cosf(radians)),
                             SOURCE(AL_CONE_INNER_ANGLE, angles[i][0]),
                             SOURCE(AL_CONE_OUTER_ANGLE, angles[i][1]), SOURCE(AL_CONE_OUTER_GAIN, 0.3f),
                             SOURCE(AL_CONE_OUTER_GAINHF, 0.2f)},
                .changes = {SOURCE_INT(AL_DIRECT_FILTER_GAINHF_AUTO, false)}});
        }
    scenes_report();
}

TEST(doppler_agrees_up_to_the_speed_of_sound)
{
    const struct {
        float source, listener, factor, speed, velocity;
    } cases[] = {{50, 0, 1, 343.3f, 1},    {0, -100, 1, 343.3f, 1},   {-60, 100, 1, 343.3f, 1},
                 {50, 20, 0, 343.3f, 1},   {50, 20, 3, 343.3f, 1},    {2, -1, 50, 343.3f, 1},
                 {50, 20, 1, 150, 1},      {50, 20, 1, 343.3f, 0.4f}, {900, 0, 1, 1, 2200},
                 {300, 0, 1, 343.3f, 1},   {-2000, 0, 1, 343.3f, 1},  {0, 290, 1, 343.3f, 1},
                 {0, -2000, 1, 343.3f, 1}, {0, 400, 1, 343.3f, 1},    {400, 400, 1, 343.3f, 1},
                 {50, 20, 1, FLT_MAX, 1}};
    scenes_open((struct openal_setup){0});
    for (size_t i = 0; i < COUNT(cases); i++)
        COMPARE(AHEAD(1), SOURCE(AL_VELOCITY, 0, 0, cases[i].source),
                LISTENER(AL_VELOCITY, 0, 0, cases[i].listener), CONTEXT(AL_DOPPLER_FACTOR, cases[i].factor),
                CONTEXT(AL_SPEED_OF_SOUND, cases[i].speed), CONTEXT(AL_DOPPLER_VELOCITY, cases[i].velocity));
    COMPARE(AHEAD(1), SOURCE(AL_VELOCITY, 0, 0, 100), SOURCE(AL_DOPPLER_FACTOR, 0.3f));
    COMPARE(AHEAD(1), SOURCE(AL_VELOCITY, 0, 0, 100), LISTENER(AL_METERS_PER_UNIT, 0.03f));
    COMPARE(AHEAD(1), SOURCE(AL_VELOCITY, 0, 0, 100), LISTENER(AL_METERS_PER_UNIT, 1e-9f));
    COMPARE(AHEAD(1), SOURCE(AL_VELOCITY, 0, 0, 100), LISTENER(AL_VELOCITY, 120, 0, 0),
            SOURCE_INT(AL_SOURCE_RELATIVE, true), LISTENER(AL_ORIENTATION, 1, 0, 0, 0, 1, 0));
    COMPARE(SOURCE(AL_VELOCITY, 0, 0, 100));
    COMPARE(SOURCE(AL_PITCH, 0));
    COMPARE(SOURCE(AL_PITCH, 9));
    scenes_report();
}

TEST(air_absorbs_by_the_metre)
{
    scenes_open((struct openal_setup){0});
    const struct {
        float factor, metres, rolloff;
    } cases[] = {{0, 1, 1}, {1, 1, 1}, {10, 1, 1}, {2, 5, 1}, {10, 0.1f, 1}, {10, 1, 0.3f}, {10, 1, 0}};
    for (size_t i = 0; i < COUNT(cases); i++)
        scene_compare(
            &(struct scene){.period_frames = 8,
                            .settings = {AHEAD(40), SOURCE(AL_AIR_ABSORPTION_FACTOR, cases[i].factor),
                                         LISTENER(AL_METERS_PER_UNIT, cases[i].metres),
                                         SOURCE(AL_ROLLOFF_FACTOR, cases[i].rolloff)}});
    scenes_report();
}

static void compare_places(struct openal_setup setup)
{
    scenes_open(setup);
    for (int step = 0; step < 8; step++)
        COMPARE(SOURCE(AL_POSITION, sinf((float)(step * M_PI_4)), 0, cosf((float)(step * M_PI_4))));
    COMPARE(SOURCE(AL_POSITION, 0, 2, 0));
    COMPARE(SOURCE(AL_POSITION, 0, 0, 0));
    COMPARE(SOURCE(AL_POSITION, 1e-9f, 0, 0));
    COMPARE(SOURCE(AL_POSITION, 1e-3f, 0, 0));
    COMPARE(SOURCE(AL_POSITION, 4e12f, 0, -2e12f), SOURCE(AL_ROLLOFF_FACTOR, 0));
    COMPARE(SOURCE(AL_POSITION, 7, 8, 9), LISTENER(AL_POSITION, 7, 8, 9));
    COMPARE(SOURCE(AL_POSITION, 1, 0, 0), SOURCE_INT(AL_SOURCE_SPATIALIZE_SOFT, false));
    COMPARE(SOURCE(AL_POSITION, 1, 0, 0), SOURCE_INT(AL_DIRECT_CHANNELS_SOFT, true));
    COMPARE(SOURCE(AL_POSITION, 1, 0, 0), SOURCE_INT(AL_SOURCE_RELATIVE, true),
            LISTENER(AL_POSITION, 9, 0, 0), LISTENER(AL_ORIENTATION, 0, 0, 1, 0, 1, 0));
    COMPARE(SOURCE(AL_POSITION, 1, 2, -1), LISTENER(AL_ORIENTATION, 0, 5, 0, 0, 0, 0.1f));
    COMPARE(SOURCE(AL_POSITION, 1, 2, -1), LISTENER(AL_ORIENTATION, 0, 1e12f, 0, 0, 0, 1e12f));
    scenes_report();
}

TEST(places_agree_on_stereo_surround_and_headphones)
{
    compare_places((struct openal_setup){0});
    compare_places((struct openal_setup){.channels = 6});
    compare_places((struct openal_setup){.hrtf = true});
}

/* The formats come in threes, one for each size of sample, and each channel is tried with one of the three.
 */
static void compare_channels(struct openal_setup setup)
{
    scenes_open(setup);
    for (int first = 0; first < data_format_count; first += 3)
        for (int channel = EVERY_CHANNEL; channel < data_formats[first].channels; channel++)
            scene_compare(&(struct scene){.format = data_formats[first + (channel + 1) % 3].name,
                                          .channel = channel,
                                          .settings = {SOURCE(AL_POSITION, 3, 0, 1), SOURCE(AL_GAIN, 0.5f)},
                                          .changes = {SOURCE_INT(AL_SOURCE_SPATIALIZE_SOFT, true)}});
    scene_compare(&(struct scene){.format = AL_FORMAT_MONO8, .settings = {AHEAD(2)}});
    scene_compare(&(struct scene){.format = AL_FORMAT_STEREO16,
                                  .settings = {SOURCE_INT(AL_SOURCE_SPATIALIZE_SOFT, true)}});
    scenes_report();
}

TEST(every_channel_of_every_format_reaches_the_same_speakers)
{
    compare_channels((struct openal_setup){0});
    compare_channels((struct openal_setup){.channels = 6});
    compare_channels((struct openal_setup){.hrtf = true});
}

static void compare_direct(struct openal_setup setup, ALenum format, int channels)
{
    scenes_open(setup);
    for (int channel = 0; channel < channels; channel++)
        scene_compare(&(struct scene){
            .format = format,
            .channel = channel,
            .settings = {SOURCE_INT(AL_DIRECT_CHANNELS_SOFT, true), SOURCE(AL_GAIN, 2), AHEAD(5)},
            .changes = {SOURCE_INT(AL_DIRECT_CHANNELS_SOFT, false)}});
}

TEST(direct_channels_skip_the_virtual_speakers)
{
    compare_direct((struct openal_setup){.hrtf = true}, AL_FORMAT_STEREO16, 2);
    compare_direct((struct openal_setup){.channels = 6}, AL_FORMAT_STEREO16, 2);
    compare_direct((struct openal_setup){.channels = 6}, AL_FORMAT_51CHN16, 6);
    scenes_report();
}

TEST(loop_points_rates_and_queues_keep_level_and_pitch)
{
    const int rates[] = {8000, 11025, 22050, 44100, 96000};
    scenes_open((struct openal_setup){0});
    for (size_t i = 0; i < COUNT(rates); i++) {
        scene_compare(&(struct scene){.rate = rates[i],
                                      .period_frames = 24,
                                      .loop_points = true,
                                      .settings = {SOURCE(AL_PITCH, 1.5f)}});
        scene_compare(&(struct scene){.rate = rates[i],
                                      .period_frames = 24,
                                      .queued_buffers = 16,
                                      .format = AL_FORMAT_STEREO16,
                                      .settings = {SOURCE_INT(AL_LOOPING, false)},
                                      .changes = {SOURCE(AL_PITCH, 1.7f)}});
    }
    scene_compare(&(struct scene){.loop_points = true, .changes = {SOURCE_INT(AL_LOOPING, false)}});
    scene_compare(&(struct scene){.loop_points = true, .settings = {SOURCE_INT(AL_LOOPING, false)}});
    scene_compare(&(struct scene){
        .queued_buffers = 3, .settings = {SOURCE(AL_PITCH, 8), AHEAD(3)}, .changes = {AHEAD(6)}});
    scenes_report();
}

/* The other scenes wait for a steady sound, so they would miss a fade or a delay at either end. */
TEST(short_shot_starts_at_once_and_is_whole)
{
    for (int variant = 0; variant < 4; variant++) {
        bool queued = variant & 1;
        struct samples heard[SIDES];
        for (enum openal_side side = REAL; side < SIDES; side++) {
            struct openal *al = openal_open(side, (struct openal_setup){.hrtf = variant >= 2});
            ALuint buffer = openal_tone(al, 1000, 0.008, 0.2),
                   source = openal_source(al, queued ? 0 : buffer);
            if (queued)
                al->alSourceQueueBuffers(source, 1, &buffer);
            al->alSource3f(source, AL_POSITION, -1, 0, -2);
            al->alSourcePlay(source);
            heard[side] = openal_render(al, 16 * BLOCK_S);
        }
        assert_near(samples_onset(heard[DROP_IN], 0.01), samples_onset(heard[REAL], 0.01), 2);
        for (int channel = LEFT; channel <= RIGHT; channel++)
            assert_near(decibels(samples_rms(heard[DROP_IN], channel) / samples_rms(heard[REAL], channel)), 0,
                        1);
    }
}

RUN_TESTS(WITH_OPENAL(short_shot_starts_at_once_and_is_whole),
          WITH_OPENAL(distance_models_agree_at_their_edges),
          WITH_OPENAL(sources_own_model_applies_only_while_it_is_enabled),
          WITH_OPENAL(gains_are_limited_in_the_same_order), WITH_OPENAL(cones_agree_from_every_side),
          WITH_OPENAL(doppler_agrees_up_to_the_speed_of_sound), WITH_OPENAL(air_absorbs_by_the_metre),
          WITH_OPENAL(places_agree_on_stereo_surround_and_headphones),
          WITH_OPENAL(every_channel_of_every_format_reaches_the_same_speakers),
          WITH_OPENAL(direct_channels_skip_the_virtual_speakers),
          WITH_OPENAL(loop_points_rates_and_queues_keep_level_and_pitch))
