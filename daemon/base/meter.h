/* A meter measures the peak of a sound, and its loudness as EBU R 128 defines it. libebur128 does the
 * weighting and the gating. Loop thread only. */
#pragma once

#include "daemon/base/meter_ring.h"
#include "protocol/wire/messages.h"

struct meter;

/* Returns NULL if memory has run out. */
struct meter *meter_open(int rate, int channels);
void meter_close(struct meter *meter);

/* Measures the spans that wait in the ring. Returns whether the reading may have changed, which it does not
 * during a long silence. */
bool meter_take(struct meter *meter, struct meter_ring *ring);

/* Returns the fields of the `reading` event, but for its two lists. No sound comes while the output rests, so
 * with `is_resting` only the figures that cover the whole measurement are given. */
struct reading_args meter_read(const struct meter *meter, bool is_resting);
/* Returns the levels of the newest span. */
const struct meter_levels *meter_newest_levels(const struct meter *meter);
