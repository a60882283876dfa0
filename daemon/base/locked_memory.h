/* Keeps the code and the stacks of the real-time threads in memory, so that they do not wait for a disk when
 * memory is short. A page is locked only once it has been used, so the daemon grows no larger. What does not
 * fit in RLIMIT_MEMLOCK stays unlocked.
 *
 * The heap is not locked. It is larger than the usual limit of 8 MiB, so mlockall would fail, or would make
 * allocations fail later. Any thread. */
#pragma once

#include <stdint.h>

/* Locks the program and those of the sound libraries that are loaded by now, with their static data. Returns
 * how many bytes of them are locked in all. */
int64_t locked_memory_add_code(void);

/* Locks the part of the calling thread's stack that its next calls will use. */
void locked_memory_add_stack(void);
