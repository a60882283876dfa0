/* The few services that every part of the model uses. Under the library's lock. */
#pragma once

#include "client-lib/src/model/base/events.h"
#include "client-lib/src/model/base/game_clock.h"
#include "client-lib/src/model/base/generators.h"
#include "client-lib/src/model/base/objects.h"

/* What the model must know about the daemon that answered last. All zero until one has. */
struct daemon_traits {
    int level; /* of the protocol */
    int rate, block_frames;
};

struct context {
    struct objects objects;
    struct game_clock clock;
    struct events *events;
    struct generators generators;
    struct daemon_traits daemon;
    /* An outage is a time when the daemon is known to be absent. Waiting for the first answer is not one. */
    bool in_outage;
    bool has_standby; /* A second daemon is being given the model, and will take over in a handover. */
};
