#include "client-lib/alsa/formats.h"

int formats_offer(snd_pcm_ioplug_t *io)
{
#define BOTH_ORDERS(name) SND_PCM_FORMAT_##name##LE, SND_PCM_FORMAT_##name##BE
    static const unsigned formats[] = {SND_PCM_FORMAT_S8,     SND_PCM_FORMAT_U8,   BOTH_ORDERS(S16_),
                                       BOTH_ORDERS(U16_),     BOTH_ORDERS(S24_),   BOTH_ORDERS(U24_),
                                       BOTH_ORDERS(S24_3),    BOTH_ORDERS(U24_3),  BOTH_ORDERS(S32_),
                                       BOTH_ORDERS(U32_),     BOTH_ORDERS(FLOAT_), BOTH_ORDERS(FLOAT64_),
                                       SND_PCM_FORMAT_MU_LAW, SND_PCM_FORMAT_A_LAW};
    return snd_pcm_ioplug_set_param_list(io, SND_PCM_IOPLUG_HW_FORMAT, sizeof formats / sizeof *formats,
                                         formats);
}

struct sample_format format_describe(snd_pcm_format_t id)
{
    return (struct sample_format){.id = id,
                                  .bytes = snd_pcm_format_physical_width(id) / 8,
                                  .bits = snd_pcm_format_width(id),
                                  .is_signed = snd_pcm_format_signed(id) == 1,
                                  .is_float = snd_pcm_format_float(id) == 1,
                                  .is_little_endian = snd_pcm_format_little_endian(id) == 1};
}

/* The two laws of G.711 each pack a sign, an exponent of three bits and a mantissa of four. */
static float read_mu_law(unsigned code)
{
    code = ~code;
    int size = (int)(((code & 15) * 8 + 132) << (code >> 4 & 7)) - 132;
    return (float)(code & 128 ? -size : size) / 32768;
}

static float read_a_law(unsigned code)
{
    code ^= 0x55;
    unsigned exponent = code >> 4 & 7, mantissa = (code & 15) * 16 + 8;
    int size = (int)(exponent ? (mantissa + 256) << (exponent - 1) : mantissa);
    return (float)(code & 128 ? size : -size) / 32768;
}

static float read_float(uint64_t word, int bytes)
{
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)word};
    union {
        uint64_t bits;
        double value;
    } wide = {word};
    /* The daemon clamps every sample. This only keeps a double within what a float can hold. */
    return bytes == 4 ? narrow.value : (float)(wide.value > 1 ? 1 : wide.value < -1 ? -1 : wide.value);
}

float format_read(const struct sample_format *format, const uint8_t *sample)
{
    if (format->id == SND_PCM_FORMAT_MU_LAW)
        return read_mu_law(*sample);
    if (format->id == SND_PCM_FORMAT_A_LAW)
        return read_a_law(*sample);
    uint64_t word = 0;
    for (int i = 0; i < format->bytes; i++)
        word = word << 8 | sample[format->is_little_endian ? format->bytes - 1 - i : i];
    if (format->is_float)
        return read_float(word, format->bytes);
    uint32_t top = (uint32_t)word << (32 - format->bits);
    return (float)(int32_t)(format->is_signed ? top : top ^ 0x80000000) / 0x1p31f;
}
