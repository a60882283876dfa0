#include "client-lib/openal/base/formats.h"

#include "client-lib/openal/base/adpcm.h"

#include <string.h>

static const struct format formats[] = {
    {AL_FORMAT_MONO16, ENCODING_S16, 1, false},
    {AL_FORMAT_STEREO16, ENCODING_S16, 2, false},
    {AL_FORMAT_REAR16, ENCODING_S16, 2, true},
    {AL_FORMAT_QUAD16, ENCODING_S16, 4, false},
    {AL_FORMAT_QUAD16_LOKI, ENCODING_S16, 4, false},
    {AL_FORMAT_51CHN16, ENCODING_S16, 6, false},
    {AL_FORMAT_61CHN16, ENCODING_S16, 7, false},
    {AL_FORMAT_71CHN16, ENCODING_S16, 8, false},
    {AL_FORMAT_MONO_FLOAT32, ENCODING_F32, 1, false},
    {AL_FORMAT_STEREO_FLOAT32, ENCODING_F32, 2, false},
    {AL_FORMAT_REAR32, ENCODING_F32, 2, true},
    {AL_FORMAT_QUAD32, ENCODING_F32, 4, false},
    {AL_FORMAT_51CHN32, ENCODING_F32, 6, false},
    {AL_FORMAT_61CHN32, ENCODING_F32, 7, false},
    {AL_FORMAT_71CHN32, ENCODING_F32, 8, false},
    {AL_FORMAT_MONO8, ENCODING_U8, 1, false},
    {AL_FORMAT_STEREO8, ENCODING_U8, 2, false},
    {AL_FORMAT_REAR8, ENCODING_U8, 2, true},
    {AL_FORMAT_QUAD8, ENCODING_U8, 4, false},
    {AL_FORMAT_QUAD8_LOKI, ENCODING_U8, 4, false},
    {AL_FORMAT_51CHN8, ENCODING_U8, 6, false},
    {AL_FORMAT_61CHN8, ENCODING_U8, 7, false},
    {AL_FORMAT_71CHN8, ENCODING_U8, 8, false},
    {AL_FORMAT_MONO_MULAW, ENCODING_MULAW, 1, false},
    {AL_FORMAT_STEREO_MULAW, ENCODING_MULAW, 2, false},
    {AL_FORMAT_REAR_MULAW, ENCODING_MULAW, 2, true},
    {AL_FORMAT_QUAD_MULAW, ENCODING_MULAW, 4, false},
    {AL_FORMAT_51CHN_MULAW, ENCODING_MULAW, 6, false},
    {AL_FORMAT_61CHN_MULAW, ENCODING_MULAW, 7, false},
    {AL_FORMAT_71CHN_MULAW, ENCODING_MULAW, 8, false},
    {AL_FORMAT_MONO_ALAW_EXT, ENCODING_ALAW, 1, false},
    {AL_FORMAT_STEREO_ALAW_EXT, ENCODING_ALAW, 2, false},
    {AL_FORMAT_MONO_DOUBLE_EXT, ENCODING_F64, 1, false},
    {AL_FORMAT_STEREO_DOUBLE_EXT, ENCODING_F64, 2, false},
    {AL_FORMAT_MONO_IMA4, ENCODING_IMA4, 1, false},
    {AL_FORMAT_STEREO_IMA4, ENCODING_IMA4, 2, false},
    {AL_FORMAT_MONO_MSADPCM_SOFT, ENCODING_MSADPCM, 1, false},
    {AL_FORMAT_STEREO_MSADPCM_SOFT, ENCODING_MSADPCM, 2, false},
};

const struct format *format_find(ALenum id)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (formats[i].id == id)
            return &formats[i];
    return NULL;
}

int format_bits(const struct format *format)
{
    static const int bits[] = {
        [ENCODING_U8] = 8,    [ENCODING_S16] = 16, [ENCODING_F32] = 32, [ENCODING_F64] = 64,
        [ENCODING_MULAW] = 8, [ENCODING_ALAW] = 8, [ENCODING_IMA4] = 4, [ENCODING_MSADPCM] = 4};
    return bits[format->encoding];
}

