/* OpenAL buffers that hold chunks of short clips just as they are. Each is filled once, and is then queued on
 * every source that plays that chunk, so a sound that is played over and over is not copied each time. A
 * source can still go on with chunks of its own at any point, as it must for a fade or a filter. Whichever
 * thread has the device's context may call it. */
#pragma once

#include "daemon/base/openal.h"
#include "daemon/media/pcm.h"

/* A longer clip would push the others out, and is seldom played twice at once. */
enum { STATIC_CHUNKS_A_CLIP = 64, STATIC_BUFFERS = 256 };

struct static_buffer {
    ALuint id;
    int sources;   /* It is queued on this many, and cannot be filled again until that is 0. */
    uint64_t clip; /* This is the `serial` of the samples that it holds, or 0. */
    int64_t chunk;
};

/* A table for mono and one for stereo, since OpenAL allocates a buffer again when its size changes. All zero
 * is empty, and the device frees the buffers. */
struct static_buffers {
    struct static_buffer tables[2][STATIC_BUFFERS];
};

/* Returns the buffer for a chunk of a mono or stereo clip, or NULL if its place is taken. If it sets
 * `must_fill`, the caller must put the chunk into it. */
struct static_buffer *static_buffers_find(struct static_buffers *buffers, const struct pcm *pcm,
                                          int64_t chunk, bool *must_fill);
