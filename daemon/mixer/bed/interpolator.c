#include "daemon/mixer/bed/interpolator.h"

#include "daemon/mixer/bed/quad.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { PHASE_BITS = 8, PHASES = 1 << PHASE_BITS };
/* A sinc lowers its cut-off as the step rises from 1 to 2, and has this many kernels to do it with. */
enum { SINC_KERNELS = 17 };

/* OpenAL's sincs have a Kaiser window. */
struct sinc {
    int taps;      /* It has this many at a step of 1 or less. */
    float beta;    /* This is the window's shape. */
    float cut_off; /* This is in cycles a frame. The stop band then begins at half the rate. */
};

/* The weights of the frames around a place, for each of its phases. */
struct kernel {
    int taps;    /* This is a multiple of 4. */
    float scale; /* The cut-off is lowered by this factor. */
    bool is_made;
    quad *weights;
};

struct interpolator {
    enum resampler resampler;
    struct sinc sinc; /* The other kinds have 0 taps here. */
    struct kernel kernels[SINC_KERNELS];
    quad weights[];
};

/* The numbers come from Kaiser's formulas. The short sinc rejects 40 dB before OpenAL Soft 1.20, and every
 * other rejects 60 dB. */
static struct sinc sinc_of(enum resampler resampler, const char *openal_version)
{
    if (resampler == RESAMPLER_BEST)
        return (struct sinc){24, 5.653f, 0.4212f};
    if (resampler != RESAMPLER_SINC)
        return (struct sinc){0};
    return strverscmp(openal_version, "1.1 ALSOFT 1.20") < 0 ? (struct sinc){12, 3.395f, 0.3985f}
                                                             : (struct sinc){12, 5.653f, 0.3352f};
}

struct interpolator *interpolator_open(enum resampler resampler, const char *openal_version)
{
    struct sinc sinc = sinc_of(resampler, openal_version);
    size_t quads_each = (size_t)MAX(sinc.taps / 2, 1) * PHASES;
    int count = sinc.taps ? SINC_KERNELS : 1;
    struct interpolator *interpolator =
        calloc(1, sizeof *interpolator + (size_t)count * quads_each * sizeof(quad));
    if (!interpolator)
        return NULL;
    interpolator->resampler = resampler;
    interpolator->sinc = sinc;
    for (int i = 0; i < count; i++) {
        float scale = 1 - 0.5f * (float)i / (SINC_KERNELS - 1);
        interpolator->kernels[i] =
            (struct kernel){.taps = 4 * MAX((int)roundf((float)sinc.taps / 4 / scale), 1),
                            .scale = scale,
                            .weights = interpolator->weights + (size_t)i * quads_each};
    }
    return interpolator;
}

void interpolator_close(struct interpolator *interpolator)
{
    free(interpolator);
}

/* The Bessel function I0, of the square root of `square`. */
static float bessel(float square)
{
    float sum = 1;
    for (int k = 10; k > 0; k--)
        sum = 1 + sum * square * (0.25f / (float)(k * k));
    return sum;
}

static float sinc_weight(const struct sinc *sinc, const struct kernel *kernel, float distance)
{
    float along = 2 * distance / MIN((float)sinc->taps / kernel->scale, (float)kernel->taps);
    if (along > 1)
        return 0;
    float cut_off = sinc->cut_off * kernel->scale;
    float angle = 2 * (float)M_PI * cut_off * distance, beta_squared = sinc->beta * sinc->beta;
    return 2 * cut_off * (angle > 0 ? sinf(angle) / angle : 1) * bessel(beta_squared * (1 - along * along)) /
           bessel(beta_squared);
}

/* Returns the weight of a frame that lies this far after the place. The cubic is Catmull and Rom's. */
static float short_weight(enum resampler resampler, float after)
{
    float distance = fabsf(after);
    if (resampler == RESAMPLER_NEAREST)
        return after > -1 && after <= 0;
    if (resampler == RESAMPLER_LINEAR)
        return MAX(1 - distance, 0);
    return distance < 1 ? 1 + distance * distance * (1.5f * distance - 2.5f)
                        : -0.5f * (distance - 1) * (distance - 2) * (distance - 2);
}

