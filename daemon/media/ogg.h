/* Where the pages of an Ogg file lie, for the little that the codec libraries do not tell. Any thread. */
#pragma once

#include "daemon/media/window.h"

struct ogg_page {
    int64_t body, end; /* offsets; the end may lie past a truncated file's */
    bool last;         /* of its stream */
};

bool ogg_page_at(struct window *window, int64_t offset, struct ogg_page *page);

/* Ogg states no length in advance, so the only sign of truncation is that the closing page is missing. */
bool ogg_is_truncated(struct window *window);
