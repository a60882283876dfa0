/* Which pieces of a long clip have been decoded, and which its voices need next. Through this a clip can be
 * heard while it loads, from wherever its voices are. The audio thread says what it needs, and the loop
 * thread has that decoded first. Neither waits for the other. Each function names its thread. */
#pragma once

#include "daemon/decode/format.h"
#include "protocol/rules/timeline.h"

#include <stdbool.h>

struct clip_progress;

struct piece {
    int64_t first_frame, frames;
};

/* Loop thread. Returns NULL if memory has run out. */
struct clip_progress *clip_progress_open(const struct format *format, int sample_bytes);
void clip_progress_free(struct clip_progress *progress);

/* Any thread. The format that the clip had when its load began. */
const struct format *clip_progress_format(const struct clip_progress *progress);
/* Any thread. How far ahead of a voice clip_progress_follow looks. */
int64_t clip_progress_window_frames(const struct clip_progress *progress);

/* Loop thread. Chooses the piece to decode next. Returns false when all are done. */
bool clip_progress_next(struct clip_progress *progress, struct piece *piece);
/* Loop thread. The piece last chosen has been written, and the sound is now known to end by `length_frames`.
 */
void clip_progress_finish_piece(struct clip_progress *progress, int64_t length_frames);

/* Audio thread. Returns the place up to which a voice at `place` can play, and asks for what follows. */
int64_t clip_progress_follow(struct clip_progress *progress, const struct timeline *timeline, int64_t place);
