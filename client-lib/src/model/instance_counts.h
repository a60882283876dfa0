/* Whether the game's limits on instances have room for one more voice, so that starting it steals no other.
 * The daemon enforces the limits; this is the library's own count of the voices that have started. */
#pragma once

#include "client-lib/src/api/instance.h"

/* Start from all zeroes. The count is made when it is first needed, and holds until the lock is released. */
struct room {
    bool is_counted;
    unsigned voices[LIMIT_CHANNELS]; /* in each channel and the channels within it */
    const struct channel_tree *tree;
};

bool room_is_free(foley *audio, struct room *room, const struct clip *clip, int channel);
/* Counts a voice that has just been started. */
void room_take(struct room *room, struct clip *clip, int channel);
