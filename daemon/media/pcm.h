/* A clip's decoded samples in memory. Each sample is stored no wider than it was in the file. A short clip is
 * on the heap, where it shares a page with others. A long clip is a mapping of a memfd that a decoder fills.
 * Loop thread only, unless a function says otherwise. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pcm {
    int channels;
    int sample_bytes; /* Integers take 1, 2 or 3 bytes, and floats take 4. */
    uint64_t serial;  /* No other samples in this process have had this number. */
    void *samples;
    size_t bytes;
    bool is_mapped;
    bool is_unchecked; /* A decoder process has written floats, which must be clamped as they are read. */
};

/* Each of these two needs `channels`, `sample_bytes` and `bytes` to be set, and returns false if memory has
 * run out. The first makes a short clip from a checked copy of a decoder's samples. */
bool pcm_copy(struct pcm *pcm, const void *samples);
/* The second makes a silent long clip, with a memfd whose size is sealed. The limits on open files and on
 * file size apply to a memfd, but must not keep a clip from loading. Past those, `memfd` is -1, and the clip
 * is in ordinary memory that pcm_write fills. */
bool pcm_map(struct pcm *pcm, int *memfd);
void pcm_write(const struct pcm *pcm, int64_t first, const void *samples, size_t bytes);

/* Maps frames that have been written, so that the audio thread takes no page fault on them. */
void pcm_prefault(const struct pcm *pcm, int64_t first, int64_t frames);
/* Frees the memory after the first `frames`, and seals the memfd so that nothing can change the samples. */
bool pcm_seal(const struct pcm *pcm, int memfd, int64_t frames);

/* Any thread. Gives the memory back to the system. */
void pcm_finish(struct pcm *pcm);

/* Converts frames, which must lie within the clip, to interleaved floats. It never waits or allocates, so the
 * audio thread may call it. */
void pcm_read(const struct pcm *pcm, int64_t first, int64_t frames, float *samples);
/* Any thread. Starts to bring frames into the processor's cache. */
void pcm_prefetch(const struct pcm *pcm, int64_t first, int64_t frames);
