/* A clip's sound: its decoded samples, from the start of their load until nothing reads them. A reload gives
 * a clip another sound, and a queue of clips may hold on to the old one, so a sound counts its references.
 * Loop thread only. */
#pragma once

#include "daemon/base/task.h"
#include "daemon/session/base/command_batch.h"
#include "daemon/session/loads.h"

struct clip_sound {
    int references;
    struct memory_quota *memory;
    const struct task_runner *tasks;
    struct deferred_release deferred;

    /* The load fills this in. Voices may still read it for a moment after the load has failed. */
    struct clip_samples samples;
    /* These are set once the load has succeeded. The bytes have been taken from the quota. */
    struct format format;
    int64_t memory_bytes;
};

/* Returns a sound with one reference and no samples, or NULL if memory has run out. */
struct clip_sound *clip_sound_make(struct memory_quota *memory, const struct task_runner *tasks);
/* Both give up a reference. The second waits until the commands that have been added so far have been run,
 * and may be called only once for a sound. The first takes NULL. */
void clip_sound_release(struct clip_sound *sound);
void clip_sound_release_later(struct clip_sound *sound, struct command_batches *batches);
/* Frees what a load that failed had decoded. */
void clip_sound_free_samples(struct clip_sound *sound);

/* Answers a `samples` request for a sound that has loaded. */
bool clip_sound_send_piece(const struct clip_sound *sound, struct request *request,
                           const struct excerpt_args *wanted);
