#include "daemon/decode/ogg.h"

#include <string.h>

enum {
    FLAGS_AT = 5,
    LAST_PAGE = 4,
    STREAM_AT = 14,
    SEGMENTS_AT = 26,
    HEADER_BYTES = 27,
    MAX_SEGMENTS = 255,
    MAX_PAGE_BYTES = HEADER_BYTES + MAX_SEGMENTS * 256,
};

static const char magic[] = "OggS"; /* its NUL is the format's version */

bool ogg_page_at(struct byte_range *range, int64_t offset, struct ogg_page *page)
{
    uint8_t header[HEADER_BYTES + MAX_SEGMENTS];
    size_t got = byte_range_peek(range, offset, header, sizeof header);
    if (got < HEADER_BYTES || memcmp(header, magic, sizeof magic) != 0)
        return false;
    size_t header_bytes = HEADER_BYTES + (size_t)header[SEGMENTS_AT];
    if (got < header_bytes)
        return false;
    page->stream = (uint32_t)little_endian(header + STREAM_AT, 4);
    page->last = header[FLAGS_AT] & LAST_PAGE;
    page->end = page->body = offset + (int64_t)header_bytes;
    for (size_t i = HEADER_BYTES; i < header_bytes; i++)
        page->end += header[i];
    return true;
}

/* Searches backwards, because a tag or a pack file's padding may follow the last page. */
bool ogg_final_page(struct byte_range *range, struct ogg_page *page)
{
    enum { STEP = 4096 };
    uint8_t bytes[STEP + sizeof magic - 1];
    for (int64_t end = range->length; end > 0 && range->length - end < 2 * MAX_PAGE_BYTES; end -= STEP) {
        int64_t offset = end > STEP ? end - STEP : 0;
        size_t got = byte_range_peek(range, offset, bytes, sizeof bytes);
        for (int64_t i = (int64_t)got - (int64_t)sizeof magic; i >= 0; i--)
            if (memcmp(bytes + i, magic, sizeof magic) == 0 && ogg_page_at(range, offset + i, page))
                return true;
    }
    return false;
}
