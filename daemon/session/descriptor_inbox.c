#include "daemon/session/descriptor_inbox.h"

#include "protocol/base/clock.h"
#include "protocol/base/limits.h"

#include <unistd.h>

struct entry {
    uint64_t from, until;
    int64_t fd;
    double came_s;
};

bool descriptors_add(struct descriptors *descriptors, int fd, uint64_t from, uint64_t until)
{
    struct buffer *queue = &descriptors->queue;
    if (descriptors_count(descriptors) >= LIMIT_DESCRIPTORS || !buffer_reserve(queue, sizeof(struct entry))) {
        close(fd);
        return false;
    }
    buffer_append(queue, &(struct entry){from, until, fd, monotonic_s()}, sizeof(struct entry));
    return true;
}

static bool peek(const struct descriptors *descriptors, struct entry *oldest)
{
    const struct buffer *queue = &descriptors->queue;
    return buffer_size(queue) && memcpy(oldest, queue->data + queue->start, sizeof *oldest);
}

int descriptors_count(const struct descriptors *descriptors)
{
    return (int)(buffer_size(&descriptors->queue) / sizeof(struct entry));
}

double descriptors_waited_s(const struct descriptors *descriptors)
{
    struct entry oldest;
    return peek(descriptors, &oldest) ? monotonic_s() - oldest.came_s : 0;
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
