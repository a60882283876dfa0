#include "daemon/base/meter.h"

#include <ebur128.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Loudness moves on in steps of 100 ms, as the EBU asks. libebur128 would keep 3 s of samples for the
 * short-term loudness, which is megabytes for each client. So the meter keeps only each step's energy. */
enum { STEP_MS = 100, SPANS_A_STEP = SPANS_A_SECOND * STEP_MS / 1000 };
enum { MOMENTARY_STEPS = 4, SHORT_TERM_STEPS = 30 };
/* After this much silence, the filters have rung out and every window is empty. */
enum { SETTLING_SPANS = (SHORT_TERM_STEPS + MOMENTARY_STEPS) * SPANS_A_STEP };

/* Anything quieter than this is only the ringing of the filters. */
#define SILENT_LUFS (-120.0)
#define PEAK_FALL_S 0.3f

struct meter {
    ebur128_state *loudness;
    int rate, channels, span_frames;
    int64_t first_frame, next_frame;
    int64_t spans;    /* This many have been measured. */
    int silent_spans; /* This counts the newest of them that were silent, up to SETTLING_SPANS. */
    double energies[SHORT_TERM_STEPS];
    struct reading_args reading;
    struct meter_levels levels;
    float silence[]; /* This is one span. */
};

struct meter *meter_open(int rate, int channels)
{
    int span_frames = rate / SPANS_A_SECOND;
    struct meter *meter = calloc(1, sizeof *meter + (size_t)(span_frames * channels) * sizeof(float));
    /* With a histogram, the memory does not grow however long the measurement lasts. */
    if (!meter || !(meter->loudness = ebur128_init((unsigned)channels, (unsigned long)rate,
                                                   EBUR128_MODE_I | EBUR128_MODE_HISTOGRAM))) {
        free(meter);
        return NULL;
    }
    meter->rate = rate;
    meter->channels = channels;
    meter->span_frames = span_frames;
    meter->reading.present =
        BIT(READING_peak) | BIT(READING_rms) | BIT(READING_max_peak) | BIT(READING_seconds);
    /* libebur128 knows the layouts up to 5.1. These are the back and side speakers of 7.1. */
    static const int surrounds[] = {EBUR128_Mp135, EBUR128_Mm135, EBUR128_Mp090, EBUR128_Mm090};
    for (unsigned i = 0; channels == 8 && i < 4; i++)
        ebur128_set_channel(meter->loudness, 4 + i, surrounds[i]);
    return meter;
}

void meter_close(struct meter *meter)
{
    if (meter)
        ebur128_destroy(&meter->loudness);
    free(meter);
}

static void put_loudness(struct reading_args *reading, int field, double lufs)
{
    reading->present &= ~BIT(field);
    if (lufs > SILENT_LUFS) {
        table_set_float(&reading_table, reading, field, (float)lufs);
        reading->present |= BIT(field);
    }
}

static double window_loudness(const struct meter *meter, int steps)
{
    int64_t end = meter->spans / SPANS_A_STEP;
    double sum = 0;
    for (int64_t step = end - steps; end >= steps && step < end; step++)
        sum += meter->energies[step % SHORT_TERM_STEPS];
    return 10 * log10(sum / steps);
}

static void finish_step(struct meter *meter)
{
    double step_lufs = -HUGE_VAL, integrated = -HUGE_VAL;
    ebur128_loudness_window(meter->loudness, STEP_MS, &step_lufs);
    ebur128_loudness_global(meter->loudness, &integrated);
    meter->energies[(meter->spans / SPANS_A_STEP - 1) % SHORT_TERM_STEPS] = pow(10, step_lufs / 10);
    put_loudness(&meter->reading, READING_momentary, window_loudness(meter, MOMENTARY_STEPS));
    put_loudness(&meter->reading, READING_short_term, window_loudness(meter, SHORT_TERM_STEPS));
    put_loudness(&meter->reading, READING_integrated, integrated);
}

/* Returns false if the span was left out, because it only lengthened a long silence. */
static bool measure(struct meter *meter, const float *samples)
{
    int count = meter->span_frames * meter->channels;
    float peak = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        peak = MAX(peak, fabsf(samples[i]));
        squares += samples[i] * samples[i];
    }
    if (peak == 0 && meter->silent_spans == SETTLING_SPANS)
        return false;
    meter->silent_spans = peak == 0 ? meter->silent_spans + 1 : 0;
    struct reading_args *reading = &meter->reading;
    float fallen = reading->peak * expf(-1 / (PEAK_FALL_S * SPANS_A_SECOND));
    reading->peak = MAX(peak, fallen > 1e-4f ? fallen : 0);
    reading->max_peak = MAX(reading->max_peak, peak);
    reading->rms = sqrtf(squares / (float)count);
    ebur128_add_frames_float(meter->loudness, samples, (size_t)meter->span_frames);
    if (++meter->spans % SPANS_A_STEP == 0)
        finish_step(meter);
    return true;
}

/* A voice's level counts as news even while nothing of it is heard. */
static bool has_voice_level(const struct meter_levels *levels)
{
    for (int i = 0; i < LIMIT_METERED_VOICES; i++)
        if (levels->voices[i] > 0)
            return true;
    return false;
}

bool meter_take(struct meter *meter, struct meter_ring *ring)
{
    bool changed = false;
    for (const struct meter_span *span; (span = meter_ring_peek(ring)); meter_ring_release(ring)) {
        if (!meter->spans)
            meter->first_frame = meter->next_frame = span->first_frame;
        int64_t missing = (span->first_frame - meter->next_frame) / meter->span_frames;
        while (missing-- > 0 && measure(meter, meter->silence))
            changed = true;
        changed |= measure(meter, span->samples) || has_voice_level(&span->levels);
        meter->next_frame = span->first_frame + meter->span_frames;
        meter->levels = span->levels;
        PUT(&meter->reading, READING, at, span->end_s);
        meter->reading.seconds = (double)(meter->next_frame - meter->first_frame) / meter->rate;
    }
    return changed;
}

struct reading_args meter_read(const struct meter *meter, bool is_resting)
{
    struct reading_args reading = meter->reading;
    if (is_resting) {
        reading.peak = reading.rms = 0;
        reading.present &= ~(BIT(READING_momentary) | BIT(READING_short_term));
    }
    return reading;
}

const struct meter_levels *meter_newest_levels(const struct meter *meter)
{
    return &meter->levels;
}
