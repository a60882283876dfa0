/* One client's loads. A load turns the bytes that a message names into something that can play: it decodes a
 * clip, or opens a file for streaming. It also replies to that message, and sends the `loaded` or `error`
 * event. The decoding is done elsewhere, as remote_file.h describes. Loop thread only.
 *
 * A few loads run at a time. A stream, or a clip that a voice is waiting for, goes ahead of the others and
 * does not wait for any long clip to finish. */
#pragma once

#include "daemon/base/log.h"
#include "daemon/media/clip_progress.h"
#include "daemon/media/pcm.h"
#include "daemon/media/remote_file.h"
#include "daemon/session/base/descriptor_quota.h"
#include "daemon/session/base/memory_quota.h"
#include "daemon/session/base/request.h"

struct loads_config {
    const struct identity *identity;
    const struct client_hooks *hooks;
    struct outbox *outbox;
    struct memory_quota *memory;
    struct descriptor_quota *descriptors;
    struct decoder_pool *decoders;
    struct log_limit *log; /* For failures and warnings about files. */
};

enum load_kind { LOAD_CLIP, LOAD_STREAM };
enum load_outcome { LOAD_SUCCEEDED, LOAD_FAILED, LOAD_CANCELLED };

struct load_result {
    enum load_outcome outcome;
    struct fault fault; /* Why it failed. */

    /* After a success, the receiver must give this much back to the quota when it frees the clip or stream.
     */
    int64_t memory_bytes;
    struct format format; /* With the game's own loop points, if it gave any. */
};

/* Where a load puts a clip. The clip's owner must free these, whatever the outcome. */
struct clip_samples {
    struct pcm pcm;
    struct clip_progress *progress; /* Only a long clip has this. */
};

/* What to load, and whom to tell. */
struct load_spec {
    enum load_kind kind;
    uint64_t id; /* Of the clip, or of the stream's voice. */
    const char *name;
    bool overrides_loop; /* The game has given loop points to use instead of the file's. */
    int64_t loop_start, loop_end;
    int speaker_count; /* If the sound has so many channels, `speakers` replaces its layout. */
    enum speaker speakers[MAX_SPEAKERS];
    struct clip_samples *samples;
    /* Called when a stream or a long clip has been opened. A stream takes the file. Returns false if memory
     * has run out. */
    bool (*opened)(void *owner, struct remote_file *file, const struct format *format);
    /* Called exactly once for a load that has been queued. The load is invalid afterwards. */
    void (*finished)(void *owner, const struct load_result *result);
    void *owner;
};

struct loads;
struct load;

/* Returns NULL if memory has run out. */
struct loads *loads_open(const struct loads_config *config);
/* Kills the client's decoders. Call this after its clips and streams have been freed. */
void loads_destroy(struct loads *loads);

/* Checks the fields that say where a clip's or stream's bytes are. Also fills in `name`, for messages: it is
 * the name that the game gave, or else the file's name, or else something like "clip 7". */
bool load_check_source(struct request *request, const struct source_args *source, enum load_kind kind,
                       uint64_t id, name_text name);

/* Makes a load, which takes the request's descriptor or copies its data. Returns NULL with the request's
 * fault set. The caller must pass the load to load_queue, or to load_discard if a later step fails. */
struct load *load_make(struct loads *loads, struct request *request, const struct source_args *source,
                       const struct load_spec *spec);
void load_discard(struct load *load);
/* From here on the load answers the request. */
void load_queue(struct load *load, struct request *request);

/* Moves a load ahead of the client's others, because a voice is waiting for it. `is_restored` says
 * that the voice was playing in another daemon. */
void load_hurry(struct load *load, bool is_restored);
void load_cancel(struct load *load);
void loads_cancel_all(struct loads *loads);

/* Starts as many queued loads as may run. */
void loads_start_queued(struct loads *loads);

/* Handles `sync`, which is answered once all the loads before it have finished. */
bool loads_sync(struct loads *loads, struct request *request);

/* Returns how many loads are queued or running. */
int loads_count(const struct loads *loads);
/* Whether so many loads or syncs are waiting that the client should not be read. */
bool loads_are_backed_up(const struct loads *loads);
