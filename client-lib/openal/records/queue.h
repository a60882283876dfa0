/* A source's queue of buffers. A static source has a queue of one. A place in the queue is a number of
 * frames from the start of its first buffer. Under the library's lock. */
#pragma once

#include "client-lib/openal/records/buffer.h"

/* All zero is an empty queue. */
struct queue {
    struct buffer **buffers; /* OpenAL lets a game queue the name 0, which is NULL here */
    int count, capacity;
    int64_t frames;
};

/* Makes room for `more` calls of queue_append. Returns false if memory has run out. */
bool queue_reserve(struct queue *queue, int more);
void queue_append(struct queue *queue, struct buffer *buffer);
/* Removes the first `count` buffers, and returns how many frames they had. */
int64_t queue_remove(struct queue *queue, int count);
void queue_finish(struct queue *queue);

/* Returns the first buffer that is not NULL, or NULL. All the others have its format and rate. */
struct buffer *queue_first(const struct queue *queue);

/* Returns the index of the buffer that holds `*frame`, which is also the number of buffers that lie wholly
 * before it. It makes `*frame` count from the start of that buffer. */
int queue_locate(const struct queue *queue, int64_t *frame);
