#include "daemon/mixer/limiter.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

/* This is longer than a cycle of the lowest note, which the limiter would otherwise distort. */
#define HOLD_S 0.05f
/* After the hold, the gain rises by 8.7 dB in this time. */
#define RELEASE_S 0.1f
#define METER_FALL_S 0.3f

void limiter_hold(struct limiter *limiter, const struct limiter_step *step)
{
    limiter->hold_frames = (int)(HOLD_S * (float)step->rate);
}

static void lower(struct limiter *limiter, const struct limiter_step *step, float gain, int ramp_frames)
{
    limiter->gain = gain;
    if (gain < limiter->from)
        limiter->ramp_frames = MIN(limiter->ramp_frames, MAX(ramp_frames, 1));
    limiter_hold(limiter, step);
}

/* A ramp can only be heard in sound that is loud while it lasts, and there it takes all the frames that it
 * can. Before an onset it is short. A low note takes longer than the look-ahead to reach its first peak, so
 * it may have begun already, and a slow ramp would bend its first cycle. */
static int attack_frames(const struct limiter_step *step, const float *window, float peak)
{
    int fewest = step->seen_frames / 8;
    float start = limiter_peak(window, fewest * step->channels) / peak;
    return MAX((int)((float)step->seen_frames * start * start), fewest);
}

void limiter_plan(struct limiter *limiter, const struct limiter_step *step, const float *window, float peak)
{
    limiter->from = limiter->gain;
    limiter->ramp_frames = step->frames;
    if (peak > 1 && peak * limiter->gain > LIMITER_NEAR)
        limiter_hold(limiter, step);
    if (limiter->hold_frames > 0)
        limiter->hold_frames -= step->frames;
    else if (limiter->gain < 1)
        limiter->gain = MIN(limiter->gain * expf((float)step->frames / (RELEASE_S * (float)step->rate)), 1);
    if (peak * limiter->gain > 1)
        lower(limiter, step, LIMITER_AIM / peak, attack_frames(step, window, peak));
}

void limiter_give_way(struct limiter *limiter, const struct limiter_step *step, float gain)
{
    lower(limiter, step, gain, step->window_frames - step->frames);
}

void limiter_apply(const struct limiter *limiter, const struct limiter_step *step, float *samples)
{
    if (limiter_is_at_rest(limiter))
        return;
    for (int frame = 1; frame <= step->frames; frame++) {
        float left = 1 - (float)MIN(frame, limiter->ramp_frames) / (float)limiter->ramp_frames;
        float gain = limiter->gain + (limiter->from - limiter->gain) * left * left * (3 - 2 * left);
        for (int channel = 0; channel < step->channels; channel++)
            *samples++ *= gain;
    }
}

/* Without the sign, the bits of floats sort in the same order as the floats, with infinity and NaN last. So a
 * NaN is never missed. */
float limiter_peak(const float *samples, int count)
{
    int32_t most = 0;
    for (int i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &samples[i], sizeof bits);
        most = MAX(most, bits & INT32_MAX);
    }
    float peak;
    memcpy(&peak, &most, sizeof peak);
    return peak;
}

float limiter_meter(const struct limiter *limiter, const struct limiter_step *step, float reading, float peak)
{
    float fall = 1 - (float)step->frames / (METER_FALL_S * (float)step->rate);
    return MAX(peak * limiter->gain, reading > 1e-4f ? reading * fall : 0);
}
