/* What Foley takes from a file's tags: Vorbis comments in Ogg and FLAC, and TXXX frames in MP3. Any thread.
 */
#pragma once

#include "daemon/decode/loop.h"

enum loop_tag { TAG_LOOP_START, TAG_LOOP_LENGTH, TAG_LOOP_END, LOOP_TAGS };

/* Start with all zeroes. */
struct tags {
    char loop[LOOP_TAGS][40]; /* the text of each value, or "" */
    uint32_t channel_mask;    /* as in WAV, or 0 */
};

/* Neither text needs to end with a NUL. A key's case and punctuation do not matter, so LOOPSTART, loop_start
 * and Loop-Start are the same. */
void tags_add(struct tags *tags, const char *key, size_t key_bytes, const char *value, size_t value_bytes);

/* Takes one Vorbis comment, "KEY=value". */
void tags_add_comment(struct tags *tags, const char *text, size_t bytes);

/* A point is a whole number of frames, or a time such as 1.5, 0:01.500 or 0:00:01.5. With no start a loop
 * begins at frame 0. With no end, or an end of 0, it runs to the last frame. LOOPEND is the frame after the
 * loop's last, and gives way to LOOPLENGTH. */
struct loop tags_loop(const struct tags *tags, int rate);
