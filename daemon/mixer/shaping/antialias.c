/* This is an inverse Chebyshev filter of the eighth order. It is 70 dB down throughout its stop band, and
 * flat within 1 dB up to 0.56 of that band's edge. It is built as a chain of four state-variable filters,
 * called sections, because that form can be retuned while it runs. */
#include "daemon/mixer/shaping/antialias.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

#define GLIDE_A_FRAME (1.0f / 128)
#define NEGLIGIBLE 1e-15f

enum { SECTIONS = 4, RUN_FRAMES = 64 };

/* Comparing two vectors gives all ones in each lane where the comparison holds. */
typedef int32_t section_mask __attribute__((vector_size(16)));

/* For each section, these are the stop band's edge divided by the section's frequency, 1 / Q, and the share
 * of its high-pass output. */
static const section_floats edge = {1.339979f, 1.437408f, 1.564872f, 1.649067f};
static const section_floats damping = {1.940669f, 1.533705f, 0.941316f, 0.313670f};
static const section_floats high = {0.021197f, 0.149389f, 0.282316f, 0.353729f};

/* The coefficients of the sections. A name `a_by_b` is the factor on b in the formula for a. `rise` is how
 * far a section's input is above its low-pass memory. */
struct tuning {
    section_floats band_by_band, cross, low_by_rise, out_by_band, out_by_rise;
};

void antialias_set_step(struct antialias *filter, double step, bool playing)
{
    double closed = (step - ANTIALIAS_OPEN_STEP) / (ANTIALIAS_CLOSED_STEP - ANTIALIAS_OPEN_STEP);
    filter->wanted = closed > 0 ? (float)(MIN(closed, 1) / tan(M_PI_2 / step)) : 0;
    if (!playing)
        filter->narrowness = filter->wanted;
}

static struct tuning tune(float narrowness)
{
    section_floats slowness = narrowness * edge;
    section_floats low = 1 / (1 + slowness * (slowness + damping));
    section_floats cross = slowness * low, band = slowness * cross;
    return (struct tuning){.band_by_band = 2 * (band - 1),
                           .cross = 2 * cross,
                           .low_by_rise = 2 * low,
                           .out_by_band = (1 - high) * cross - high * damping * band,
                           .out_by_rise = (1 - high) * low + high * (1 - damping * cross)};
}

static section_floats only_where(section_mask mask, section_floats values)
{
    return (section_floats)(mask & (section_mask)values);
}

/* In silence the memory would decay into denormal numbers, which are very slow. */
static section_floats flushed(section_floats values)
{
    return only_where((values > NEGLIGIBLE) | (values < -NEGLIGIBLE), values);
}

/* The four sections run side by side in one vector, each a frame behind the one before it. In the first and
 * last turns, a section that has no frame leaves its memory unchanged. */
static void filter_channel(struct antialias_memory *memory, struct tuning tuning, float *samples, int frames,
                           int channels)
{
    section_floats band = memory->band, low = memory->low, out = {0};
    section_mask frame = {0, -1, -2, -3};
    for (int turn = 0; turn < frames + SECTIONS - 1; turn++, frame += 1) {
        section_floats in = {turn < frames ? samples[turn * channels] : 0, out[0], out[1], out[2]};
        section_floats rise = in - low;
        section_mask busy = (frame >= 0) & (frame < frames);
        out = low + tuning.out_by_band * band + tuning.out_by_rise * rise;
        low += only_where(busy, tuning.cross * band + tuning.low_by_rise * rise);
        band += only_where(busy, tuning.band_by_band * band + tuning.cross * rise);
        if (turn >= SECTIONS - 1)
            samples[(turn - (SECTIONS - 1)) * channels] = out[SECTIONS - 1];
    }
    *memory = (struct antialias_memory){flushed(band), flushed(low)};
}

/* When the filter starts to close, its memory is set as if the input had always been this frame. That avoids
 * a click. */
static void prime_memory(struct antialias *filter, const float *frame, int channels)
{
    for (int channel = 0; channel < channels; channel++) {
        float level = frame[channel];
        filter->memory[channel] = (struct antialias_memory){.low = {level, level, level, level}};
    }
}

void antialias_apply(struct antialias *filter, float *samples, int frames, int channels)
{
    while (frames > 0 && !antialias_is_open(filter)) {
        float last = filter->narrowness;
        if (last == 0)
            prime_memory(filter, samples, channels);
        filter->narrowness = MIN(MAX(filter->wanted, last - GLIDE_A_FRAME), last + GLIDE_A_FRAME);
        struct tuning tuning = tune(filter->narrowness);
        int run = filter->narrowness == filter->wanted ? MIN(frames, RUN_FRAMES) : 1;
        for (int channel = 0; channel < channels; channel++)
            filter_channel(&filter->memory[channel], tuning, samples + channel, run, channels);
        samples += (ptrdiff_t)run * channels;
        frames -= run;
    }
}
