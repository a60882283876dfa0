/* Packs the replies to `status` and `voices`. Each joins a snapshot from the audio thread with what only the
 * loop thread knows, such as names. A client that is not the operator sees no other client. Loop thread only.
 */
#pragma once

#include "daemon/control/devices.h"
#include "daemon/control/meters.h"

/* Everything that a reply reads on the loop thread. */
struct status_sources {
    const struct options *options;
    const struct settings *settings;
    const struct devices *devices;
    const struct mix_clock *clock;
    const struct meters *meters;
    const struct list *clients;
    const struct memory_quota *memory;
    struct decoder_pool *decoders;
    const uint64_t *refused_messages;
};

struct status;

/* Returns NULL if memory has run out. The uptime counts from this call. */
struct status *status_open(const struct status_sources *sources);
void status_free(struct status *status);

void status_pack(const struct status *status, struct buffer *out, const struct identity *asker,
                 const struct job *job);
void status_pack_voices(const struct status *status, struct buffer *out, const struct identity *asker,
                        const struct job *job);
