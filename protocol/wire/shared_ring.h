/* The layout of a shared ring, which is a memfd through which a client feeds a stream without messages. Only
 * the client writes to it. The daemon reads it, and says by `played` events how much room there is. The frame
 * numbered N since the `stream` message lies at index N modulo the queue's length. */
#pragma once

#include "protocol/wire/shared_memfd.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define SHARED_RING_SEALS ALL_SEALS

struct shared_ring {
    _Atomic uint32_t written; /* how many frames have been written, modulo 2^32; it is stored after them */
    uint32_t reserved[15];
    float samples[];
};

static inline size_t shared_ring_bytes(int64_t frames, int channels)
{
    return sizeof(struct shared_ring) + (size_t)(frames * channels) * sizeof(float);
}
