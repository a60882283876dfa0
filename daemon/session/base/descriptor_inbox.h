/* The file descriptors that a client has sent and that no message has claimed yet. Loop thread only.
 *
 * The kernel does not say which message a descriptor belongs to, only which read it came with. So the inbox
 * remembers the range of bytes that the read covered. Positions count bytes from the start of the connection.
 */
#pragma once

#include "daemon/session/base/descriptor_quota.h"

#include <stdint.h>

struct descriptor_inbox;

/* Returns NULL if memory has run out. Waiting descriptors are counted in the quota. */
struct descriptor_inbox *descriptor_inbox_open(struct descriptor_quota *quota);
void descriptor_inbox_free(struct descriptor_inbox *inbox);

/* Takes a descriptor that came with the bytes between `from` and `until`. If too many are waiting already,
 * this closes it and returns false. */
bool descriptor_inbox_add(struct descriptor_inbox *inbox, int fd, uint64_t from, uint64_t until);

bool descriptor_inbox_is_empty(const struct descriptor_inbox *inbox);
/* Returns how long the oldest descriptor has waited, or 0 if there is none. */
double descriptor_inbox_waited_s(const struct descriptor_inbox *inbox);

/* Hands over the oldest descriptor if it can belong to a message that ends at `end`. Otherwise returns -1. */
int descriptor_inbox_claim(struct descriptor_inbox *inbox, uint64_t end);

/* Closes the descriptors that no message after `end` can claim. */
void descriptor_inbox_drop_until(struct descriptor_inbox *inbox, uint64_t end);
