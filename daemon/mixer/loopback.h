/* One OpenAL loopback device, which mixes into memory instead of a sound card. It has its own sources, reverb
 * slots and HRTF mode, and shares nothing with another, so different threads may render different devices at
 * once. Audio thread, except where noted. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/mixer/pool.h"
#include "daemon/scene/scene.h"

/* What OpenAL really gave. */
struct loopback_traits {
    bool efx, hrtf;
    int sources; /* The device can have this many. */
    char openal[64], resampler[64];
};

struct loopback;

/* Any thread. Both take milliseconds, and the caller must hold the lock of base/openal_lock.h. loopback_open
 * returns NULL if it fails. */
struct loopback *loopback_open(const struct mixer_config *config, bool hrtf, struct fault *fault);
void loopback_close(struct loopback *loopback);

const struct loopback_traits *loopback_traits(const struct loopback *loopback);
/* Returns how many OpenAL sources it has made. It keeps them until it is closed. */
int loopback_sources_made(const struct loopback *loopback);
int loopback_reverbs(const struct loopback *loopback);
/* Returns whether it has nothing left to play, so that it can serve another client. */
bool loopback_is_silent(const struct loopback *loopback);

/* Says that a voice of this world is to be played in the next block. Its source must name this device. */
void loopback_count_voice(struct loopback *loopback, const struct world *world);
/* Returns how many voices have been counted for the next block. */
int loopback_voices(const struct loopback *loopback);
/* Any one thread, while the audio thread waits for it and holds the lock of base/openal_lock.h. Renders the
 * block that starts at the scene's `now`. */
void loopback_render(struct loopback *loopback, const struct scene *scene);
/* Adds the rendered block to `block`, charges each world its part of the time that it took, and returns the
 * sources that have faded out to the pool. */
void loopback_deliver(struct loopback *loopback, struct scene *scene, struct pool *pool, float *block);

/* Takes a source from its voice. It plays on by itself as `mode` says. */
void loopback_release(struct loopback *loopback, const struct voice *voice, enum release_mode mode);
/* The world's reverb fades out, and nothing refers to the world afterwards. */
void loopback_forget_world(struct loopback *loopback, const struct world *world);
