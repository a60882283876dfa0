#include "client-lib/openal/base/adpcm.h"

#include <sys/param.h>

static int read_16(const uint8_t *bytes)
{
    return (int16_t)(bytes[0] | bytes[1] << 8);
}

static int clamp(int value, int least, int most)
{
    return MIN(MAX(value, least), most);
}

/* The tables in this file are those of the formats' specifications. */
void adpcm_decode_ima(const uint8_t *block, int64_t frames, int channels, int channel, int16_t *samples)
{
    static const int steps[] = {
        7,    8,     9,     10,    11,    12,    13,    14,    16,    17,    19,    21,    23,    25,   28,
        31,   34,    37,    41,    45,    50,    55,    60,    66,    73,    80,    88,    97,    107,  118,
        130,  143,   157,   173,   190,   209,   230,   253,   279,   307,   337,   371,   408,   449,  494,
        544,  598,   658,   724,   796,   876,   963,   1060,  1166,  1282,  1411,  1552,  1707,  1878, 2066,
        2272, 2499,  2749,  3024,  3327,  3660,  4026,  4428,  4871,  5358,  5894,  6484,  7132,  7845, 8630,
        9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767};
    static const int step_changes[] = {-1, -1, -1, -1, 2, 4, 6, 8};
    int sample = read_16(block + 4 * channel), step = clamp(read_16(block + 4 * channel + 2), 0, 88);
    samples[channel] = (int16_t)sample;
    for (int64_t i = 0; i < frames - 1; i++) {
        /* The channels take turns of four bytes, and the low half of a byte comes first. */
        int code = block[4 * ((1 + i / 8) * channels + channel) + i % 8 / 2] >> (i % 2 * 4);
        int change = (2 * (code & 7) + 1) * steps[step] / 8;
        sample = clamp(code & 8 ? sample - change : sample + change, INT16_MIN, INT16_MAX);
        step = clamp(step + step_changes[code & 7], 0, 88);
        samples[(i + 1) * channels + channel] = (int16_t)sample;
    }
}

void adpcm_decode_ms(const uint8_t *block, int64_t frames, int channels, int channel, int16_t *samples)
{
    static const int predictors[][2] = {{256, 0}, {512, -256}, {0, 0},     {192, 64},
                                        {240, 0}, {460, -208}, {392, -232}};
    static const int step_factors[] = {230, 230, 230, 230, 307, 409, 512, 614,
                                       768, 614, 512, 409, 307, 230, 230, 230};
    const int *weights = predictors[MIN(block[channel], 6)];
    int step = read_16(block + channels + 2 * channel);
    int last = read_16(block + 3 * channels + 2 * channel);
    int before_last = read_16(block + 5 * channels + 2 * channel);
    samples[channel] = (int16_t)before_last;
    samples[channels + channel] = (int16_t)last;
    for (int64_t i = channel; i < (frames - 2) * channels; i += channels) {
        /* The channels take turns of half a byte, and the high half comes first. */
        int code = (block[7 * channels + i / 2] >> (i % 2 ? 0 : 4)) & 15;
        int sample = (last * weights[0] + before_last * weights[1]) / 256 + ((code ^ 8) - 8) * step;
        before_last = last;
        last = clamp(sample, INT16_MIN, INT16_MAX);
        step = clamp(step * step_factors[code] / 256, 16, INT32_MAX / 1024);
        samples[2 * channels + i] = (int16_t)last;
    }
}
