/* Rendered samples, and measurements of them such as level, pitch and timing. Test thread. */
#pragma once

#include <stdint.h>

enum { LEFT, RIGHT };

struct samples {
    const float *values;
    int64_t frames;
    int channels, rate;
};

/* Reads a sound file from a frame to its end. The samples are freed when the sandbox closes. */
struct samples samples_read(const char *path, int64_t first_frame);
struct samples samples_part(struct samples output, double from_s, double to_s);

static inline float samples_at(struct samples output, int64_t frame, int channel)
{
    return output.values[frame * output.channels + channel];
}

/* These three look at all channels. A step is the change from one frame to the next, so a large one is a
 * click. */
double samples_peak(struct samples output);
double samples_largest_step(struct samples output);
double samples_difference(struct samples one, struct samples other);

double samples_rms(struct samples output, int channel);
/* The amplitude of one frequency. */
double samples_level(struct samples output, int channel, double hz);
/* The frequency of a single tone, found by counting its rising zero crossings. */
double samples_pitch(struct samples output, int channel);
/* The first and the last frame at which any channel passes a level, or -1. */
int64_t samples_onset(struct samples output, double level);
int64_t samples_last(struct samples output, double level);
/* The longest run of frames in which no channel passes the level. */
int64_t samples_longest_gap(struct samples output, double level);

double decibels(double ratio);
