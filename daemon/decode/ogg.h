/* Where the pages of an Ogg file lie, for the little that the codec libraries do not tell. Any thread. */
#pragma once

#include "daemon/decode/byte_range.h"

struct ogg_page {
    int64_t body, end; /* offsets; the end may lie past a truncated file's */
    uint32_t stream;
    bool last; /* of that stream */
};

bool ogg_page_at(struct byte_range *range, int64_t offset, struct ogg_page *page);

/* The last page to begin within the input. Ogg states no length in advance, so only this shows truncation. */
bool ogg_final_page(struct byte_range *range, struct ogg_page *page);
