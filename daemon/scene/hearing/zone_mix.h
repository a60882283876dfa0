/* Works out how the reverb of a place, and of a voice, is shared among the near zones. Audio thread. */
#pragma once

#include "daemon/scene/records/world.h"

/* The most reverbs that one voice feeds. It drops the faintest of any others. */
enum { ZONE_FEEDS = 4 };

/* A factor on a voice's `send`, for one of the world's effects. */
struct zone_feed {
    int effect;
    float gain;
};

/* Works out which of the near zones yield to which. Call it whenever they have changed. */
void zone_mix_order(struct zones *zones);
struct room_shares zone_mix_at(const struct zones *zones, struct vec3 point);

/* Half of a voice's reverb, by power, is that of its own place, and half is that of its listener's. This
 * lists the effects that make it up, loudest first, and returns their number. The voice must have a position,
 * and the world must have `zones`. */
int zone_mix_feeds(const struct world *world, const struct voice *voice, struct zone_feed feeds[ZONE_FEEDS]);

/* Returns the id of the zone for whose sake the voice feeds a room's effect. If several share the room, that
 * is the one nearest to the voice or its listener. */
uint64_t zone_mix_source(const struct world *world, const struct voice *voice, int effect);
