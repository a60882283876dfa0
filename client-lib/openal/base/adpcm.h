/* Decodes the two kinds of ADPCM that WAV files hold, and that games hand to alBufferData as they are. Any
 * bytes are valid input. Any thread may call. */
#pragma once

#include <stdint.h>

/* Each decodes one channel of one block into that channel's places in the interleaved `samples`. */
void adpcm_decode_ima(const uint8_t *block, int64_t frames, int channels, int channel, int16_t *samples);
void adpcm_decode_ms(const uint8_t *block, int64_t frames, int channels, int channel, int16_t *samples);
