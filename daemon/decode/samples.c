#include "daemon/decode/samples.h"

#include <endian.h>
#include <math.h>
#include <string.h>

static const float scale_8 = 0x1p7f, scale_16 = 0x1p15f, scale_24 = 0x1p23f;

void samples_clamp(float *samples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float sample = isnan(samples[i]) ? 0 : samples[i];
        sample = sample < -1 ? -1 : sample;
        samples[i] = sample > 1 ? 1 : sample;
    }
}

/* Rounds to the nearest; +1.0 has no code of its own. Unlike lrintf, this vectorises. */
static int32_t quantise(float sample, float scale)
{
    float scaled = sample * scale;
    scaled = scaled > scale - 1 ? scale - 1 : scaled;
    return (int32_t)(scaled + copysignf(0.5f, scaled));
}

void samples_pack(const float *restrict samples, size_t count, int sample_bytes, void *restrict packed)
{
    if (sample_bytes == 1) {
        for (size_t i = 0; i < count; i++)
            ((int8_t *)packed)[i] = (int8_t)quantise(samples[i], scale_8);
    } else if (sample_bytes == 2) {
        for (size_t i = 0; i < count; i++)
            ((int16_t *)packed)[i] = (int16_t)quantise(samples[i], scale_16);
    } else if (sample_bytes == 3) {
        uint8_t *bytes = packed;
        for (size_t i = 0; i < count; i++, bytes += 3) {
            uint32_t value = (uint32_t)quantise(samples[i], scale_24);
            bytes[0] = (uint8_t)value;
            bytes[1] = (uint8_t)(value >> 8);
            bytes[2] = (uint8_t)(value >> 16);
        }
    } else {
        memcpy(packed, samples, count * sizeof *samples);
    }
}

void samples_unpack(const void *restrict packed, size_t count, int sample_bytes, float *restrict samples)
{
    if (sample_bytes == 1) {
        for (size_t i = 0; i < count; i++)
            samples[i] = (float)((const int8_t *)packed)[i] / scale_8;
    } else if (sample_bytes == 2) {
        for (size_t i = 0; i < count; i++)
            samples[i] = (float)((const int16_t *)packed)[i] / scale_16;
    } else if (sample_bytes == 3) {
        const uint8_t *bytes = packed;
        for (size_t i = 0; i < count; i++, bytes += 3)
            samples[i] = (float)((int8_t)bytes[2] * 65536 + (bytes[1] << 8 | bytes[0])) / scale_24;
    } else {
        memcpy(samples, packed, count * sizeof *samples);
    }
}

void pcm_convert_raw(enum encoding encoding, const void *bytes, size_t count, float *samples)
{
    const uint8_t *from = bytes;
    if (encoding == ENCODING_S16) {
        for (size_t i = 0; i < count; i++) {
            uint16_t bits;
            memcpy(&bits, from + i * sizeof bits, sizeof bits);
            samples[i] = (float)(int16_t)le16toh(bits) / scale_16;
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, from + i * sizeof bits, sizeof bits);
        bits = le32toh(bits);
        memcpy(&samples[i], &bits, sizeof bits);
    }
    samples_clamp(samples, count);
}
