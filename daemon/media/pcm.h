/* A clip's decoded samples in memory. Each sample is stored no wider than it was in the file. A load thread
 * makes the clip, and after that any thread may read it. */
#pragma once

#include "daemon/decode/decoder.h"

#include <stdatomic.h>

struct pcm {
    struct format format; /* This has the decoded length, and loop points that lie within it. */
    int sample_bytes;     /* Integers take 1, 2 or 3 bytes, and floats take 4. */
    void *samples;
    size_t bytes;
};

/* Through this, a load asks for memory as it grows, and learns that it has been cancelled. */
struct pcm_budget {
    /* Takes bytes from the budget, or gives them back if `bytes` is negative. A refusal sets a fault that
     * names the limit. Giving back never fails. */
    bool (*take)(void *owner, int64_t bytes, struct fault *fault);
    void *owner;
    const atomic_bool *cancelled;
};

/* Load thread. Decodes the whole sound. On success exactly `pcm->bytes` stay taken from the budget, and the
 * decoder's warning is complete. On failure nothing stays taken. */
bool pcm_load(struct pcm *pcm, struct decoder *decoder, const struct pcm_budget *budget, struct fault *fault);

/* Gives the memory back to the system. The caller returns `bytes` to its budget. */
void pcm_finish(struct pcm *pcm);

/* Converts frames, which must lie within the clip, to interleaved floats. It never waits or allocates, so the
 * audio thread may call it. */
void pcm_read(const struct pcm *pcm, int64_t first, int64_t frames, float *samples);
