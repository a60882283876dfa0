#include "tests/openal/scenes.h"

#define TONE_PEAK 0.1
/* Foley does not play a voice whose gain is below -80 dB, so levels near that are not compared. */
#define QUIETEST_RMS (TONE_PEAK * 2e-4)
/* By this time a change of gain is over, and the last scene has faded out. */
#define SETTLE_S (9 * BLOCK_S)
#define HEARD_S (9 * BLOCK_S)

enum { BUFFER_FRAMES = 38400, MOST_BUFFERS = 16, LOOP_START = 480, LOOP_END = 1440 };

/* The rear formats are missing, because the drop-in plays them as the back half of a quadraphonic sound. */
/* clang-format off */
const struct data_format data_formats[] = {
    {AL_FORMAT_MONO_FLOAT32, 1, 32},   {AL_FORMAT_MONO16, 1, 16},   {AL_FORMAT_MONO8, 1, 8},
    {AL_FORMAT_STEREO_FLOAT32, 2, 32}, {AL_FORMAT_STEREO16, 2, 16}, {AL_FORMAT_STEREO8, 2, 8},
    {AL_FORMAT_QUAD32, 4, 32},         {AL_FORMAT_QUAD16, 4, 16},   {AL_FORMAT_QUAD8, 4, 8},
    {AL_FORMAT_51CHN32, 6, 32},        {AL_FORMAT_51CHN16, 6, 16},  {AL_FORMAT_51CHN8, 6, 8},
    {AL_FORMAT_61CHN32, 7, 32},        {AL_FORMAT_61CHN16, 7, 16},  {AL_FORMAT_61CHN8, 7, 8},
    {AL_FORMAT_71CHN32, 8, 32},        {AL_FORMAT_71CHN16, 8, 16},  {AL_FORMAT_71CHN8, 8, 8}};
/* clang-format on */
const int data_format_count = sizeof data_formats / sizeof *data_formats;

/* Scenes share a context, because opening one takes far longer than a scene. */
static const struct setting new_context[MOST_SETTINGS] = {
    CONTEXT(AL_DISTANCE_MODEL, AL_INVERSE_DISTANCE_CLAMPED),
    CONTEXT(AL_DOPPLER_FACTOR, 1),
    CONTEXT(AL_DOPPLER_VELOCITY, 1),
    CONTEXT(AL_SPEED_OF_SOUND, 343.3),
    CONTEXT(AL_SOURCE_DISTANCE_MODEL, false),
    LISTENER(AL_POSITION, 0, 0, 0),
    LISTENER(AL_VELOCITY, 0, 0, 0),
    LISTENER(AL_ORIENTATION, 0, 0, -1, 0, 1, 0),
    LISTENER(AL_GAIN, 1),
    LISTENER(AL_METERS_PER_UNIT, 1)};

static struct openal *sides[SIDES];
static struct {
    int comparisons;
    double decibels, cents;
} worst;

void scenes_open(struct openal_setup setup)
{
    for (enum openal_side side = REAL; side < SIDES; side++)
        sides[side] = openal_open(side, setup);
}

static void set_context(struct openal *al, ALenum property, float value)
{
    if (property == AL_DISTANCE_MODEL)
        al->alDistanceModel((ALenum)value);
    else if (property == AL_DOPPLER_FACTOR)
        al->alDopplerFactor(value);
    else if (property == AL_DOPPLER_VELOCITY)
        al->alDopplerVelocity(value);
    else if (property == AL_SPEED_OF_SOUND)
        al->alSpeedOfSound(value);
    else if (value != 0)
        al->alEnable(property);
    else
        al->alDisable(property);
}

