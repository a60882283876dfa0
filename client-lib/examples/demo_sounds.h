/* The sounds of demo.c. They are computed, so that the demo needs no files. */
#pragma once

#include <foley.h>
#include <math.h>

enum { RATE = 48000, NOTES = 8 };

/* A tune is one bar of eighth notes. */
#define CALM_TEMPO 120
#define COMBAT_TEMPO 160

enum sound_name { CALM, COMBAT, STINGER, ENGINE, SHOT, SPEECH, RIVER };

static double sine(double hz, double time)
{
    return sin(2 * M_PI * hz * time);
}

static double buzz(double hz, int harmonics, double time)
{
    double sample = 0;
    for (int harmonic = 1; harmonic <= harmonics; harmonic++)
        sample += sine(hz * harmonic, time) / harmonic;
    return sample;
}

static double noise(unsigned *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return (double)(*seed >> 16) / 32768 - 1;
}

static size_t tune(const int *semitones, double hz, int harmonics, float *samples, size_t frames)
{
    size_t note_frames = frames / NOTES;
    for (size_t i = 0; i < NOTES * note_frames; i++) {
        size_t note = i / note_frames;
        double time = (double)(i % note_frames) / RATE, left = 1 - time * RATE / (double)note_frames;
        double level = (note ? 0.15 : 0.25) * fmin(time * 300, 1) * left * left;
        samples[i] = (float)(level * buzz(hz * exp2(semitones[note] / 12.0), harmonics, time));
    }
    return frames;
}

static size_t calm(void *user, float *samples, size_t frames)
{
    (void)user;
    return tune((const int[NOTES]){0, 3, 7, 12, 10, 7, 3, 5}, 440, 1, samples, frames);
}

static size_t combat(void *user, float *samples, size_t frames)
{
    (void)user;
    return tune((const int[NOTES]){0, 0, 3, 0, 0, 5, 1, -2}, 110, 8, samples, frames);
}

static size_t stinger(void *user, float *samples, size_t frames)
{
    (void)user;
    for (size_t i = 0; i < frames; i++) {
        double time = (double)i / RATE, left = 1 - (double)i / (double)frames;
        samples[i] = (float)(0.2 * (sine(1760, time) + sine(2489, time)) * pow(left, 4));
    }
    return frames;
}

static size_t engine(void *user, float *samples, size_t frames)
{
    (void)user;
    for (size_t i = 0; i < frames; i++)
        samples[i] = (float)(0.3 * buzz(110, 24, (double)i / RATE));
    return frames;
}

static size_t shot(void *user, float *samples, size_t frames)
{
    (void)user;
    unsigned seed = 1;
    for (size_t i = 0; i < frames; i++)
        samples[i] = (float)(0.8 * noise(&seed) * exp(-(double)i / 1200));
    return frames;
}

/* Four syllables. Each is a buzz through the three resonances of a vowel, and the pitch falls as in a call.
 */
static size_t speech(void *user, float *samples, size_t frames)
{
    static const double vowels[][3] = {
        {550, 1800, 2500}, {450, 800, 2800}, {300, 2300, 3000}, {750, 1150, 2500}};
    double phase = 0, last[3] = {0}, before[3] = {0};
    (void)user;
    for (size_t i = 0; i < frames; i++) {
        double syllable = 4 * (double)i / (double)frames, sample = 0;
        phase = fmod(phase + (170 - 15 * syllable) / RATE, 1);
        for (int n = 0; n < 3; n++) {
            double angle = 2 * M_PI * vowels[(int)syllable][n] / RATE;
            double next = (phase - 0.5) * 0.012 * sin(angle) + 1.98 * cos(angle) * last[n] - 0.98 * before[n];
            before[n] = last[n];
            last[n] = next;
            sample += next * (n + 1);
        }
        samples[i] = (float)(sample * sin(M_PI * fmod(syllable, 1)));
    }
    return frames;
}

/* Dull noise, which differs between the left and the right. */
static size_t river(void *user, float *samples, size_t frames)
{
    double levels[2] = {0};
    unsigned seed = 1;
    (void)user;
    for (size_t i = 0; i < 2 * frames; i++) {
        levels[i % 2] += 0.2 * (noise(&seed) - levels[i % 2]);
        samples[i] = (float)(0.6 * levels[i % 2]);
    }
    return frames;
}

/* The library computes each sound only once, and finds it by its key afterwards. */
static foley_sound sound_of(foley *audio, enum sound_name name, int channel)
{
    static const struct {
        size_t (*generate)(void *user, float *samples, size_t frames);
        float seconds;
    } recipes[] = {[CALM] = {calm, 4 * 60.0f / CALM_TEMPO},
                   [COMBAT] = {combat, 4 * 60.0f / COMBAT_TEMPO},
                   [STINGER] = {stinger, 1.2f},
                   [ENGINE] = {engine, 0.1f},
                   [SHOT] = {shot, 0.2f},
                   [SPEECH] = {speech, 0.9f},
                   [RIVER] = {river, 3}};
    foley_generator generator = FOLEY_GENERATOR_INIT;
    generator.channels = name == RIVER ? 2 : 1;
    generator.seconds = recipes[name].seconds;
    generator.generate = recipes[name].generate;
    foley_sound sound = FOLEY_SOUND_INIT;
    sound.clip = foley_load_keyed(audio, name, &generator);
    sound.channel = channel;
    return sound;
}
