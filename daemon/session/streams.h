/* One client's streams. A stream belongs to one voice, and holds only the next stretch of its sound, in a
 * ring buffer. A file stream is refilled by the daemon as it plays. A fed stream is refilled by the client,
 * with `feed` messages or through a shared ring. Loop thread only. */
#pragma once

#include "daemon/session/loads.h"
#include "daemon/session/voices/voices.h"

struct streams_config {
    struct loads *loads;
    struct voices *voices;
    struct command_batches *batches;
    struct memory_quota *memory;
    struct descriptor_quota *descriptors;
    struct list *file_streams; /* Those of all clients. */
    double block_s;            /* How long one block of the mix lasts. */
};

struct streams;

/* Returns NULL if memory has run out. */
struct streams *streams_open(const struct streams_config *config);
/* Call this after the voices have been freed. Each voice frees its own stream. */
void streams_free(struct streams *streams);

/* Handles `stream`. */
bool streams_play(struct streams *streams, struct request *request);
/* Handles `feed`. */
bool streams_feed(struct streams *streams, struct request *request);

/* Returns how many streams have a voice that has not ended. */
int streams_count(const struct streams *streams);
