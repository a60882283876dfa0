#include "protocol/rules/variation.h"

#include <sys/param.h>

bool variation_init(struct variation *variation, const struct variations_args *args, size_t count,
                    struct fault *fault)
{
    if (count < 1 || count > LIMIT_VARIATIONS)
        return fault_set(fault, FAULT_INVALID, "clips: a set has 1 to %d, not %zu", LIMIT_VARIATIONS, count);
    if (args->gain_max < args->gain_min)
        return fault_set(fault, FAULT_INVALID, "gain_max: it is below gain_min");
    if (args->pitch_max < args->pitch_min)
        return fault_set(fault, FAULT_INVALID, "pitch_max: it is below pitch_min");
    *variation = (struct variation){(uint64_t)args->seed, (int)count,     -1, args->gain_min, args->gain_max,
                                    args->pitch_min,      args->pitch_max};
    return true;
}

/* SplitMix64, as a fraction in [0, 1). */
static double next_fraction(struct variation *variation)
{
    uint64_t bits = variation->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static float scale(struct variation *variation, float value, float low, float high, int field)
{
    const struct field *range = &voice_table.fields[field];
    value *= low + (high - low) * (float)next_fraction(variation);
    return MIN(MAX(value, (float)range->min), (float)range->max);
}

int variation_draw(struct variation *variation, struct voice_args *voice)
{
    bool avoid = variation->last >= 0 && variation->count > 1;
    int pick = (int)(next_fraction(variation) * (variation->count - avoid));
    variation->last = pick + (avoid && pick >= variation->last);
    PUT(voice, VOICE, gain_scale,
        scale(variation, voice->gain_scale, variation->gain_min, variation->gain_max, VOICE_gain_scale));
    PUT(voice, VOICE, pitch_scale,
        scale(variation, voice->pitch_scale, variation->pitch_min, variation->pitch_max, VOICE_pitch_scale));
    return variation->last;
}