static void apply(struct openal *al, ALuint source, const struct setting settings[MOST_SETTINGS])
{
    for (const struct setting *setting = settings; setting < settings + MOST_SETTINGS; setting++) {
        if (setting->kind == SET_SOURCE)
            al->alSourcefv(source, setting->property, setting->values);
        else if (setting->kind == SET_SOURCE_INT)
            al->alSourcei(source, setting->property, (ALint)setting->values[0]);
        else if (setting->kind == SET_LISTENER)
            al->alListenerfv(setting->property, setting->values);
        else if (setting->kind == SET_CONTEXT)
            set_context(al, setting->property, setting->values[0]);
        if (setting->kind != SET_NOTHING && al->alGetError() != AL_NO_ERROR)
            fail_msg("%s refused %s of %g", al->name, setting->name, (double)setting->values[0]);
    }
}

static const struct data_format *format_of(const struct scene *scene)
{
    for (int i = 0; i < data_format_count; i++)
        if (data_formats[i].name == scene->format)
            return &data_formats[i];
    return &data_formats[0];
}

static void write_sample(void *data, int index, int bits, double value)
{
    if (bits == 8)
        ((uint8_t *)data)[index] = (uint8_t)(128 + lround(value * 127));
    else if (bits == 16)
        ((int16_t *)data)[index] = (int16_t)lround(value * 32767);
    else
        ((float *)data)[index] = (float)value;
}

/* The samples last until the next call. */
static const char *samples_of(const struct scene *scene)
{
    static float data[BUFFER_FRAMES * MAX_SPEAKERS];
    const struct data_format *format = format_of(scene);
    int period = scene->period_frames ? scene->period_frames : 48;
    double wave[48] = {0};
    assert_true(period <= 48 && LOOP_START % period == 0);
    for (int i = 0; i < period; i++)
        wave[i] = TONE_PEAK * sin(2 * M_PI * (i + 0.5) / period);
    memset(data, format->bits == 8 ? 128 : 0, (size_t)(BUFFER_FRAMES * format->channels * format->bits / 8));
    bool every = scene->channel == EVERY_CHANNEL;
    for (int channel = every ? 0 : scene->channel; channel < (every ? format->channels : scene->channel + 1);
         channel++)
        for (int frame = 0; frame < BUFFER_FRAMES; frame++) {
            bool outside = scene->loop_points && (frame < LOOP_START || frame >= LOOP_END);
            write_sample(data, frame * format->channels + channel, format->bits,
                         wave[frame * (outside ? 2 : 1) % period]);
        }
    return (const char *)data;
}

static void attach_buffers(struct openal *al, const struct scene *scene, const char *samples, ALuint source,
                           const ALuint *buffers, int count)
{
    const struct data_format *format = format_of(scene);
    int bytes = BUFFER_FRAMES / count * format->channels * format->bits / 8;
    for (int i = 0; i < count; i++)
        al->alBufferData(buffers[i], format->name, samples + i * bytes, bytes,
                         scene->rate ? scene->rate : RATE);
    if (scene->loop_points)
        al->alBufferiv(buffers[0], AL_LOOP_POINTS_SOFT, (ALint[]){LOOP_START, LOOP_END});
    if (scene->queued_buffers)
        al->alSourceQueueBuffers(source, count, buffers);
    else
        al->alSourcei(source, AL_BUFFER, (ALint)buffers[0]);
    al->alSourcei(source, AL_LOOPING, AL_TRUE);
    assert_int_equal(al->alGetError(), AL_NO_ERROR);
}

struct heard {
    double rms[MAX_SPEAKERS], hz;
};

static struct heard listen_to(struct openal *al)
{
    openal_advance(al, (int)lround(SETTLE_S * RATE));
    struct samples output = openal_render(al, HEARD_S);
    struct heard heard = {0};
    int loudest = 0;
    for (int channel = 0; channel < output.channels; channel++) {
        heard.rms[channel] = samples_rms(output, channel);
        loudest = heard.rms[channel] > heard.rms[loudest] ? channel : loudest;
    }
    heard.hz = samples_pitch(output, loudest);
    return heard;
}

static bool has_changes(const struct scene *scene)
{
    for (int i = 0; i < MOST_SETTINGS; i++)
        if (scene->changes[i].kind != SET_NOTHING)
            return true;
    return false;
}

