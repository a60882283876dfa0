/* A clip's samples in memory, no wider than their source. */
#pragma once

#include "daemon/decode/decoder.h"

#include <stdatomic.h>

struct pcm {
    struct format format; /* with the true length, and loop points within it */
    int sample_bytes;     /* 1, 2 or 3 for integers, 4 for floats */
    void *samples;
    size_t bytes;
};

/* How a load asks for memory as it grows, and learns that nobody waits for it any longer. */
struct pcm_budget {
    /* Takes bytes from the budget, or gives them back when negative. Refuses with a fault that says which
     * limit was met; giving back never fails. */
    bool (*take)(void *owner, int64_t bytes, struct fault *fault);
    void *owner;
    const atomic_bool *cancelled;
};

/* Decodes everything, on a load thread. On success exactly `bytes` stay taken from the budget, and the
 * decoder's warning is complete; on failure nothing stays taken. */
bool pcm_load(struct pcm *pcm, struct decoder *decoder, const struct pcm_budget *budget, struct fault *fault);

/* Gives the memory back to the system. The caller returns `bytes` to its budget. */
void pcm_finish(struct pcm *pcm);

/* Converts frames that lie within the clip to interleaved floats. Fit for the audio thread. */
void pcm_read(const struct pcm *pcm, int64_t first, int64_t frames, float *samples);
