/* Watches the shared memory of the clients that are sending frame after frame, so that they need not wake the
 * daemon. A timer has the loop thread look just before each block (engine/cadence.h), so a batch is nearly
 * always heard from the block that it would have reached through the socket. While nobody is watched, the
 * timer is off. Loop thread only. */
#pragma once

#include "daemon/engine/gauges.h"
#include "daemon/frames/client_memory.h"
#include "protocol/base/list.h"

/* Each client has one. Its owner sets the first three members, and makes `link` empty. */
struct watch {
    struct client_memory *memory;
    void (*request_service)(void *client);
    void *client;
    struct list link;
    double batch_s; /* The last batch was taken at this time on CLOCK_MONOTONIC. */
};

/* On the manual clock nobody is watched, because there is no telling when a block will come. Returns NULL if
 * memory or descriptors have run out. */
struct lookout *lookout_open(const struct gauges *gauges, bool manual_clock);
/* Takes NULL. */
void lookout_close(struct lookout *lookout);

/* A batch has been taken from this client's memory. To end a watch, remove its link. */
void lookout_note_batch(struct lookout *lookout, struct watch *watch);

/* Asks for service for each watched client that has a batch, and stops watching those that have gone quiet.
 * It may be called at any time. */
void lookout_look(struct lookout *lookout);

/* When this descriptor is readable, call lookout_look, serve the clients, and then call lookout_plan. */
int lookout_fd(const struct lookout *lookout);
void lookout_plan(struct lookout *lookout);
