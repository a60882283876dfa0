/* A growable array of bytes, for messages on their way in or out. Bytes are appended at the end and consumed
 * from the front. Only one thread at a time may use a buffer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A struct that is all zeros is a valid, empty buffer. */
struct buffer {
    char *data;
    size_t start; /* bytes before this have been consumed */
    size_t end, capacity;
    bool failed; /* an append was lost for lack of memory; check it once, after a whole message */
};

/* Frees the memory, and leaves the buffer empty and ready for use. */
void buffer_finish(struct buffer *buffer);

/* Makes room for `more` bytes, or sets `failed` and returns false. The data may move, so offsets into it stay
 * valid but pointers do not. */
bool buffer_grow(struct buffer *buffer, size_t more) __attribute__((cold));

/* Drops bytes from the front. The rest may move down, so offsets are invalid afterwards. */
void buffer_consume(struct buffer *buffer, size_t size);

/* Frees the memory of an empty buffer whose capacity is above `keep` bytes, so that one large message does
 * not hold memory for ever. */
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

/* Discards what was written from the offset `end` on, and clears `failed`. */
static inline void buffer_rewind(struct buffer *buffer, size_t end)
{
    buffer->end = end;
    buffer->failed = false;
}
