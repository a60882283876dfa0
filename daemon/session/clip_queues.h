/* One client's queues of clips. A queue of clips is a voice that plays clips one after another. To the scene
 * it is a live fed stream, whose frames lie in those clips. Loop thread only. */
#pragma once

#include "daemon/session/clips.h"

struct clip_queues {
    struct clips *clips;
    struct voices *voices;
    struct command_batches *batches;
    struct memory_quota *memory;
};

/* Handles `queue`. */
bool clip_queues_play(const struct clip_queues *queues, struct request *request);
/* Handles `enqueue`. */
bool clip_queues_enqueue(const struct clip_queues *queues, struct request *request);
