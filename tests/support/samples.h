/* Rendered samples, and what can be measured of them. */
#pragma once

#include <stdint.h>

enum { LEFT, RIGHT };

struct take {
    const float *samples;
    int64_t frames;
    int channels, rate;
};

/* From a frame to the end of a sound file. The sandbox keeps the samples. */
struct take take_read(const char *path, int64_t first_frame);
struct take take_part(struct take take, double from_s, double to_s);

static inline float take_at(struct take take, int64_t frame, int channel)
{
    return take.samples[frame * take.channels + channel];
}

/* Of all channels. */
double take_peak(struct take take);
double take_largest_step(struct take take);
double take_difference(struct take one, struct take other);

double take_rms(struct take take, int channel);
/* The amplitude of one frequency. */
double take_level(struct take take, int channel, double hz);
/* Of a single tone, by its rising crossings of zero. */
double take_pitch(struct take take, int channel);
/* The first and the last frame at which any channel passes a level, or -1. */
int64_t take_onset(struct take take, double level);
int64_t take_last(struct take take, double level);
/* The longest run of frames in which no channel does. */
int64_t take_longest_gap(struct take take, double level);

double decibels(double ratio);
