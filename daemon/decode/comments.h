/* What Foley takes from the Vorbis comments of an Ogg Vorbis, Opus or FLAC file. Any thread. */
#pragma once

#include "daemon/decode/byte_range.h"
#include "daemon/decode/loop.h"

enum comment_key { COMMENT_LOOP_START, COMMENT_LOOP_LENGTH, COMMENT_LOOP_END, COMMENT_MASK, COMMENT_KEYS };

/* Start with all zeroes. */
struct comments {
    bool present[COMMENT_KEYS];
    int64_t values[COMMENT_KEYS]; /* -1 for one that is not a whole number */
};

/* Takes one "KEY=value", which need not end with a NUL. */
void comments_add(struct comments *comments, const char *text, size_t length);

/* libsndfile passes on only the keys that it knows, so these two read the file themselves. They step over
 * cover art, and stop quietly at damage, which is the codec's to report. */
void comments_read_opus(struct comments *comments, struct byte_range *range);
void comments_read_flac(struct comments *comments, struct byte_range *range);

/* With no start a loop begins at frame 0, and with no end it runs to the last frame. LOOPEND is exclusive,
 * and gives way to LOOPLENGTH. */
struct loop comments_loop(const struct comments *comments);
