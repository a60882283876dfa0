/* The descriptors that a client has sent and no message has claimed yet. Loop thread. */
#pragma once

#include "protocol/base/buffer.h"

#include <stdint.h>

struct descriptors {
    struct buffer queue;
};

/* The kernel says only that a descriptor came with one read, which covers the bytes up to `until`. Fails, and
 * closes it, when too many wait. */
bool descriptors_add(struct descriptors *descriptors, int fd, uint64_t from, uint64_t until);

int descriptors_count(const struct descriptors *descriptors);
/* How long the oldest has waited, or 0. */
double descriptors_waited_s(const struct descriptors *descriptors);

/* The oldest that can belong to a message that ends at `end`, or -1. */
int descriptors_claim(struct descriptors *descriptors, uint64_t end);

/* Closes those that no message from `end` on can claim. */
void descriptors_drop_strays(struct descriptors *descriptors, uint64_t end);
void descriptors_finish(struct descriptors *descriptors);
