/* Watches the shared memory of the clients that are sending frame after frame, so that they need not wake the
 * daemon. Before each block, the audio thread checks whether one of them has written a batch. If so, it has
 * the loop thread look, and waits a moment for the commands. So a batch is heard from the first block that
 * begins after it. Loop thread, except where noted. */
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
    _Atomic double batch_s; /* The last batch was taken at this time on CLOCK_MONOTONIC. */
    uint32_t seen_bytes;    /* The audio thread last found that this many had been written. */
};

struct lookout_config {
    const struct gauges *gauges;
    bool manual_clock; /* Nobody is watched then, because there is no telling when a block will come. */
    double block_s;
    /* Has the loop thread call lookout_look. The audio thread calls this. */
    void (*notify)(void *owner);
    void *owner;
};

/* Returns NULL if memory has run out. */
struct lookout *lookout_open(const struct lookout_config *config);
/* Takes NULL. */
void lookout_close(struct lookout *lookout);

/* A batch has been taken from this client's memory. */
void lookout_note_batch(struct lookout *lookout, struct watch *watch);
/* Call this before closing the watch's memory. */
void lookout_forget(struct lookout *lookout, struct watch *watch);

/* Asks for service for each watched client that has a batch, and stops watching those that have gone quiet.
 * It may be called at any time. Once the clients have been served, call lookout_finish_look. */
void lookout_look(struct lookout *lookout);
void lookout_finish_look(struct lookout *lookout);

/* Audio thread. Returns once the batches that have been written so far are in its mailbox, or after an eighth
 * of a block at the latest. */
void lookout_await_batches(struct lookout *lookout);
