/* The records of a world's reverb zones. The loop thread makes and frees them. It never changes a `struct
 * zone`, so both threads may read one. Only the audio thread touches the rest. */
#pragma once

#include "daemon/scene/records/attenuation.h"
#include "protocol/wire/effects.h"

enum {
    NEAR_ZONES = 16,      /* Only so many zones sound: those that are nearest to the listeners. */
    SOUNDING_REVERBS = 8, /* Those zones have at most this many different reverbs among them. */
    /* Zones that have the same reverb share a room, which is one of the world's effects. The rooms that are
     * left over keep their tails, and play the old reverb during a crossfade. */
    ROOMS = 2 * SOUNDING_REVERBS,
    ROOM_DRY = ROOMS, /* This stands for a zone whose reverb is off. */
    ROOM_OUTSIDE,     /* This stands for no zone, and so for slot 0. */
    /* A world's effects are the client's slots, and then the rooms. */
    WORLD_EFFECTS = LIMIT_EFFECTS + ROOMS,
};

#define ROOM_EFFECTS (BIT(WORLD_EFFECTS) - BIT(LIMIT_EFFECTS))

/* A sphere has no `half_size`, and a box has no `radius`. */
struct zone_shape {
    struct vec3 centre, half_size;
    float radius, blend, volume;
};

struct zone {
    uint64_t id;
    struct zone_shape shape;
    struct effect reverb; /* Its `fade` and `fade_at` are those of the last change of reverb. */
    uint64_t reverb_key;  /* Equal reverbs have equal keys. It is 0 if the reverb is off. */
};

/* What the search for the nearest zones reads, kept in one array. */
struct zone_row {
    struct zone_shape shape;
    bool is_near;
    const struct zone *zone;
};

/* A zone that sounds. This points at no record, so it stays valid while a batch changes the zones. */
struct near_zone {
    uint64_t id;
    struct zone_shape shape;
    uint64_t yields_to; /* This has a bit for each near zone that replaces this one where both reach. */
    int room, old_room;
    struct fade change; /* This much of the zone's reverb is `room`, and the rest is `old_room`. */
};

/* How much of the reverb at one place belongs to each room. The shares add up to 1. */
struct room_shares {
    float of[ROOM_OUTSIDE + 1];
};

struct zones {
    bool has_changed; /* The near zones must be chosen again. */
    /* They were last chosen for these listeners, in these places. */
    uint64_t active_listeners;
    struct vec3 listener_places[LIMIT_LISTENERS];
    int near_count;
    struct near_zone near[NEAR_ZONES]; /* The nearest is first. */
    struct room_shares at_listeners[LIMIT_LISTENERS];
    double mixed_s, fading_until_s; /* Those shares are for the first time, and move until the second. */
    uint64_t room_keys[ROOMS];      /* Each is the `reverb_key` of what the room plays, or 0. */
    uint64_t choices;               /* This counts the times that the near zones have been chosen. */
    uint64_t room_used_at[ROOMS];   /* A near zone last had the room at this count. */
    int count;
    struct zone_row rows[LIMIT_ZONES];
};

/* Returns how far a point is outside the shape, or 0 if it is inside. */
static inline float zone_distance(const struct zone_shape *shape, struct vec3 point)
{
    struct vec3 path = vec3_minus(point, shape->centre);
    struct vec3 beyond =
        vec3_minus((struct vec3){fabsf(path.x), fabsf(path.y), fabsf(path.z)}, shape->half_size);
    beyond = (struct vec3){greater(beyond.x, 0), greater(beyond.y, 0), greater(beyond.z, 0)};
    return greater(vec3_length(beyond) - shape->radius, 0);
}
