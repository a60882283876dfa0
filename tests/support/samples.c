#include "tests/support/samples.h"

#include "tests/support/process.h"

#include <complex.h>
#include <math.h>
#include <sndfile.h>
#include <sys/param.h>

struct samples samples_read(const char *path, int64_t first_frame)
{
    SF_INFO info = {0};
    SNDFILE *file = sf_open(path, SFM_READ, &info);
    assert_non_null(file);
    int64_t frames = MAX(info.frames - first_frame, 0);
    float *samples = keep(calloc((size_t)(frames * info.channels) + 1, sizeof(float)));
    sf_seek(file, first_frame, SEEK_SET);
    frames = sf_readf_float(file, samples, frames);
    sf_close(file);
    return (struct samples){samples, frames, info.channels, info.samplerate};
}

struct samples samples_part(struct samples output, double from_s, double to_s)
{
    int64_t first = llround(from_s * output.rate), end = MIN(llround(to_s * output.rate), output.frames);
    assert_true(first >= 0 && first < end);
    return (struct samples){output.values + first * output.channels, end - first, output.channels,
                            output.rate};
}

double samples_peak(struct samples output)
{
    double peak = 0;
    for (int64_t i = 0; i < output.frames * output.channels; i++)
        peak = isnan(output.values[i]) ? INFINITY : MAX(peak, fabsf(output.values[i]));
    return peak;
}

double samples_largest_step(struct samples output)
{
    double step = 0;
    for (int64_t i = output.channels; i < output.frames * output.channels; i++)
        step = MAX(step, fabsf(output.values[i] - output.values[i - output.channels]));
    return step;
}

double samples_difference(struct samples one, struct samples other)
{
    assert_int_equal(one.frames, other.frames);
    double most = 0;
    for (int64_t i = 0; i < one.frames * one.channels; i++)
        most = MAX(most, fabsf(one.values[i] - other.values[i]));
    return most;
}

double samples_rms(struct samples output, int channel)
{
    double sum = 0;
    for (int64_t i = 0; i < output.frames; i++)
        sum += (double)samples_at(output, i, channel) * samples_at(output, i, channel);
    return sqrt(sum / (double)output.frames);
}

double samples_level(struct samples output, int channel, double hz)
{
    double complex sum = 0;
    for (int64_t i = 0; i < output.frames; i++) {
        double window = 1 - cos(2 * M_PI * (double)i / (double)output.frames);
        sum += samples_at(output, i, channel) * window * cexp(2 * M_PI * I * hz * (double)i / output.rate);
    }
    return 2 * cabs(sum) / (double)output.frames;
}

double samples_pitch(struct samples output, int channel)
{
    double first = 0, last = 0;
    int crossings = 0;
    for (int64_t i = 1; i < output.frames; i++) {
        double before = samples_at(output, i - 1, channel), now = samples_at(output, i, channel);
        if (before >= 0 || now < 0)
            continue;
        last = (double)i - now / (now - before);
        first = crossings++ ? first : last;
    }
    return crossings > 1 ? (crossings - 1) * output.rate / (last - first) : 0;
}

int64_t samples_onset(struct samples output, double level)
{
    for (int64_t i = 0; i < output.frames * output.channels; i++)
        if (fabsf(output.values[i]) > level)
            return i / output.channels;
    return -1;
}

int64_t samples_last(struct samples output, double level)
{
    for (int64_t i = output.frames * output.channels; i-- > 0;)
        if (fabsf(output.values[i]) > level)
            return i / output.channels;
    return -1;
}

int64_t samples_longest_gap(struct samples output, double level)
{
    int64_t longest = 0, last = -1;
    for (int64_t i = 0; i < output.frames * output.channels; i++) {
        last = fabsf(output.values[i]) > level ? i / output.channels : last;
        longest = MAX(longest, i / output.channels - last);
    }
    return longest;
}

double decibels(double ratio)
{
    return 20 * log10(ratio);
}
