#include "client-lib/openal/records/queue.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_QUEUE = 1 << 24 };

static int64_t frames_of(const struct buffer *buffer)
{
    return buffer ? buffer->frames : 0;
}

bool queue_reserve(struct queue *queue, int more)
{
    if (more <= queue->capacity - queue->count)
        return true;
    if (more > LONGEST_QUEUE - queue->count)
        return false;
    int capacity = 2 * (queue->count + more);
    struct buffer **buffers = reallocarray(queue->buffers, (size_t)capacity, sizeof(struct buffer *));
    if (!buffers)
        return false;
    queue->buffers = buffers;
    queue->capacity = capacity;
    return true;
}

void queue_append(struct queue *queue, struct buffer *buffer)
{
    queue->buffers[queue->count++] = buffer;
    queue->frames += frames_of(buffer);
    if (buffer)
        buffer->users++;
}

int64_t queue_remove(struct queue *queue, int count)
{
    int64_t frames = 0;
    for (int i = 0; i < count; i++) {
        frames += frames_of(queue->buffers[i]);
        if (queue->buffers[i])
            queue->buffers[i]->users--;
    }
    queue->count -= count;
    queue->frames -= frames;
    if (queue->count)
        memmove(queue->buffers, queue->buffers + count, (size_t)queue->count * sizeof(struct buffer *));
    return frames;
}

void queue_finish(struct queue *queue)
{
    queue_remove(queue, queue->count);
    free(queue->buffers);
}

struct buffer *queue_first(const struct queue *queue)
{
    for (int i = 0; i < queue->count; i++)
        if (queue->buffers[i])
            return queue->buffers[i];
    return NULL;
}

int queue_locate(const struct queue *queue, int64_t *frame)
{
    int index = 0;
    for (; index < queue->count && *frame >= frames_of(queue->buffers[index]); index++)
        *frame -= frames_of(queue->buffers[index]);
    return index;
}
