/* The usual way to make a digital filter squeezes all the frequencies of the analogue one in below half the
 * rate. The slope is then too steep near that limit, and there is no cut-off beyond it. Both would be heard
 * here, because a clip of a low rate, or at a low pitch, has that limit in the middle of the audible range.
 *
 * So this filter matches the analogue one's gain instead. With t as half the angle of a frequency, it takes
 * t * t to be x / (1 + BEND * x), where x is tan(t) squared. The Butterworth gain is then exactly that of a
 * two-pole filter, whatever the cut-off. It is within 0.7 dB of the truth up to 0.9 of the limit. */
#include "daemon/mixer/shaping/cutoffs.h"

#include <math.h>
#include <sys/param.h>

#define BEND 0.5f
#define ROOT_OF_BEND 0.70710678f
/* Beyond these half angles, a filter passes either everything or nothing. */
#define LOWEST_ANGLE 1e-5f
#define HIGHEST_ANGLE 64.0f

#define SHORTEST_GLIDE_S 0.005f
#define MOVING_S 0.1f
#define ARRIVED 1e-4f
#define NEGLIGIBLE 1e-15f

/* A filter that glides is tuned once for this many frames, and its coefficients move in a straight line
 * between.
 */
enum { RUN_FRAMES = 32 };

enum pass { LOW_PASS, HIGH_PASS };

/* `gain` is that of each integrator. `band` and `high` start as those outputs' shares of the result, and the
 * share of the low-pass output is `low`. */
static struct cutoff_tuning tune(const struct cutoff *cutoff, enum pass pass)
{
    float angle = exp2f(cutoff->octaves.value), square = angle * angle, depth = cutoff->depth.value;
    float passed = 1 / sqrtf(1 + BEND * BEND * square * square);
    float gain = angle * sqrtf(passed), damping = sqrtf(2 + 2 * BEND * gain * gain);
    float low = pass == LOW_PASS ? depth : 0, band = low * 2 * ROOT_OF_BEND * gain,
          high = depth * (pass == LOW_PASS ? BEND * gain * gain : passed);
    float scale = 1 / (1 + gain * (gain + damping)), loss = (gain + damping) * scale;
    float by_rise = (high + gain * (band + gain * low)) * scale;
    return (struct cutoff_tuning){.band_by_band = -2 * gain * loss,
                                  .cross = 2 * gain * scale,
                                  .low_by_rise = 2 * gain * gain * scale,
                                  .out_by_in = 1 - depth + low,
                                  .out_by_band = (band + gain * low) * scale - high * loss,
                                  .out_by_rise = by_rise - low};
}

static struct cutoff_tuning add_scaled(struct cutoff_tuning to, struct cutoff_tuning added, float factor)
{
    return (struct cutoff_tuning){
        to.band_by_band + added.band_by_band * factor, to.cross + added.cross * factor,
        to.low_by_rise + added.low_by_rise * factor,   to.out_by_in + added.out_by_in * factor,
        to.out_by_band + added.out_by_band * factor,   to.out_by_rise + added.out_by_rise * factor};
}

static inline float filter_sample(struct cutoff_memory *memory, const struct cutoff_tuning *tuning, float in)
{
    float band = memory->band, rise = in - memory->low;
    memory->low = (memory->low + tuning->cross * band) + tuning->low_by_rise * rise;
    memory->band = (band + tuning->band_by_band * band) + tuning->cross * rise;
    return tuning->out_by_in * in + tuning->out_by_band * band + tuning->out_by_rise * rise;
}

/* In silence the memory would decay into denormal numbers, which are very slow. */
static float flushed(float value)
{
    return fabsf(value) > NEGLIGIBLE ? value : 0;
}

/* `change` is how far the tuning moves across the frames, or NULL. */
static void filter_run(struct cutoff *cutoff, const struct cutoff_tuning *change, float *samples, int frames,
                       int channels)
{
    for (int channel = 0; channel < channels; channel++) {
        struct cutoff_memory memory = cutoff->memory[channel];
        struct cutoff_tuning tuning = cutoff->tuning;
        for (int at = channel; at < frames * channels; at += channels) {
            if (change)
                tuning = add_scaled(tuning, *change, 1 / (float)frames);
            samples[at] = filter_sample(&memory, &tuning, samples[at]);
        }
        cutoff->memory[channel] = (struct cutoff_memory){flushed(memory.band), flushed(memory.low)};
    }
}

