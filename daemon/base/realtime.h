/* Gives real-time priority to the threads that make sound. A thread takes it by itself if the process's
 * limits allow that. Otherwise a thread of this module, the keeper, asks RTKit for it. The keeper also locks
 * the code that those threads run into memory. No thread or process inherits the priority.
 *
 * RTKit demands a limit on how long a real-time thread may run without sleeping, and the kernel kills a
 * process that passes it. So when a thread has used half of that time, all give up their priority for a
 * while. Any thread, except where noted. */
#pragma once

#include "protocol/base/fault.h"

#include <stdint.h>

/* A thread that is nearer to the speakers has a higher priority, so that on a shared core a slow block cannot
 * keep the device from playing the blocks that are ready. PulseAudio's own threads have 5. */
enum realtime_priority { REALTIME_MIXING = 3, REALTIME_PLAYING = 4 };

struct realtime_status {
    const char *way; /* This is "limits" or "rtkit" while every mixing thread has its priority, or NULL. */
    char problem[FAULT_MESSAGE_BYTES]; /* This says why one has not. It is empty if none has asked. */
    int64_t locked_bytes;              /* This much code is locked into memory. */
};

/* Main thread, before any thread asks. Starts the keeper, which lasts as long as the process. */
void realtime_start(void);

/* Asks for priority for the calling thread, and locks its stack into memory. It neither waits nor allocates,
 * so an audio callback may call it. The priority may come a little later, or never. */
void realtime_ask(enum realtime_priority priority);
/* Asks for priority for each thread of this name that a library has started. It reads /proc. */
void realtime_ask_for_named(const char *name, enum realtime_priority priority);
/* Has the keeper ask again for any thread that was refused its priority, or has lost it. It does not wait. */
void realtime_ask_again(void);

void realtime_read_status(struct realtime_status *status);
