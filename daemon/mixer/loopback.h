/* One OpenAL loopback device, which mixes into memory instead of a sound card. It has its own sources, effect
 * slots and HRTF mode, and shares nothing with another, so different threads may render different devices at
 * once. Audio thread, except where noted. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/base/mixer_status.h"
#include "daemon/mixer/pool.h"
#include "daemon/scene/records/scene.h"

/* A device's mode is a set of these bits. OpenAL spends time on every send of a source that moves, even on
 * one that is unused. So only a client that has several effects gets a device with more than two. */
enum { MODE_HRTF = 1, MODE_MANY_SENDS = 2, LOOPBACK_MODES = 4 };

/* What OpenAL really gave. */
struct loopback_traits {
    bool efx, hrtf, tiers;
    int sources;     /* The device can have this many. */
    float gain_rise; /* A change of gain takes this part of a block. */
    enum send_law send_law;
    char openal[64], resampler[64];
};

struct loopback;

/* Any thread. Both take milliseconds, and the caller must hold the lock of base/openal_lock.h. loopback_open
 * returns NULL if it fails. */
struct loopback *loopback_open(const struct mixer_config *config, int mode, struct fault *fault);
void loopback_close(struct loopback *loopback);

const struct loopback_traits *loopback_traits(const struct loopback *loopback);
/* Returns how many OpenAL sources it has made. It keeps them until it is closed. */
int loopback_sources_made(const struct loopback *loopback);
/* Adds its effect slots that are in use, and the voices in its bed, to the counts. */
void loopback_add_status(const struct loopback *loopback, struct mixer_status *status);
/* Returns whether it has nothing left to play, so that it can serve another client. */
bool loopback_is_silent(const struct loopback *loopback);

/* Says that this voice is to be played in the next block. Its source must name this device. */
void loopback_count_voice(struct loopback *loopback, const struct voice *voice);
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
/* The world's effects fade out, and nothing refers to the world afterwards. */
void loopback_forget_world(struct loopback *loopback, const struct world *world);
