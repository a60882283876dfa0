#include "daemon/decode/loop.h"

#include <inttypes.h>
#include <stdio.h>

void loop_fit(const struct loop *loop, struct format *format, char *warning, size_t size)
{
    format->loop_start = format->loop_end = 0;
    warning[0] = '\0';
    if (!loop->named)
        return;
    if (loop->unreadable) {
        snprintf(warning, size, "its loop is ignored, as its points are neither frames nor times");
        return;
    }
    if (loop->start >= format->frames) {
        snprintf(warning, size,
                 "its loop is ignored, as it starts at frame %" PRId64 " and the sound has only %" PRId64,
                 loop->start, format->frames);
        return;
    }
    int64_t end = loop->end == LOOP_TO_THE_END ? format->frames : loop->end;
    /* A smpl loop left at zero reads as one frame, which would hold a level and make no sound. */
    if (end - loop->start < 2) {
        snprintf(warning, size, "its loop from frame %" PRId64 " to %" PRId64 " is ignored, as it is empty",
                 loop->start, end);
        return;
    }
    if (end > format->frames) {
        snprintf(warning, size,
                 "its loop ends past the sound, at frame %" PRId64 ", and is clamped to %" PRId64, end,
                 format->frames);
        end = format->frames;
    } else if (loop->not_forward) {
        snprintf(warning, size, "its backward or alternating loop plays forward");
    }
    format->loop_start = loop->start;
    format->loop_end = end;
}
