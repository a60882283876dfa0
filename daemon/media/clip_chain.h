/* The clips of a queue of clips, laid end to end so that the mixer can read them as one stream. No sample is
 * copied. The loop thread adds clips and removes them, and the audio thread reads. They need no lock, because
 * the audio thread lets go of a clip before it reports the place that makes the loop thread remove it. */
#pragma once

#include "daemon/media/pcm.h"
#include "protocol/base/limits.h"

#include <stdatomic.h>

/* The last clip that has finished is kept too, since a queue that has run dry ramps down from its last frame.
 */
enum { CHAIN_LINKS = LIMIT_QUEUED + 1 };

struct chain_link {
    const struct pcm *pcm;
    int64_t zero, end; /* These are the places of the clip's frame 0, and of the frame after its last. */
    void *owner;
};

/* All zero is an empty chain. Each count only grows, and link N lies at index N modulo CHAIN_LINKS. */
struct clip_chain {
    _Atomic uint64_t added;
    uint64_t removed; /* Only the loop thread uses this. */
    uint64_t passed;  /* Only the audio thread uses this. */
    struct chain_link links[CHAIN_LINKS];
};

/* Loop thread. */
bool clip_chain_is_full(const struct clip_chain *chain);
/* Returns the place after the last frame. */
int64_t clip_chain_end(const struct clip_chain *chain);
/* Adds the frames of a clip from `first` up to `frames`. */
void clip_chain_add(struct clip_chain *chain, const struct pcm *pcm, int64_t first, int64_t frames,
                    void *owner);
/* Removes the oldest clip if it ends before `played`, and returns its owner. Otherwise returns NULL. */
void *clip_chain_remove(struct clip_chain *chain, int64_t played);

/* Audio thread. */
/* Lets go of the clips that end before `played`. */
void clip_chain_pass(struct clip_chain *chain, int64_t played);
/* The places must lie before the end of the chain. Those of a clip that has been passed are silent. */
void clip_chain_read(const struct clip_chain *chain, int64_t place, int64_t frames, float *samples);
