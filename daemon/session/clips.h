/* One client's clips, and the methods that play them. A clip is a sound that is decoded whole into memory. A
 * variation set is a list of clips that shares their ids, and plays one of them at random. Both are reference
 * counted: after one is unloaded, it lives until its last voice has gone. Loop thread only. */
#pragma once

#include "daemon/session/clip_sound.h"
#include "daemon/session/voices/voices.h"

struct clips;

struct clips_config {
    struct loads *loads;
    struct voices *voices;
    struct command_batches *batches;
    struct memory_quota *memory;
    const struct task_runner *tasks;
    bool plays_while_loading; /* A voice may start on a long clip before all of that has been decoded. */
};

/* Returns NULL if memory has run out. */
struct clips *clips_open(const struct clips_config *config);
/* Call this after the voices have been freed. */
void clips_free(struct clips *clips);

/* Handles `clip`. */
bool clips_load(struct clips *clips, struct request *request);
/* These handle `reload` and `samples`. */
bool clips_reload(struct clips *clips, struct request *request);
bool clips_send_samples(struct clips *clips, struct request *request);
/* Handles `variations`. */
bool clips_define_set(struct clips *clips, struct request *request);
/* Handles `play` and `loop`. If the clip is still loading, the voice starts and waits for the part that it
 * needs. */
bool clips_play(struct clips *clips, struct request *request);

/* A clip that has loaded. Its present sound stays in memory until it is given to clip_sound_release. */
struct held_clip {
    struct clip_sound *sound;
    const struct format *format;
    const struct pcm *pcm;
    const char *name;
};

/* Fails the request unless the id is that of a clip which has loaded. */
bool clips_hold(struct clips *clips, struct request *request, uint64_t id, struct held_clip *held);

/* Frees the id for reuse, if there is such a clip. */
void clips_unload(struct clips *clips, uint64_t id);

bool clips_contain(const struct clips *clips, uint64_t id);
int clips_count(const struct clips *clips);
