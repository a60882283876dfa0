#include "protocol/base/buffer.h"

#include <stdlib.h>

void buffer_finish(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

bool buffer_grow(struct buffer *buffer, size_t more)
{
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : 1024;
    if (capacity < buffer->end + more)
        capacity = buffer->end + more;
    char *data = realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_consume(struct buffer *buffer, size_t size)
{
    buffer->start += size;
    /* The remaining bytes move to the front only when at least as many have been consumed. So the total cost
     * of moving stays in proportion to the bytes that pass through. */
    size_t remaining = buffer_size(buffer);
    if (buffer->start < remaining)
        return;
    if (remaining)
        memmove(buffer->data, buffer->data + buffer->start, remaining);
    buffer->start = 0;
    buffer->end = remaining;
}

void buffer_shrink(struct buffer *buffer, size_t keep)
{
    if (buffer_size(buffer) == 0 && buffer->capacity > keep && !buffer->failed)
        buffer_finish(buffer);
}