/* For each channel, an IMA4 block has a header of 4 bytes that holds one sample, and then groups of 8
 * samples. An MS ADPCM block has a header of 7 bytes that holds two, and then pairs. */
bool format_find_block(const struct format *format, int alignment, struct block *block)
{
    if (format->encoding == ENCODING_IMA4) {
        block->frames = alignment ? alignment : 65;
        block->bytes = (4 + (block->frames - 1) / 2) * format->channels;
        return block->frames % 8 == 1;
    }
    if (format->encoding == ENCODING_MSADPCM) {
        block->frames = alignment ? alignment : 64;
        block->bytes = (7 + (block->frames - 2) / 2) * format->channels;
        return block->frames % 2 == 0;
    }
    block->frames = alignment ? alignment : 1;
    block->bytes = block->frames * format->channels * format_bits(format) / 8;
    return true;
}

foley_format format_played_as(const struct format *format)
{
    return format->encoding == ENCODING_F32 || format->encoding == ENCODING_F64 ? FOLEY_F32 : FOLEY_S16;
}

/* Rear channels are played as a quadraphonic sound that is silent in front. */
int format_played_channels(const struct format *format)
{
    return format->is_rear ? 4 : format->channels;
}

size_t format_played_frame_bytes(const struct format *format)
{
    return (size_t)format_played_channels(format) *
           (format_played_as(format) == FOLEY_F32 ? sizeof(float) : sizeof(int16_t));
}

/* G.711 codes a sample as a sign, an exponent of three bits and a mantissa of four. */
static int expand_mulaw(int byte)
{
    int code = ~byte, size = ((((code & 15) << 3) + 132) << ((code >> 4) & 7)) - 132;
    return code & 0x80 ? -size : size;
}

static int expand_alaw(int byte)
{
    int code = byte ^ 0x55, exponent = (code >> 4) & 7, mantissa = ((code & 15) << 4) + 8;
    int size = exponent ? (mantissa + 256) << (exponent - 1) : mantissa;
    return code & 0x80 ? size : -size;
}

static void expand_bytes(enum encoding encoding, const uint8_t *bytes, size_t count, int16_t *samples)
{
    for (size_t i = 0; i < count; i++)
        samples[i] = (int16_t)(encoding == ENCODING_U8      ? (bytes[i] - 128) * 256
                               : encoding == ENCODING_MULAW ? expand_mulaw(bytes[i])
                                                            : expand_alaw(bytes[i]));
}

static void narrow_doubles(const uint8_t *bytes, size_t count, float *samples)
{
    for (size_t i = 0; i < count; i++) {
        double sample;
        memcpy(&sample, bytes + i * sizeof sample, sizeof sample);
        samples[i] = (float)sample;
    }
}

static void decode_blocks(const struct format *format, struct block block, const uint8_t *bytes,
                          int64_t frames, int16_t *samples)
{
    for (int64_t frame = 0; frame < frames; frame += block.frames, bytes += block.bytes)
        for (int channel = 0; channel < format->channels; channel++)
            (format->encoding == ENCODING_IMA4 ? adpcm_decode_ima : adpcm_decode_ms)(
                bytes, block.frames, format->channels, channel, samples + frame * format->channels);
}

/* It works from the end, because each frame grows in place. */
static void move_to_rear(uint8_t *samples, size_t frames, size_t pair_bytes)
{
    while (frames--) {
        memmove(samples + (2 * frames + 1) * pair_bytes, samples + frames * pair_bytes, pair_bytes);
        memset(samples + 2 * frames * pair_bytes, 0, pair_bytes);
    }
}

void format_convert(const struct format *format, struct block block, const void *data, int64_t frames,
                    void *samples)
{
    size_t count = (size_t)(frames * format->channels);
    if (format->encoding == ENCODING_S16 || format->encoding == ENCODING_F32)
        memcpy(samples, data, count * (size_t)format_bits(format) / 8);
    else if (format->encoding == ENCODING_F64)
        narrow_doubles(data, count, samples);
    else if (format_bits(format) == 8)
        expand_bytes(format->encoding, data, count, samples);
    else
        decode_blocks(format, block, data, frames, samples);
    if (format->is_rear)
        move_to_rear(samples, (size_t)frames, format_played_frame_bytes(format) / 2);
}
