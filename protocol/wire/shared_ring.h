/* The layout of a shared ring, which is a memfd through which a client feeds a stream without messages. Only
 * the client writes to it. The daemon reads it, and says by `played` events how much room there is. The frame
 * numbered N since the `stream` message lies at index N modulo the queue's length. */
#pragma once

#include <fcntl.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* The client maps the memfd first and then adds these seals. After that nobody can take a page away from the
 * daemon, by shrinking the file or by punching a hole in it. */
#define SHARED_RING_SEALS (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_FUTURE_WRITE)

struct shared_ring {
    _Atomic uint32_t written; /* how many frames have been written, modulo 2^32; it is stored after them */
    uint32_t reserved[15];
    float samples[];
};

static inline size_t shared_ring_bytes(int64_t frames, int channels)
{
    return sizeof(struct shared_ring) + (size_t)(frames * channels) * sizeof(float);
}
