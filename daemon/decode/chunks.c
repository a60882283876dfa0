#include "daemon/decode/chunks.h"

#include <string.h>

enum { ID_BYTES = 4, MAX_CHUNKS = 4096 };

struct layout {
    const char *data_id;
    int first_chunk;
    int size_at, size_bytes; /* within a chunk's header, which the size ends */
    int alignment;
    bool big_endian;
    bool size_counts_header;
    int data_preamble; /* bytes of the data chunk before its samples */
};

static const struct layout layouts[CONTAINER_COUNT] = {
    [CONTAINER_WAV] = {"data", 12, 4, 4, 2, false, false, 0},
    [CONTAINER_RIFX] = {"data", 12, 4, 4, 2, true, false, 0},
    [CONTAINER_RF64] = {"data", 12, 4, 4, 2, false, false, 0},
    [CONTAINER_W64] = {"data", 40, 16, 8, 8, false, true, 0},
    [CONTAINER_AIFF] = {"SSND", 12, 4, 4, 2, true, false, 8},
    [CONTAINER_CAF] = {"data", 8, 4, 8, 1, true, false, 4},
    [CONTAINER_AU] = {.size_bytes = 4, .alignment = 1, .big_endian = true},
};

struct chunk {
    char id[ID_BYTES];
    int64_t body;
    uint64_t size; /* of the body, as claimed */
    int64_t size_at;
    int size_bytes;
};

static uint64_t number_at(struct byte_range *range, const struct layout *layout, int64_t offset, int count)
{
    uint8_t bytes[8] = {0};
    byte_range_peek(range, offset, bytes, (size_t)count);
    return (layout->big_endian ? big_endian : little_endian)(bytes, (size_t)count);
}

static uint64_t size_bias(const struct layout *layout)
{
    return layout->size_counts_header ? (uint64_t)(layout->size_at + layout->size_bytes) : 0;
}

static bool chunk_at(struct byte_range *range, const struct layout *layout, int64_t offset,
                     struct chunk *chunk)
{
    chunk->size_at = offset + layout->size_at;
    chunk->size_bytes = layout->size_bytes;
    chunk->body = chunk->size_at + layout->size_bytes;
    if (chunk->body > range->length || byte_range_peek(range, offset, chunk->id, ID_BYTES) != ID_BYTES)
        return false;
    chunk->size = number_at(range, layout, chunk->size_at, chunk->size_bytes) - size_bias(layout);
    for (int i = 0; i < ID_BYTES; i++)
        if (chunk->id[i] < ' ' || chunk->id[i] > '~')
            return false;
    return true;
}

static bool fits(const struct byte_range *range, const struct chunk *chunk)
{
    return chunk->size <= (uint64_t)(range->length - chunk->body);
}

/* The chunk must fit. */
static int64_t next_offset(const struct layout *layout, const struct chunk *chunk)
{
    int64_t end = chunk->body + (int64_t)chunk->size;
    return (end + layout->alignment - 1) / layout->alignment * layout->alignment;
}

static bool find_chunk(struct byte_range *range, const struct layout *layout, const char *id,
                       struct chunk *chunk)
{
    int64_t offset = layout->first_chunk;
    for (int i = 0; i < MAX_CHUNKS && chunk_at(range, layout, offset, chunk); i++) {
        if (memcmp(chunk->id, id, ID_BYTES) == 0)
            return true;
        if (!fits(range, chunk))
            return false;
        offset = next_offset(layout, chunk);
    }
    return false;
}

static bool find_data(struct byte_range *range, enum container container, struct chunk *data)
{
    const struct layout *layout = &layouts[container];
    if (container == CONTAINER_AU) {
        *data = (struct chunk){.body = (int64_t)number_at(range, layout, 4, 4),
                               .size = number_at(range, layout, 8, 4),
                               .size_at = 8,
                               .size_bytes = 4};
        return data->body <= range->length;
    }
    if (!layout->data_id || !find_chunk(range, layout, layout->data_id, data))
        return false;
    struct chunk sizes;
    if (container == CONTAINER_RF64 && find_chunk(range, layout, "ds64", &sizes)) {
        data->size_at = sizes.body + 8;
        data->size_bytes = 8;
        data->size = number_at(range, layout, data->size_at, data->size_bytes);
    }
    return true;
}

/* A recorder that cannot seek back leaves zero, or a size near the largest that the field holds, signed or
 * not: 0xffffffff from ffmpeg, 0x80000000 from arecord, 0x7ffff000 from espeak-ng, and from sox that or (in
 * AIFF) 0x7f000000, rounded down to whole frames. */
static bool is_placeholder(const struct layout *layout, const struct chunk *data)
{
    if (data->size <= (uint64_t)layout->data_preamble)
        return true;
    if (data->size_bytes == 8)
        return data->size >= UINT64_C(1) << 62;
    return (data->size >= 0x7eff0000 && data->size <= 0x80000100) || data->size >= 0xffff0000;
}

/* A size that leads to another chunk is true, whatever it looks like. */
static bool runs_to_the_end(struct byte_range *range, const struct layout *layout, const struct chunk *data)
{
    struct chunk next;
    return is_placeholder(layout, data) &&
           !(fits(range, data) && chunk_at(range, layout, next_offset(layout, data), &next) &&
             fits(range, &next));
}

static void patch_size(struct byte_range *range, const struct layout *layout, const struct chunk *data)
{
    uint64_t size = data->size + size_bias(layout);
    if (data->size_bytes == 4 && size > UINT32_MAX)
        size = UINT32_MAX;
    uint8_t bytes[BYTE_RANGE_PATCH_BYTES];
    for (int i = 0; i < data->size_bytes; i++)
        bytes[layout->big_endian ? data->size_bytes - 1 - i : i] = (uint8_t)(size >> 8 * i);
    byte_range_patch(range, data->size_at, bytes, (size_t)data->size_bytes);
}

static void read_wav_format(struct byte_range *range, const struct layout *layout, struct chunks *chunks)
{
    enum { BLOCK_BYTES_AT = 12, MASK_AT = 20, SUBFORMAT_AT = 24, EXTENSIBLE = 0xfffe, EXTENSIBLE_BYTES = 40 };
    struct chunk format;
    if (!layout->data_id || !find_chunk(range, layout, "fmt ", &format) || !fits(range, &format))
        return;
    chunks->wav_codec = (unsigned)number_at(range, layout, format.body, 2);
    chunks->wav_block_bytes = (int)number_at(range, layout, format.body + BLOCK_BYTES_AT, 2);
    if (chunks->wav_codec == EXTENSIBLE && format.size >= EXTENSIBLE_BYTES) {
        chunks->wav_channel_mask = (uint32_t)number_at(range, layout, format.body + MASK_AT, 4);
        chunks->wav_codec = (unsigned)number_at(range, layout, format.body + SUBFORMAT_AT, 4);
    }
}

struct chunks chunks_inspect(struct byte_range *range, enum container container)
{
    const struct layout *layout = &layouts[container];
    struct chunks chunks = {0};
    struct chunk data;
    read_wav_format(range, layout, &chunks);
    if (!find_data(range, container, &data))
        return chunks;
    bool unfinished = runs_to_the_end(range, layout, &data);
    chunks.truncated = !unfinished && !fits(range, &data);
    if (unfinished || chunks.truncated) {
        data.size = (uint64_t)(range->length - data.body);
        patch_size(range, layout, &data);
    }
    chunks.data_offset = data.body;
    chunks.data_bytes = (int64_t)data.size;
    return chunks;
}
