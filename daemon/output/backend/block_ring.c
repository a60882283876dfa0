#include "daemon/output/backend/block_ring.h"

#include <stdlib.h>

bool block_ring_init(struct block_ring *ring, int least_blocks, int block_samples)
{
    *ring = (struct block_ring){.capacity = 1};
    while (ring->capacity < (unsigned)least_blocks)
        ring->capacity *= 2;
    ring->blocks = calloc(ring->capacity, sizeof *ring->blocks);
    ring->samples = calloc(ring->capacity, (size_t)block_samples * sizeof(float));
    if (!ring->blocks || !ring->samples) {
        block_ring_finish(ring);
        return false;
    }
    for (size_t i = 0; i < ring->capacity; i++)
        ring->blocks[i].samples = ring->samples + i * (size_t)block_samples;
    return true;
}

void block_ring_finish(struct block_ring *ring)
{
    free(ring->blocks);
    free(ring->samples);
    *ring = (struct block_ring){0};
}

int block_ring_count(struct block_ring *ring)
{
    return (int)(ring->written - ring->released);
}

struct ring_block *block_ring_next(struct block_ring *ring)
{
    if (block_ring_count(ring) == (int)ring->capacity)
        return NULL;
    return &ring->blocks[ring->written & (ring->capacity - 1)];
}

void block_ring_commit(struct block_ring *ring)
{
    ring->written++;
}

struct ring_block *block_ring_peek(struct block_ring *ring, int index)
{
    return &ring->blocks[(ring->released + (unsigned)index) & (ring->capacity - 1)];
}

void block_ring_release(struct block_ring *ring, int count)
{
    ring->released += (unsigned)count;
}