static void make_short(struct kernel *kernel, enum resampler resampler)
{
    for (int phase = 0; phase < PHASES; phase++)
        for (int tap = 0; tap < 4; tap++)
            kernel->weights[phase][tap] = short_weight(resampler, (float)(tap - 1) - (float)phase / PHASES);
}

/* This runs in the middle of a block. So it works out only every eighth phase, and joins those with straight
 * lines, as OpenAL does. */
static void make_sinc(struct kernel *kernel, const struct sinc *sinc)
{
    enum { APART = 8, KNOTS_A_FRAME = PHASES / APART };
    float knots[INTERPOLATOR_REACH * KNOTS_A_FRAME + 2] = {0};
    for (int knot = 0; knot <= kernel->taps / 2 * KNOTS_A_FRAME; knot++)
        knots[knot] = sinc_weight(sinc, kernel, (float)knot / KNOTS_A_FRAME);
    for (int phase = 0, at = 0; phase < PHASES; phase++)
        for (int tap = 0; tap < kernel->taps; tap++, at++) {
            int distance = abs((tap + 1 - kernel->taps / 2) * PHASES - phase);
            const float *knot = &knots[distance / APART];
            kernel->weights[at / 4][at % 4] =
                knot[0] + (knot[1] - knot[0]) * (float)(distance % APART) / APART;
        }
}

/* A kernel is made when it is first needed. Between two of its own kernels OpenAL leans toward the duller
 * one, so this does too. */
static const struct kernel *kernel_for(struct interpolator *interpolator, double step)
{
    bool is_sinc = interpolator->sinc.taps;
    int number = is_sinc && step > 1 ? (int)((1 - 1 / step) * 2 * (SINC_KERNELS - 1) + 0.8) : 0;
    struct kernel *kernel = &interpolator->kernels[MIN(number, SINC_KERNELS - 1)];
    if (kernel->is_made)
        return kernel;
    if (is_sinc)
        make_sinc(kernel, &interpolator->sinc);
    else
        make_short(kernel, interpolator->resampler);
    kernel->is_made = true;
    return kernel;
}

/* A `place` has 32 bits of fraction. The result's four floats add up to the sound at that place. */
static inline quad weigh(const quad *weights, size_t quads, const float *in, uint64_t place)
{
    in += place >> 32;
    weights += ((uint32_t)place >> (32 - PHASE_BITS)) * quads;
    quad sum = quad_load(in) * weights[0];
#pragma GCC unroll 6
    for (size_t i = 1; i < quads; i++)
        sum += quad_load(in + 4 * i) * weights[i];
    return sum;
}

__attribute__((always_inline)) static inline void convolve(const quad *weights, size_t quads, const float *in,
                                                           uint64_t place, uint64_t step, int frames,
                                                           float *out)
{
    for (int frame = 0; frame < frames; frame += 4, place += 4 * step)
        quad_store(out + frame,
                   quad_totals(weigh(weights, quads, in, place), weigh(weights, quads, in, place + step),
                               weigh(weights, quads, in, place + 2 * step),
                               weigh(weights, quads, in, place + 3 * step)));
}

void interpolator_run(struct interpolator *interpolator, const float *in, double fraction, double step,
                      int frames, float *out)
{
    /* Half a phase is added, so that cutting off the other bits rounds. */
    uint64_t place = (uint64_t)((fraction + 0.5 / PHASES) * 0x1p32), stride = (uint64_t)(step * 0x1p32 + 0.5);
    /* OpenAL copies such a sound too, without the loss of treble that a sinc has. */
    if (stride == 1ULL << 32 && (uint32_t)place >> (32 - PHASE_BITS) == 0) {
        memcpy(out, in + (place >> 32), (size_t)frames * sizeof *out);
        return;
    }
    const struct kernel *kernel = kernel_for(interpolator, step);
    in += 1 - kernel->taps / 2;
    /* The usual lengths each get a loop that is compiled for them. */
    if (kernel->taps == 4)
        convolve(kernel->weights, 1, in, place, stride, frames, out);
    else if (kernel->taps == 12)
        convolve(kernel->weights, 3, in, place, stride, frames, out);
    else if (kernel->taps == 16)
        convolve(kernel->weights, 4, in, place, stride, frames, out);
    else
        convolve(kernel->weights, (size_t)kernel->taps / 4, in, place, stride, frames, out);
}
