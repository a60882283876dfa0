/* The reverb slots. A world holds one only while something sounds in it, so a reverb that is off or idle
 * costs nothing. A change moves the sends over to a new slot and lets the old one ring out. Audio thread. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/base/openal.h"
#include "daemon/scene/scene.h"

enum { MAX_ROOMS = 64 }; /* as many as a context has slots */

struct room {
    ALuint slot;
    bool in_use;
    struct world *owner; /* NULL once its client has gone */
    float gain;
    double ring_s, rings_until_s;
};

struct rooms {
    struct mixer_config config;
    ALuint effect; /* 0 without EFX */
    int sends;
    struct room all[MAX_ROOMS];
    int created, limit, in_use;
};

void rooms_init(struct rooms *rooms, const struct mixer_config *config, int sends);
void rooms_finish(struct rooms *rooms);

/* Each block: sets a world's `sends`. `fed` says whether any of its real voices has a wet signal. */
void rooms_route(struct rooms *rooms, const struct scene *scene, struct world *world, bool fed);
/* Each block, after that: frees what has rung out. */
void rooms_step(struct rooms *rooms, const struct scene *scene);
void rooms_forget(struct rooms *rooms, const struct world *world);
