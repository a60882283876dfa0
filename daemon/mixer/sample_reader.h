/* The one way that a source gets its frames: short pieces of the voice's timeline, from a clip or a ring,
 * folded to the source's channels. Audio thread. */
#pragma once

#include "daemon/mixer/source.h"

struct feeder {
    int piece_frames;
    float *raw, *folded;
};

bool feeder_init(struct feeder *feeder, int piece_frames);
void feeder_finish(struct feeder *feeder);

/* The frames that follow the source's queue, up to a piece. They last until the next call. */
const float *feeder_piece(struct feeder *feeder, struct source *source, const struct voice *voice,
                          int frames);
/* The same before the fold, or NULL if a fade or a change of pan lies in it. */
const float *feeder_steady_piece(struct feeder *feeder, const struct source *source,
                                 const struct voice *voice, int frames);

/* Queues pieces until the source has every place before `until`. A stream gets no more than that, as its ring
 * may hold no more. Nor does a sound that is filtered for its speed, as that may change. Any other clip gets
 * whole pieces. */
void feeder_fill(struct feeder *feeder, struct source *source, const struct voice *voice, double until);

/* The largest sample near a place, for meters. */
float feeder_peak(const struct voice *voice, double place);