/* Returns whether the value has moved. */
static bool glide_toward(struct glide *glide, float target, float fraction)
{
    if (glide->value == target && glide->halfway == target)
        return false;
    glide->halfway += (target - glide->halfway) * fraction;
    glide->value += (glide->halfway - glide->value) * fraction;
    if (fabsf(target - glide->value) < ARRIVED && fabsf(target - glide->halfway) < ARRIVED)
        *glide = (struct glide){target, target};
    return true;
}

static float octaves_of(const struct cutoffs *cutoffs, float hz)
{
    return log2f(MIN(MAX((float)M_PI * hz / cutoffs->frames_a_second, LOWEST_ANGLE), HIGHEST_ANGLE));
}

static void start(struct cutoff *cutoff, enum pass pass, float hz, float octaves, float depth)
{
    *cutoff = (struct cutoff){.hz = hz, .octaves = {octaves, octaves}, .depth = {depth, depth}};
    cutoff->tuning = tune(cutoff, pass);
}

static bool is_on(const struct cutoff *cutoff)
{
    return cutoff->hz > 0 || cutoff->depth.value > 0;
}

/* A filter comes on and goes off by its depth, at a fixed cut-off. */
static void apply(const struct cutoffs *cutoffs, struct cutoff *cutoff, enum pass pass, float hz,
                  float *samples, int frames, int channels)
{
    float octaves = hz > 0 ? octaves_of(cutoffs, hz) : cutoff->octaves.value;
    if (hz > 0 && !is_on(cutoff))
        start(cutoff, pass, hz, octaves, 0);
    cutoff->hz = hz;
    for (int done = 0; done < frames && is_on(cutoff); done += RUN_FRAMES) {
        int run = MIN(frames - done, RUN_FRAMES);
        float fraction = (float)run / ((float)run + cutoffs->glide_s * cutoffs->frames_a_second);
        bool moves = glide_toward(&cutoff->octaves, octaves, fraction);
        moves |= glide_toward(&cutoff->depth, hz > 0 ? 1 : 0, fraction);
        struct cutoff_tuning next = moves ? tune(cutoff, pass) : cutoff->tuning;
        struct cutoff_tuning change = add_scaled(next, cutoff->tuning, -1);
        filter_run(cutoff, moves ? &change : NULL, samples + (ptrdiff_t)done * channels, run, channels);
        cutoff->tuning = next;
    }
}

/* A voice that has just been paused has no step, but its source plays on while it fades out. */
static void follow_speed(struct cutoffs *cutoffs, const struct voice *voice)
{
    if (voice->step > 0)
        cutoffs->frames_a_second = (float)voice->step * cutoffs->mix_rate;
}

/* The scene moves a cut-off once a block, so a glide must last that long to hide the steps. */
void cutoffs_begin(struct cutoffs *cutoffs, const struct voice *voice, int mix_rate, int block_frames)
{
    const struct sound *sound = &voice->sound;
    cutoffs->mix_rate = cutoffs->frames_a_second = (float)mix_rate;
    cutoffs->glide_s = MAX((float)block_frames / (float)mix_rate, SHORTEST_GLIDE_S);
    follow_speed(cutoffs, voice);
    if (sound->lowpass_hz > 0)
        start(&cutoffs->lowpass, LOW_PASS, sound->lowpass_hz, octaves_of(cutoffs, sound->lowpass_hz), 1);
    if (sound->highpass_hz > 0)
        start(&cutoffs->highpass, HIGH_PASS, sound->highpass_hz, octaves_of(cutoffs, sound->highpass_hz), 1);
}

static bool have_changed(const struct cutoffs *cutoffs, const struct sound *sound)
{
    return sound->lowpass_hz != cutoffs->lowpass.hz || sound->highpass_hz != cutoffs->highpass.hz;
}

bool cutoffs_apply(struct cutoffs *cutoffs, const struct voice *voice, float *samples, int frames)
{
    const struct sound *sound = &voice->sound;
    int channels = voice->media.format->channels;
    follow_speed(cutoffs, voice);
    cutoffs->moving_s = have_changed(cutoffs, sound)
                            ? MOVING_S
                            : MAX(cutoffs->moving_s - (float)frames / cutoffs->frames_a_second, 0);
    apply(cutoffs, &cutoffs->lowpass, LOW_PASS, sound->lowpass_hz, samples, frames, channels);
    apply(cutoffs, &cutoffs->highpass, HIGH_PASS, sound->highpass_hz, samples, frames, channels);
    return is_on(&cutoffs->lowpass) || is_on(&cutoffs->highpass);
}

bool cutoffs_are_moving(const struct cutoffs *cutoffs, const struct sound *sound)
{
    return cutoffs->moving_s > 0 || have_changed(cutoffs, sound);
}