static void play(struct openal *al, const struct scene *scene, const char *samples, struct heard *at_first,
                 struct heard *changed)
{
    ALuint source = 0, buffers[MOST_BUFFERS];
    int count = scene->queued_buffers ? scene->queued_buffers : 1;
    assert_true(count <= MOST_BUFFERS && BUFFER_FRAMES % count == 0);
    al->alGenSources(1, &source);
    al->alGenBuffers(count, buffers);
    attach_buffers(al, scene, samples, source, buffers, count);
    apply(al, source, new_context);
    apply(al, source, scene->settings);
    al->alSourcePlay(source);
    *at_first = listen_to(al);
    if (has_changes(scene)) {
        apply(al, source, scene->changes);
        *changed = listen_to(al);
    }
    al->alDeleteSources(1, &source);
    al->alDeleteBuffers(count, buffers);
    assert_int_equal(al->alGetError(), AL_NO_ERROR);
}

static void print_settings(const char *title, const struct setting settings[MOST_SETTINGS])
{
    for (const struct setting *setting = settings; setting < settings + MOST_SETTINGS; setting++) {
        int count = 6;
        while (count > 1 && setting->values[count - 1] == 0)
            count--;
        for (int i = 0; setting->kind != SET_NOTHING && i < count; i++)
            print_error("%s %g%s", i ? "" : formatted("%s: %s", title, setting->name),
                        (double)setting->values[i], i == count - 1 ? "\n" : "");
    }
}

static void fail_scene(const struct scene *scene, const struct heard heard[SIDES], const char *when)
{
    print_error("format 0x%x, channel %d, rate %d, period %d, %d queued, loop points %d\n",
                (unsigned)scene->format, scene->channel, scene->rate, scene->period_frames,
                scene->queued_buffers, scene->loop_points);
    print_settings("set", scene->settings);
    print_settings("changed", scene->changes);
    for (enum openal_side side = REAL; side < SIDES; side++) {
        print_error("%s: %.2f Hz, dB", sides[side]->name, heard[side].hz);
        for (int channel = 0; channel < sides[side]->channels; channel++)
            print_error(" %.2f", decibels(heard[side].rms[channel]));
        print_error("\n");
    }
    fail_msg("the scene sounds different %s", when);
}

static void check_same(const struct scene *scene, const struct heard heard[SIDES], const char *when)
{
    double most_decibels = 0, loudest = 0;
    for (int channel = 0; channel < sides[REAL]->channels; channel++) {
        double real = fmax(heard[REAL].rms[channel], QUIETEST_RMS),
               ours = fmax(heard[DROP_IN].rms[channel], QUIETEST_RMS);
        most_decibels = fmax(most_decibels, fabs(decibels(ours / real)));
        loudest = fmax(loudest, real);
    }
    bool is_audible = loudest > QUIETEST_RMS;
    double cents = is_audible && heard[DROP_IN].hz != heard[REAL].hz
                       ? fabs(1200 * log2(heard[DROP_IN].hz / heard[REAL].hz))
                       : 0;
    /* A tone that stands still has no pitch, and its level is only that of the sample at which it stopped. */
    if (is_audible && heard[REAL].hz == 0)
        most_decibels = 0;
    if (!(most_decibels <= 1 && cents <= 5))
        fail_scene(scene, heard, when);
    worst.comparisons++;
    worst.decibels = fmax(worst.decibels, most_decibels);
    worst.cents = fmax(worst.cents, cents);
}

void scene_compare(const struct scene *scene)
{
    const char *samples = samples_of(scene);
    struct heard at_first[SIDES] = {0}, changed[SIDES] = {0};
    for (enum openal_side side = REAL; side < SIDES; side++)
        play(sides[side], scene, samples, &at_first[side], &changed[side]);
    check_same(scene, at_first, "from the start");
    if (has_changes(scene))
        check_same(scene, changed, "after the changes");
}

void scenes_report(void)
{
    print_message("%d comparisons differ by at most %.2f dB and %.2f cents\n", worst.comparisons,
                  worst.decibels, worst.cents);
    memset(&worst, 0, sizeof worst);
}
