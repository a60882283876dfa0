/* Conversions between floats and the widths in which clips are kept: 1, 2 or 3 bytes for integers, 4 for
 * floats. Any thread. An integer's full scale is a power of two, so a round trip changes no bit. */
#pragma once

#include "daemon/decode/input.h"

#include <stddef.h>

/* Zeroes NaN and clamps to [-1, 1]. One bad sample would poison the reverb and the limiter for good. */
void samples_clamp(float *samples, size_t count);

/* The floats must be within [-1, 1]. The packed samples are aligned to their width, unless that is 3. */
void samples_pack(const float *restrict samples, size_t count, int sample_bytes, void *restrict packed);
void samples_unpack(const void *restrict packed, size_t count, int sample_bytes, float *restrict samples);

/* Converts raw little-endian samples, which need not be aligned, zeroing NaN and clamping to [-1, 1]. */
void pcm_convert_raw(enum encoding encoding, const void *bytes, size_t count, float *samples);
