/* Blocks on their way from the audio thread, the one writer, to one reader. Neither ever waits. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct ring_block {
    int64_t gap_frames; /* of the mix, that passed before this block and are not in the ring */
    int frames;
    float *samples;
};

struct block_ring {
    struct ring_block *blocks;
    float *samples;
    unsigned capacity; /* a power of two, so that the counts may wrap */
    atomic_uint written, released;
};

bool block_ring_init(struct block_ring *ring, int least_blocks, int block_samples);
void block_ring_finish(struct block_ring *ring);

/* Either side. */
int block_ring_count(struct block_ring *ring);

/* The writer fills the next block, which is NULL while the ring is full, and then commits it. */
struct ring_block *block_ring_next(struct block_ring *ring);
void block_ring_commit(struct block_ring *ring);

/* The reader may use and change a block until it releases it. The oldest is number 0. */
struct ring_block *block_ring_peek(struct block_ring *ring, int index);
void block_ring_release(struct block_ring *ring, int count);
