#include "daemon/decode/ogg.h"

#include <ogg/ogg.h>
#include <string.h>
#include <sys/param.h>

enum { FLAGS_AT = 5, POSITION_AT = 6, SERIAL_AT = 14, SEGMENTS_AT = 26, HEADER_BYTES = 27 };
enum { FIRST_PAGE = 2, LAST_PAGE = 4 };

static const char magic[] = "OggS"; /* its NUL is the format's version */

struct page {
    int64_t start, body, end; /* the end may lie past that of a truncated file */
    uint32_t serial;
    uint8_t flags;
    uint64_t position; /* the timestamp, which Ogg calls the granule position */
    bool ends_a_packet;
};

static bool page_at(struct byte_range *range, int64_t offset, struct page *page)
{
    uint8_t header[HEADER_BYTES + UINT8_MAX] = {0};
    if (byte_range_peek(range, offset, header, sizeof header) < HEADER_BYTES ||
        memcmp(header, magic, sizeof magic) != 0)
        return false;
    int64_t body = offset + HEADER_BYTES + header[SEGMENTS_AT];
    *page = (struct page){.start = offset,
                          .body = body,
                          .end = body,
                          .serial = (uint32_t)little_endian(header + SERIAL_AT, 4),
                          .flags = header[FLAGS_AT],
                          .position = little_endian(header + POSITION_AT, 8)};
    page->ends_a_packet = page->position != UINT64_MAX;
    for (int i = 0; i < header[SEGMENTS_AT]; i++)
        page->end += header[HEADER_BYTES + i];
    return true;
}

/* After damage, or a page that was cut short, the next page may start anywhere. */
static bool next_page(struct byte_range *range, const struct page *page, struct page *next)
{
    return page_at(range, page->end, next) ||
           (page->end != range->length &&
            page_at(range, byte_range_find(range, page->body, MAX_JUNK_BYTES, magic, sizeof magic), next));
}

bool ogg_find_link(struct byte_range *range, struct ogg_link *link, struct fault *fault)
{
    *link = (struct ogg_link){.container = CONTAINER_OGG, .truncated = true};
    struct page page, next = {0};
    if (!page_at(range, 0, &page) || page.end > range->length || !(page.flags & FIRST_PAGE))
        return byte_range_refuse(range, fault, "the Ogg file is truncated or damaged in its first page");
    /* A link opens with the first page of each of its streams. Any later first page opens the next link. */
    int64_t last_header = 0;
    for (bool more = true; more; page = next) {
        more = next_page(range, &page, &next);
        bool whole = page.end <= (more ? next.start : range->length);
        if (page.flags & FIRST_PAGE && link->container == CONTAINER_OGG) {
            link->container = sniff_ogg_stream(range, last_header = page.body);
            link->serial = page.serial;
        }
        if (whole && page.serial == link->serial && (page.ends_a_packet || page.flags & LAST_PAGE)) {
            link->sound_end = page.ends_a_packet ? page.end : link->sound_end;
            link->truncated = !(page.flags & LAST_PAGE);
        }
        link->end = more ? next.start : whole ? page.end : range->length;
        more = more && (page.flags & FIRST_PAGE || !(next.flags & FIRST_PAGE));
    }
    return link->container != CONTAINER_OGG || refuse_ogg_stream(range, last_header, fault);
}

/* Finds the bits of a page's header that flip when its timestamp is raised. Ogg's checksum is linear, so the
 * bits that flip in it are the checksum of a page that has only the flipped bits. A damaged page therefore
 * still fails its check. */
static void find_flipped_bits(const struct page *page, uint8_t flipped[HEADER_BYTES])
{
    static const uint8_t zeroes[UINT8_MAX + UINT8_MAX * UINT8_MAX];
    uint64_t bits = page->position ^ (page->position + (UINT64_C(1) << 32));
    memset(flipped, 0, HEADER_BYTES);
    for (int i = 0; i < 8; i++)
        flipped[POSITION_AT + i] = (uint8_t)(bits >> 8 * i);
    ogg_page_checksum_set(&(ogg_page){flipped, HEADER_BYTES, (uint8_t *)zeroes,
                                      (long)(page->end - page->start) - HEADER_BYTES});
}

size_t ogg_read_with_later_timestamps(struct byte_range *range, uint32_t serial, uint8_t *bytes, size_t count)
{
    int64_t start = range->cursor, end = start + (int64_t)byte_range_read(range, bytes, count);
    for (int64_t at = MAX(start - HEADER_BYTES, 0);
         (at = byte_range_find(range, at, end - at, magic, sizeof magic)) >= 0; at++) {
        struct page page;
        if (!page_at(range, at, &page) || page.serial != serial || !page.ends_a_packet)
            continue;
        uint8_t flipped[HEADER_BYTES];
        find_flipped_bits(&page, flipped);
        for (int64_t i = MAX(at, start); i < MIN(at + HEADER_BYTES, end); i++)
            bytes[i - start] ^= flipped[i - at];
    }
    return (size_t)(end - start);
}
