#include "daemon/decode/mpeg.h"

enum { HEADER_BYTES = 4, CONVINCING_FRAMES = 4, SEARCH_BYTES = 8192 };

/* Sync, version, layer and rate: the bits that all frames of a file share. */
static const uint32_t shared_bits = 0xfffe0c00;

static uint32_t header_at(struct byte_range *range, int64_t offset)
{
    uint8_t bytes[HEADER_BYTES];
    size_t got = byte_range_peek(range, offset, bytes, sizeof bytes);
    return got == sizeof bytes ? (uint32_t)big_endian(bytes, sizeof bytes) : 0;
}

static unsigned layer_of(uint32_t header)
{
    return 4 - (header >> 17 & 3);
}

/* 0 for what is not a header, and for the free format, whose headers give no size. */
static int64_t frame_bytes(uint32_t header)
{
    enum { MPEG_2_5, RESERVED, MPEG_2, MPEG_1 };
    static const int rates[4][4] = {
        [MPEG_2_5] = {11025, 12000, 8000},
        [MPEG_2] = {22050, 24000, 16000},
        [MPEG_1] = {44100, 48000, 32000},
    };
    static const int kbps[2][3][16] = {
        {{0, 32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256},
         {0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
         {0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}},
        {{0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448},
         {0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
         {0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}},
    };
    unsigned version = header >> 19 & 3, layer = layer_of(header);
    int rate = rates[version][header >> 10 & 3];
    if (header >> 21 != 0x7ff || layer > 3 || rate == 0)
        return 0;
    int bits_a_second = 1000 * kbps[version == MPEG_1][layer - 1][header >> 12 & 15];
    if (bits_a_second == 0)
        return 0;
    int samples = layer == 1 ? 384 : layer == 3 && version != MPEG_1 ? 576 : 1152;
    int slot_bytes = layer == 1 ? 4 : 1, padding_slots = header >> 9 & 1;
    return (samples / 8 / slot_bytes * bits_a_second / rate + padding_slots) * slot_bytes;
}

static int chain_length(struct byte_range *range, int64_t offset)
{
    uint32_t first = header_at(range, offset), header = first;
    int frames = 0;
    while (frames < CONVINCING_FRAMES && frame_bytes(header) > 0 && ((header ^ first) & shared_bits) == 0) {
        frames++;
        offset += frame_bytes(header);
        header = header_at(range, offset);
    }
    return frames;
}

/* Only layer III counts, as quiet raw PCM is full of what look like layer I headers. */
static int64_t search(struct byte_range *range, int64_t from)
{
    for (int64_t offset = from; offset < from + SEARCH_BYTES && offset < range->length; offset++)
        if (layer_of(header_at(range, offset)) == 3 && chain_length(range, offset) == CONVINCING_FRAMES)
            return offset;
    return -1;
}

/* A click may be only two frames long, so less will do at the very start. */
int64_t mpeg_find_first_frame(struct byte_range *range)
{
    return chain_length(range, 0) >= 2 ? 0 : search(range, 1);
}

bool mpeg_is_truncated(struct byte_range *range)
{
    int64_t offset = range->length > SEARCH_BYTES ? search(range, range->length - SEARCH_BYTES) : 0;
    for (int64_t bytes; (bytes = frame_bytes(header_at(range, offset))) > 0;)
        offset += bytes;
    return offset > range->length;
}
