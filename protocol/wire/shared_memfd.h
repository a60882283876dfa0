/* Makes and checks the memfds through which a client shares memory with the daemon. The client makes each
 * one and pays for its pages. Any thread may call these functions. */
#pragma once

#include "protocol/base/fault.h"

#include <fcntl.h>
#include <stddef.h>

/* Whoever needs to write maps the memfd before it gets the last of these seals. After that nobody can take a
 * page away from the daemon, by shrinking the file or by punching a hole in it. */
#define SIZE_SEALS (F_SEAL_SHRINK | F_SEAL_GROW)
#define ALL_SEALS (SIZE_SEALS | F_SEAL_FUTURE_WRITE)

/* Makes a memfd, gives it its pages, maps it and adds the seals. Returns the mapping and sets `fd`, or
 * returns NULL if any of that fails. */
void *shared_memfd_make(const char *name, size_t bytes, int seals, int *fd);

/* Checks a descriptor from a client, and never waits. `seals` is SIZE_SEALS or ALL_SEALS, and `what` begins
 * the fault's sentence. */
bool shared_memfd_check(int fd, size_t bytes, int seals, const char *what, struct fault *fault);
