/* Random scenes sound the same on the drop-in as on OpenAL Soft. FOLEY_SCENES=N tries N scenes on each kind
 * of output, and FOLEY_SEED=N starts from another seed. */
#include "tests/openal/scenes.h"

static unsigned short random_state[3];

static float between(float low, float high)
{
    return low + (high - low) * (float)erand48(random_state);
}

static int below(int limit)
{
    return (int)(nrand48(random_state) % limit);
}

#define ONE_OF(...) ((const int[]){__VA_ARGS__}[below(sizeof(int[]){__VA_ARGS__} / sizeof(int))])
#define VECTOR(reach) between(-(reach), reach), between(-(reach), reach), between(-(reach), reach)

static int some_model(bool air)
{
    int unclamped = ONE_OF(AL_INVERSE_DISTANCE, AL_LINEAR_DISTANCE, AL_EXPONENT_DISTANCE);
    /* OpenAL Soft 1.25 lets the air absorb beyond the distance that a model clamps. 1.19 and Foley do not. */
    if (air && !openal_is_old())
        return unclamped;
    return below(3) ? ONE_OF(AL_INVERSE_DISTANCE_CLAMPED, AL_LINEAR_DISTANCE_CLAMPED,
                             AL_EXPONENT_DISTANCE_CLAMPED, AL_NONE)
                    : unclamped;
}

static struct setting some_orientation(void)
{
    float turn = between(0, 7), tilt = between(-1.5f, 1.5f), length = between(0.1f, 5);
    return (struct setting)LISTENER(AL_ORIENTATION, length * sinf(turn) * cosf(tilt), length * sinf(tilt),
                                    length * cosf(turn) * cosf(tilt), -sinf(turn) * sinf(tilt), cosf(tilt),
                                    -cosf(turn) * sinf(tilt));
}

/* The ranges keep the speed below 10, and the peak below the limiter's threshold. The inner cone is never
 * wider than the outer, since the versions of OpenAL Soft disagree about that. */
static void choose_settings(struct setting settings[MOST_SETTINGS], bool air, int percent_kept)
{
    const struct setting all[] = {
        CONTEXT(AL_DISTANCE_MODEL, some_model(air)),
        SOURCE_INT(AL_DISTANCE_MODEL, some_model(air)),
        SOURCE(AL_CONE_OUTER_ANGLE, between(150, 360)),
        CONTEXT(AL_SOURCE_DISTANCE_MODEL, below(2)),
        CONTEXT(AL_DOPPLER_FACTOR, between(0, 1.5f)),
        CONTEXT(AL_DOPPLER_VELOCITY, between(0.9f, 2)),
        CONTEXT(AL_SPEED_OF_SOUND, between(300, 1000)),
        LISTENER(AL_POSITION, VECTOR(10)),
        LISTENER(AL_VELOCITY, VECTOR(30)),
        LISTENER(AL_GAIN, between(0, 1.5f)),
        LISTENER(AL_METERS_PER_UNIT, between(0.1f, 3)),
        some_orientation(),
        SOURCE(AL_POSITION, VECTOR(10)),
        SOURCE(AL_VELOCITY, VECTOR(30)),
        SOURCE(AL_DIRECTION, VECTOR(2)),
        SOURCE(AL_GAIN, between(0, 3)),
        SOURCE(AL_PITCH, between(0.5f, 1.5f)),
        SOURCE(AL_MIN_GAIN, between(0, 0.1f)),
        SOURCE(AL_MAX_GAIN, between(0.3f, 2)),
        SOURCE(AL_REFERENCE_DISTANCE, between(0, 8)),
        SOURCE(AL_MAX_DISTANCE, between(4, 30)),
        SOURCE(AL_ROLLOFF_FACTOR, between(0, 2)),
        SOURCE(AL_CONE_INNER_ANGLE, between(0, 150)),
        SOURCE(AL_CONE_OUTER_GAIN, between(0, 1)),
        SOURCE(AL_CONE_OUTER_GAINHF, between(0, 1)),
        SOURCE(AL_DOPPLER_FACTOR, between(0, 1)),
        SOURCE(AL_AIR_ABSORPTION_FACTOR, air ? between(0, 10) : 0),
        SOURCE_INT(AL_SOURCE_RELATIVE, below(2)),
        SOURCE_INT(AL_SOURCE_SPATIALIZE_SOFT, ONE_OF(AL_TRUE, AL_TRUE, AL_FALSE, AL_AUTO_SOFT))};
    /* The two models are always set, because the default is a clamped one. */
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (i < 2 || below(100) < percent_kept)
            settings[i] = all[i];
}

static void compare_random_scene(void)
{
    const struct data_format *format = &data_formats[below(3) ? below(3) : below(data_format_count)];
    struct scene scene = {.format = format->name,
                          .channel = below(format->channels),
                          .rate = ONE_OF(22050, 44100, RATE),
                          .period_frames = ONE_OF(16, 24, 48)};
    scene.queued_buffers = below(3) ? 0 : ONE_OF(1, 3, 16);
    scene.loop_points = !scene.queued_buffers && scene.rate > 22050 && !below(4);
    bool air = !below(3);
    choose_settings(scene.settings, air, 70);
    choose_settings(scene.changes, air, 20);
    scene_compare(&scene);
}

static long from_environment(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static void compare_random_scenes(struct openal_setup setup)
{
    long first = from_environment("FOLEY_SEED", 1);
    scenes_open(setup);
    for (long seed = first; seed < first + from_environment("FOLEY_SCENES", 60); seed++) {
        random_state[0] = (unsigned short)(setup.channels + setup.hrtf);
        random_state[1] = (unsigned short)(seed * 40503);
        random_state[2] = (unsigned short)(seed >> 16);
        compare_random_scene();
    }
    scenes_report();
}

TEST(random_scenes_agree_on_stereo)
{
    compare_random_scenes((struct openal_setup){.channels = 2});
}

TEST(random_scenes_agree_on_five_point_one)
{
    compare_random_scenes((struct openal_setup){.channels = 6});
}

TEST(random_scenes_agree_on_headphones)
{
    compare_random_scenes((struct openal_setup){.channels = 2, .hrtf = true});
}

RUN_TESTS(WITH_OPENAL(random_scenes_agree_on_stereo), WITH_OPENAL(random_scenes_agree_on_five_point_one),
          WITH_OPENAL(random_scenes_agree_on_headphones))
