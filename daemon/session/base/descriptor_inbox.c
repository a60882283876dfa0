#include "daemon/session/base/descriptor_inbox.h"

#include "daemon/base/closer.h"
#include "protocol/base/buffer.h"
#include "protocol/base/clock.h"
#include "protocol/base/limits.h"

#include <stdlib.h>

struct entry {
    uint64_t from, until;
    int64_t fd;
    double arrived_s;
};

struct descriptor_inbox {
    struct descriptor_quota *quota;
    struct buffer entries; /* Oldest first. */
};

struct descriptor_inbox *descriptor_inbox_open(struct descriptor_quota *quota)
{
    struct descriptor_inbox *inbox = malloc(sizeof *inbox);
    if (inbox)
        *inbox = (struct descriptor_inbox){.quota = quota};
    return inbox;
}

void descriptor_inbox_free(struct descriptor_inbox *inbox)
{
    if (!inbox)
        return;
    descriptor_inbox_drop_until(inbox, UINT64_MAX);
    buffer_finish(&inbox->entries);
    free(inbox);
}

bool descriptor_inbox_add(struct descriptor_inbox *inbox, int fd, uint64_t from, uint64_t until)
{
    struct entry entry = {.from = from, .until = until, .fd = fd, .arrived_s = monotonic_s()};
    if (buffer_size(&inbox->entries) / sizeof entry >= LIMIT_DESCRIPTORS ||
        !buffer_reserve(&inbox->entries, sizeof entry)) {
        closer_close(fd);
        return false;
    }
    buffer_append(&inbox->entries, &entry, sizeof entry);
    descriptor_quota_count(inbox->quota, DESCRIPTOR_LOAD, 1);
    return true;
}

bool descriptor_inbox_is_empty(const struct descriptor_inbox *inbox)
{
    return !buffer_size(&inbox->entries);
}

static bool peek(const struct descriptor_inbox *inbox, struct entry *oldest)
{
    const struct buffer *entries = &inbox->entries;
    return buffer_size(entries) && memcpy(oldest, entries->data + entries->start, sizeof *oldest);
}

double descriptor_inbox_waited_s(const struct descriptor_inbox *inbox)
{
    struct entry oldest;
    return peek(inbox, &oldest) ? monotonic_s() - oldest.arrived_s : 0;
}

int descriptor_inbox_claim(struct descriptor_inbox *inbox, uint64_t end)
{
    struct entry oldest;
    if (!peek(inbox, &oldest) || oldest.from >= end)
        return -1;
    buffer_consume(&inbox->entries, sizeof oldest);
    descriptor_quota_count(inbox->quota, DESCRIPTOR_LOAD, -1);
    return (int)oldest.fd;
}

void descriptor_inbox_drop_until(struct descriptor_inbox *inbox, uint64_t end)
{
    for (struct entry oldest; peek(inbox, &oldest) && oldest.until <= end;)
        closer_close(descriptor_inbox_claim(inbox, UINT64_MAX));
}
