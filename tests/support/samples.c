#include "tests/support/samples.h"

#include "tests/support/process.h"

#include <complex.h>
#include <math.h>
#include <sndfile.h>
#include <sys/param.h>

struct take take_read(const char *path, int64_t first_frame)
{
    SF_INFO info = {0};
    SNDFILE *file = sf_open(path, SFM_READ, &info);
    assert_non_null(file);
    int64_t frames = MAX(info.frames - first_frame, 0);
    float *samples = keep(calloc((size_t)(frames * info.channels) + 1, sizeof(float)));
    sf_seek(file, first_frame, SEEK_SET);
    frames = sf_readf_float(file, samples, frames);
    sf_close(file);
    return (struct take){samples, frames, info.channels, info.samplerate};
}

struct take take_part(struct take take, double from_s, double to_s)
{
    int64_t first = llround(from_s * take.rate), end = MIN(llround(to_s * take.rate), take.frames);
    assert_true(first >= 0 && first < end);
    return (struct take){take.samples + first * take.channels, end - first, take.channels, take.rate};
}

double take_peak(struct take take)
{
    double peak = 0;
    for (int64_t i = 0; i < take.frames * take.channels; i++)
        peak = isnan(take.samples[i]) ? INFINITY : MAX(peak, fabsf(take.samples[i]));
    return peak;
}

double take_largest_step(struct take take)
{
    double step = 0;
    for (int64_t i = take.channels; i < take.frames * take.channels; i++)
        step = MAX(step, fabsf(take.samples[i] - take.samples[i - take.channels]));
    return step;
}

double take_difference(struct take one, struct take other)
{
    assert_int_equal(one.frames, other.frames);
    double most = 0;
    for (int64_t i = 0; i < one.frames * one.channels; i++)
        most = MAX(most, fabsf(one.samples[i] - other.samples[i]));
    return most;
}

double take_rms(struct take take, int channel)
{
    double sum = 0;
    for (int64_t i = 0; i < take.frames; i++)
        sum += (double)take_at(take, i, channel) * take_at(take, i, channel);
    return sqrt(sum / (double)take.frames);
}

double take_level(struct take take, int channel, double hz)
{
    double complex sum = 0;
    for (int64_t i = 0; i < take.frames; i++) {
        double window = 1 - cos(2 * M_PI * (double)i / (double)take.frames);
        sum += take_at(take, i, channel) * window * cexp(2 * M_PI * I * hz * (double)i / take.rate);
    }
    return 2 * cabs(sum) / (double)take.frames;
}

double take_pitch(struct take take, int channel)
{
    double first = 0, last = 0;
    int crossings = 0;
    for (int64_t i = 1; i < take.frames; i++) {
        double before = take_at(take, i - 1, channel), now = take_at(take, i, channel);
        if (before >= 0 || now < 0)
            continue;
        last = (double)i - now / (now - before);
        first = crossings++ ? first : last;
    }
    return crossings > 1 ? (crossings - 1) * take.rate / (last - first) : 0;
}

int64_t take_onset(struct take take, double level)
{
    for (int64_t i = 0; i < take.frames * take.channels; i++)
        if (fabsf(take.samples[i]) > level)
            return i / take.channels;
    return -1;
}

int64_t take_last(struct take take, double level)
{
    for (int64_t i = take.frames * take.channels; i-- > 0;)
        if (fabsf(take.samples[i]) > level)
            return i / take.channels;
    return -1;
}

int64_t take_longest_gap(struct take take, double level)
{
    int64_t longest = 0, last = -1;
    for (int64_t i = 0; i < take.frames * take.channels; i++) {
        last = fabsf(take.samples[i]) > level ? i / take.channels : last;
        longest = MAX(longest, i / take.channels - last);
    }
    return longest;
}

double decibels(double ratio)
{
    return 20 * log10(ratio);
}
