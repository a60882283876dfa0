#include "protocol/rules/variation.h"

#include <stdbool.h>

/* Returns the next number of the SplitMix64 generator, as a fraction in [0, 1). */
static double next_fraction(struct variation *variation)
{
    uint64_t bits = variation->random += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static float next_between(struct variation *variation, float low, float high)
{
    return low + (high - low) * (float)next_fraction(variation);
}

struct draw variation_draw(struct variation *variation)
{
    bool avoids_last = variation->last >= 0 && variation->count > 1;
    int pick = (int)(next_fraction(variation) * (variation->count - avoids_last));
    variation->last = pick + (avoids_last && pick >= variation->last);
    struct draw draw = {.clip = variation->last};
    draw.gain = next_between(variation, variation->gain_min, variation->gain_max);
    draw.pitch = next_between(variation, variation->pitch_min, variation->pitch_max);
    return draw;
}
