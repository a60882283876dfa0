/* Clips, variation sets and curves: what voices hold on to. */
#pragma once

#include "client-lib/src/api/instance.h"

/* NULL for a handle that is stale, or that the game has given up. */
struct clip *clip_find(foley *audio, foley_clip handle);
struct curve *curve_find(foley *audio, foley_curve handle);

/* Both take NULL. */
void clip_release(foley *audio, struct clip *clip);
void curve_release(foley *audio, struct curve *curve);

/* The generator of a keyed clip has run. */
void clip_rendered(foley *audio, struct clip *clip, const float *samples, size_t frames);

/* For what the daemon still knows, and the library has no record of any more. */
void farewell(foley *audio, enum object_type type, uint64_t id);

struct farewell {
    uint64_t id, type;
};
enum { FAREWELL_LIMIT = OBJECT_CURVE + 1 };

bool loop_points_read(int64_t start, int64_t end, bool *given);
