#include "tests/support/busy_scene.h"

#define CLIP_RMS 0.1
#define LOUDEST_GAIN 0.5

/* A clip is a tone with harmonics, plus a band of noise, and may come in pulses that die away. */
static const struct recipe {
    int frames;            /* a whole number of the tone's periods, so that the loop has no seam */
    int period, harmonics; /* of the tone; the period is in frames */
    int pulses;
    double noise, low_hz, high_hz;
} recipes[BUSY_CLIPS] = {
    {88200, 490, 40, 0, 0.5, 50, 2000}, /* an engine */
    {44100, 980, 8, 12, 6, 60, 900},    /* a rotor */
    {176400, 1, 0, 0, 1, 100, 1200},    /* wind */
    {132300, 1, 0, 19, 1, 500, 8000},   /* a fire */
    {154350, 1, 0, 0, 1, 300, 5000},    /* running water */
    {66150, 1, 0, 0, 1, 2500, 14000},   /* steam */
    {44100, 50, 9, 2, 0, 1, 1},         /* an alarm */
    {110250, 14, 3, 0, 2, 200, 10000},  /* a turbine */
};

/* The stream of numbers from 0 to 1 that belongs to one clip or voice. */
struct dice {
    unsigned short state[3];
};

static double roll(struct dice *dice, double low, double high)
{
    return low + (high - low) * erand48(dice->state);
}

static struct dice dice_of(int number)
{
    uint32_t mixed = (uint32_t)(number + 1) * 2654435761u;
    return (struct dice){{(unsigned short)mixed, (unsigned short)(mixed >> 16), (unsigned short)number}};
}

static double pole(double hz)
{
    return 1 - exp(-2 * M_PI * hz / BUSY_CLIP_RATE);
}

/* The filters go over the same noise twice, so that they start as they end. */
static void make_noise(const struct recipe *recipe, int number, double *wave)
{
    double high = pole(recipe->high_hz), low = pole(recipe->low_hz), first = 0, second = 0, rumble = 0;
    for (int pass = 0; pass < 2; pass++) {
        struct dice dice = dice_of(BUSY_VOICES + number);
        for (int i = 0; i < recipe->frames; i++) {
            first += high * (roll(&dice, -1, 1) - first);
            second += high * (first - second);
            rumble += low * (second - rumble);
            wave[i] = recipe->noise * (second - rumble);
        }
    }
}

static void add_tone(const struct recipe *recipe, double *wave)
{
    for (int phase = 0; phase < recipe->period; phase++) {
        double value = 0;
        for (int harmonic = 1; harmonic <= recipe->harmonics; harmonic++)
            value += sin(2 * M_PI * harmonic * phase / recipe->period) / harmonic;
        for (int i = phase; i < recipe->frames; i += recipe->period)
            wave[i] += value;
    }
}

struct busy_clip busy_clip(int number)
{
    const struct recipe *recipe = &recipes[number];
    double *wave = keep(calloc((size_t)recipe->frames, sizeof *wave)), power = 0;
    int16_t *samples = keep(calloc((size_t)recipe->frames, sizeof *samples));
    make_noise(recipe, number, wave);
    add_tone(recipe, wave);
    for (int i = 0; i < recipe->frames; i++) {
        double age = (double)((int64_t)i * recipe->pulses % recipe->frames) / recipe->frames;
        wave[i] *= recipe->pulses ? fmin(20 * age, 1) * (1 - age) : 1;
        power += wave[i] * wave[i] / recipe->frames;
    }
    for (int i = 0; i < recipe->frames; i++)
        samples[i] = (int16_t)lround(wave[i] * INT16_MAX * CLIP_RMS / sqrt(power));
    return (struct busy_clip){samples, recipe->frames};
}

struct busy_scene *busy_scene_open(foley *game)
{
    struct busy_scene *scene = keep(calloc(1, sizeof *scene));
    for (int i = 0; game && i < BUSY_CLIPS; i++) {
        struct busy_clip clip = busy_clip(i);
        scene->clips[i] =
            foley_load_pcm(game, clip.samples, (size_t)clip.frames, FOLEY_S16, BUSY_CLIP_RATE, 1);
    }
    if (game)
        assert_int_equal(foley_set_reverb_preset(game, BUSY_REVERB, 0), FOLEY_OK);
    for (int i = 0; i < BUSY_VOICES; i++) {
        struct dice dice = dice_of(-1 - i);
        scene->sounds[i] = sound_of(scene->clips[i % BUSY_CLIPS]);
        scene->sounds[i].offset = roll(&dice, 0, (double)recipes[i % BUSY_CLIPS].frames / BUSY_CLIP_RATE);
        scene->emitters[i] = (foley_emitter){.key = (uint64_t)i,
                                             .clip = scene->clips[i % BUSY_CLIPS],
                                             .gain = (float)(LOUDEST_GAIN * exp2(roll(&dice, -1, 0))),
                                             .pitch = (float)exp2(roll(&dice, -1.0 / 3, 1.0 / 3)),
                                             .sound = &scene->sounds[i]};
    }
    busy_scene_move(scene, 0);
    return scene;
}

static foley_vec3 vector(double x, double y, double z)
{
    return (foley_vec3){(float)x, (float)y, (float)z};
}

/* The loop starts at its distance from the listener, and goes round at 1 to 15 m/s in either direction. */
static void move_emitter(foley_emitter *emitter, int i, double time_s)
{
    struct dice dice = dice_of(i);
    double distance = 2 + 58.0 * i / (BUSY_VOICES - 1), bearing = roll(&dice, 0, 2 * M_PI);
    double height = distance * roll(&dice, -0.1, 0.3), ground = sqrt(distance * distance - height * height);
    double radius = roll(&dice, 2, 10), speed = roll(&dice, 1, 15) * (i / BUSY_CLIPS % 2 ? 1 : -1);
    double start = roll(&dice, 0, 2 * M_PI), angle = start + speed / radius * time_s;
    emitter->position = vector(ground * cos(bearing) + radius * (cos(angle) - cos(start)), height,
                               ground * sin(bearing) + radius * (sin(angle) - sin(start)));
    emitter->velocity = vector(-speed * sin(angle), 0, speed * cos(angle));
}

void busy_scene_move(struct busy_scene *scene, double time_s)
{
    const double radius = 4, speed = 3;
    double angle = speed / radius * time_s;
    scene->listener = (foley_listener)FOLEY_LISTENER_INIT;
    scene->listener.position = vector(radius * (1 - cos(angle)), 0, -radius * sin(angle));
    scene->listener.forward = vector(sin(angle), 0, -cos(angle));
    scene->listener.velocity = vector(speed * sin(angle), 0, -speed * cos(angle));
    for (int i = 0; i < BUSY_VOICES; i++)
        move_emitter(&scene->emitters[i], i, time_s);
}

void busy_scene_post(const struct busy_scene *scene, foley *game)
{
    assert_int_equal(foley_set_listener(game, &scene->listener), FOLEY_OK);
    assert_int_equal(foley_set_loops(game, scene->emitters, BUSY_VOICES), FOLEY_OK);
}
