/* Recognises MP3 and the other layers of MPEG audio, which have no signature: only a chain of frame headers
 * shows what they are. Any thread. */
#pragma once

#include "daemon/decode/byte_range.h"

/* Returns its offset, or -1. Padding, or the rest of a frame that was cut, may come first. */
int64_t mpeg_find_first_frame(struct byte_range *range);

/* Whether the input, which starts with a frame, ends in the middle of one. */
bool mpeg_is_truncated(struct byte_range *range);
