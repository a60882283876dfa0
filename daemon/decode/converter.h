/* Converts a later part of a file to the rate and speakers of the first part, because a sound has only one
 * format. Only the decoder's thread may call this. */
#pragma once

#include "daemon/decode/part.h"

struct converter;

bool converter_is_needed(const struct format *from, const struct format *to);

/* Reads the part from where it stands, and borrows it until it is closed. Returns NULL if memory runs out. */
struct converter *converter_open(struct part *part, const struct format *to);
void converter_close(struct converter *converter);

/* Returns at most `frames`, and 0 only at the end of the part. */
int64_t converter_read(struct converter *converter, float *samples, int64_t frames);
