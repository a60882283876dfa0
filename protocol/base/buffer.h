/* A growing run of bytes, for messages on their way in or out. One thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* All zero is empty. */
struct buffer {
    char *data;
    size_t start; /* bytes before this have been consumed */
    size_t end, capacity;
    bool failed; /* memory ran out and something is missing; check once, after writing a whole message */
};

void buffer_finish(struct buffer *buffer);

/* Makes room for so many more bytes, or sets `failed`. Offsets stay valid; pointers do not. */
bool buffer_grow(struct buffer *buffer, size_t more);

/* Drops bytes from the front. Offsets are invalid afterwards. */
void buffer_consume(struct buffer *buffer, size_t size);

/* Frees the memory of an empty buffer that once grew beyond `keep` bytes. */
void buffer_shrink(struct buffer *buffer, size_t keep);

static inline size_t buffer_size(const struct buffer *buffer)
{
    return buffer->end - buffer->start;
}

static inline bool buffer_reserve(struct buffer *buffer, size_t more)
{
    return buffer->capacity - buffer->end >= more || buffer_grow(buffer, more);
}

static inline void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size && buffer_reserve(buffer, size)) {
        memcpy(buffer->data + buffer->end, bytes, size);
        buffer->end += size;
    }
}

/* Forgets what was written from an offset on, and any failure. */
static inline void buffer_rewind(struct buffer *buffer, size_t end)
{
    buffer->end = end;
    buffer->failed = false;
}
