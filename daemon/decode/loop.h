/* The loop that a file names, and what is left of it once the length is known. Any thread. */
#pragma once

#include "daemon/decode/format.h"

#include <stdbool.h>
#include <stddef.h>

enum { LOOP_TO_THE_END = -1 };

struct loop {
    bool named;
    bool unreadable;    /* a point is neither a number of frames nor a time */
    bool not_forward;   /* it asks to run backwards, or to and fro */
    int64_t start, end; /* frames, end exclusive or LOOP_TO_THE_END */
};

/* Sets the format's loop points, within its frames. `warning` gets what was clamped or ignored, or "". */
void loop_fit(const struct loop *loop, struct format *format, char *warning, size_t size);
