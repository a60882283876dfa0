/* A ring of blocks. The audio thread writes it, and one other thread reads it. Neither ever waits. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct ring_block {
    int64_t gap_frames; /* This many frames of the mix passed before this block, and are not in the ring. */
    int frames;
    float *samples;
};

struct block_ring {
    struct ring_block *blocks;
    float *samples;
    unsigned capacity; /* This is a power of two, so that the counters may wrap around. */
    atomic_uint written, released;
};

bool block_ring_init(struct block_ring *ring, int least_blocks, int block_samples);
void block_ring_finish(struct block_ring *ring);

/* Either thread may ask how many blocks the ring holds. */
int block_ring_count(struct block_ring *ring);

/* The writer fills the next block and then commits it. block_ring_next returns NULL while the ring is
 * full. */
struct ring_block *block_ring_next(struct block_ring *ring);
void block_ring_commit(struct block_ring *ring);

/* The reader may use and change a block until it releases it. The oldest block has index 0. */
struct ring_block *block_ring_peek(struct block_ring *ring, int index);
void block_ring_release(struct block_ring *ring, int count);
