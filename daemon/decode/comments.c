#include "daemon/decode/comments.h"

#include "daemon/decode/ogg.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    TEXT_BYTES = 80, /* more than any comment of interest needs */
    MAX_COMMENTS = 4096,
    MAX_FLAC_BLOCKS = 4096,
};

static const struct {
    const char *prefix;
    enum comment_key key;
} keys[] = {
    {"LOOPSTART=", COMMENT_LOOP_START},
    {"LOOP_START=", COMMENT_LOOP_START},
    {"LOOPLENGTH=", COMMENT_LOOP_LENGTH},
    {"LOOP_LENGTH=", COMMENT_LOOP_LENGTH},
    {"LOOPEND=", COMMENT_LOOP_END},
    {"LOOP_END=", COMMENT_LOOP_END},
    {"WAVEFORMATEXTENSIBLE_CHANNEL_MASK=", COMMENT_MASK},
};

/* The bound lets two of them be added. */
static int64_t whole_number(const char *text, int base)
{
    char *end;
    long long value = strtoll(text, &end, base);
    bool whole = end != text && end[strspn(end, " \t\r\n")] == '\0';
    return whole && value >= 0 && value < INT64_MAX / 2 ? value : -1;
}

void comments_add(struct comments *comments, const char *text, size_t length)
{
    char copy[TEXT_BYTES + 1] = {0};
    memcpy(copy, text, length < TEXT_BYTES ? length : TEXT_BYTES);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        size_t prefix_bytes = strlen(keys[i].prefix);
        if (strncasecmp(copy, keys[i].prefix, prefix_bytes) != 0)
            continue;
        enum comment_key key = keys[i].key;
        comments->present[key] = true;
        comments->values[key] = whole_number(copy + prefix_bytes, key == COMMENT_MASK ? 16 : 10);
    }
}

/* Bytes that are one run in FLAC, and in Ogg go on in the body of the next page. */
struct span {
    struct byte_range *range;
    int64_t offset, end;
    bool paged;
};

/* Steps over the bytes when `to` is NULL. */
static bool span_take(struct span *span, uint8_t *to, int64_t count)
{
    while (count > 0) {
        if (span->offset == span->end) {
            struct ogg_page page;
            if (!span->paged || !ogg_page_at(span->range, span->end, &page))
                return false;
            span->offset = page.body;
            span->end = page.end;
        }
        int64_t part = count < span->end - span->offset ? count : span->end - span->offset;
        if (to) {
            if (byte_range_peek(span->range, span->offset, to, (size_t)part) != (size_t)part)
                return false;
            to += part;
        }
        span->offset += part;
        count -= part;
    }
    return true;
}

static bool span_take_count(struct span *span, int64_t *count)
{
    uint8_t bytes[4];
    if (!span_take(span, bytes, sizeof bytes))
        return false;
    *count = (int64_t)little_endian(bytes, sizeof bytes);
    return true;
}

static void read_list(struct comments *comments, struct span *span)
{
    int64_t vendor_bytes, count;
    if (!span_take_count(span, &vendor_bytes) || !span_take(span, NULL, vendor_bytes) ||
        !span_take_count(span, &count))
        return;
    for (int64_t i = 0; i < count && i < MAX_COMMENTS; i++) {
        uint8_t text[TEXT_BYTES];
        int64_t length;
        if (!span_take_count(span, &length))
            return;
        int64_t kept = length < TEXT_BYTES ? length : TEXT_BYTES;
        if (!span_take(span, text, kept) || !span_take(span, NULL, length - kept))
            return;
        comments_add(comments, (const char *)text, (size_t)kept);
    }
}

/* The comments always begin on the second page. */
void comments_read_opus(struct comments *comments, struct byte_range *range)
{
    struct ogg_page first;
    if (!ogg_page_at(range, 0, &first))
        return;
    struct span span = {.range = range, .offset = first.end, .end = first.end, .paged = true};
    uint8_t magic[8];
    if (span_take(&span, magic, sizeof magic) && memcmp(magic, "OpusTags", sizeof magic) == 0)
        read_list(comments, &span);
}

void comments_read_flac(struct comments *comments, struct byte_range *range)
{
    enum { MAGIC_BYTES = 4, LAST_BLOCK = 0x80, COMMENT_BLOCK = 4 };
    struct span block = {.range = range, .end = MAGIC_BYTES};
    uint8_t header[4] = {0};
    for (int i = 0; i < MAX_FLAC_BLOCKS && !(header[0] & LAST_BLOCK); i++) {
        if (byte_range_peek(range, block.end, header, sizeof header) != sizeof header)
            return;
        block.offset = block.end + (int64_t)sizeof header;
        block.end = block.offset + (int64_t)big_endian(header + 1, 3);
        if ((header[0] & ~LAST_BLOCK) == COMMENT_BLOCK) {
            read_list(comments, &block);
            return;
        }
    }
}

struct loop comments_loop(const struct comments *comments)
{
    const bool *present = comments->present;
    const int64_t *values = comments->values;
    enum comment_key last = present[COMMENT_LOOP_LENGTH] ? COMMENT_LOOP_LENGTH : COMMENT_LOOP_END;
    struct loop loop = {
        .named = present[COMMENT_LOOP_START] || present[last],
        .unreadable = values[COMMENT_LOOP_START] < 0 || values[last] < 0,
        .start = values[COMMENT_LOOP_START],
        .end = present[last] ? values[last] : LOOP_TO_THE_END,
    };
    if (last == COMMENT_LOOP_LENGTH)
        loop.end += loop.start;
    return loop;
}
