#include "daemon/output/openal/device_queue.h"

#include "daemon/output/backend/block_ring.h"
#include "daemon/output/backend/queue_depth.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct device_queue {
    struct block_ring ring;
    size_t block_bytes;
    double block_s;
    struct queue_depth depth;
    atomic_int length;        /* This is the depth's `blocks`, for the audio thread. */
    atomic_int silent_blocks; /* The device has this many blocks of silence ahead of the ring's first. */
    int submitted;            /* The device has this many of the ring's blocks. */
    float silence[];
};

struct device_queue *device_queue_open(const struct output_config *config)
{
    int samples = config->block_frames * config->channels;
    size_t block_bytes = (size_t)samples * sizeof(float);
    struct device_queue *queue = calloc(1, sizeof *queue + block_bytes);
    if (!queue || !block_ring_init(&queue->ring, MAX_QUEUE_BLOCKS, samples)) {
        free(queue);
        return NULL;
    }
    queue->block_bytes = block_bytes;
    queue->block_s = (double)config->block_frames / config->rate;
    queue_depth_init(&queue->depth, config->queue_blocks);
    queue->length = queue->depth.blocks;
    return queue;
}

void device_queue_close(struct device_queue *queue)
{
    if (queue)
        block_ring_finish(&queue->ring);
    free(queue);
}

bool device_queue_wants_block(struct device_queue *queue)
{
    return block_ring_count(&queue->ring) + queue->silent_blocks < queue->length;
}

bool device_queue_write(struct device_queue *queue, const float *samples)
{
    struct ring_block *block = block_ring_next(&queue->ring);
    if (!block)
        return false;
    memcpy(block->samples, samples, queue->block_bytes);
    block_ring_commit(&queue->ring);
    return true;
}

int device_queue_length(const struct device_queue *queue)
{
    return queue->length;
}

void device_queue_grow(struct device_queue *queue)
{
    queue_depth_underrun(&queue->depth);
    queue->length = queue->depth.blocks;
}

void device_queue_shrink(struct device_queue *queue)
{
    queue_depth_rest(&queue->depth);
    queue->length = queue->depth.blocks;
}

bool device_queue_release_played(struct device_queue *queue, struct playback *playback)
{
    int played = playback_unqueue(playback), silent = MIN(played, queue->silent_blocks);
    block_ring_release(&queue->ring, played - silent);
    queue->submitted -= played - silent;
    queue->silent_blocks -= silent;
    queue_depth_played(&queue->depth, played * queue->block_s);
    queue->length = queue->depth.blocks;
    return played > 0;
}

void device_queue_submit(struct device_queue *queue, struct playback *playback, bool running)
{
    for (; !running && device_queue_wants_block(queue); queue->silent_blocks++)
        playback_queue(playback, queue->silence);
    for (; queue->submitted < block_ring_count(&queue->ring); queue->submitted++)
        playback_queue(playback, block_ring_peek(&queue->ring, queue->submitted)->samples);
    if (!running)
        playback_start(playback);
}

void device_queue_clear(struct device_queue *queue)
{
    block_ring_release(&queue->ring, block_ring_count(&queue->ring));
    queue->silent_blocks = queue->submitted = 0;
}
