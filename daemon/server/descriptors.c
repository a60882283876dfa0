#include "daemon/server/descriptors.h"

#include "protocol/limits.h"

#include <unistd.h>

struct entry {
    uint64_t from, until;
    int64_t fd;
};

bool descriptors_add(struct descriptors *descriptors, int fd, uint64_t from, uint64_t until)
{
    struct buffer *queue = &descriptors->queue;
    if (buffer_size(queue) / sizeof(struct entry) >= LIMIT_DESCRIPTORS ||
        !buffer_reserve(queue, sizeof(struct entry))) {
        close(fd);
        return false;
    }
    buffer_append(queue, &(struct entry){from, until, fd}, sizeof(struct entry));
    return true;
}

static bool peek(const struct descriptors *descriptors, struct entry *oldest)
{
    const struct buffer *queue = &descriptors->queue;
    return buffer_size(queue) && memcpy(oldest, queue->data + queue->start, sizeof *oldest);
}

int descriptors_claim(struct descriptors *descriptors, uint64_t end)
{
    struct entry oldest;
    if (!peek(descriptors, &oldest) || oldest.from >= end)
        return -1;
    buffer_consume(&descriptors->queue, sizeof oldest);
    return (int)oldest.fd;
}

void descriptors_drop_strays(struct descriptors *descriptors, uint64_t end)
{
    for (struct entry oldest; peek(descriptors, &oldest) && oldest.until <= end;)
        close(descriptors_claim(descriptors, UINT64_MAX));
}

void descriptors_finish(struct descriptors *descriptors)
{
    descriptors_drop_strays(descriptors, UINT64_MAX);
    buffer_finish(&descriptors->queue);
}
