/* How the model announces its changes. Each replica is an observer: it notes what its daemon has yet to be
 * told, so the model itself keeps no account of any connection. Under the library's lock. */
#pragma once

#include "protocol/base/mask.h"

struct object;

/* A change to a voice is a mask of its properties, such as BIT(VOICE_gain), and of this bit, which says that
 * it has begun to fade out. */
#define CHANGED_STOP BIT(63)
/* A clip and a curve each change in only one way. */
#define CHANGED_LIMIT BIT(0)
#define CHANGED_POINTS BIT(0)
#define CHANGED_SETTING BIT(0) /* This is for a zone. */

enum mix_part {
    MIX_LISTENER,
    MIX_EFFECTS,
    MIX_HRTF,
    MIX_PAUSE,
    MIX_GAINS,
    MIX_DUCKS,
    MIX_METERS,
    MIX_CHANNEL,
    MIX_CHANNEL_LIMIT,
};

struct mix_change {
    enum mix_part part;
    int channel;     /* for MIX_CHANNEL and MIX_CHANNEL_LIMIT; for MIX_LISTENER, the listener's index */
    uint64_t fields; /* for MIX_CHANNEL and MIX_LISTENER; for MIX_EFFECTS, a bit for each slot */
};

struct observer {
    /* Returns false when memory has run out, and then the object is not made. */
    bool (*added)(struct observer *observer, struct object *object);
    void (*changed)(struct observer *observer, const struct object *object, uint64_t changes);
    /* Voices have a new position or velocity: one for each bit, counting from the slot 64 * `group`. */
    void (*moved)(struct observer *observer, uint32_t group, uint64_t slots);
    void (*removed)(struct observer *observer, const struct object *object);
    void (*mix_changed)(struct observer *observer, struct mix_change change);
    struct observer *next;
};
