/* Says whether the game's limits on instances have room for one more voice, so that starting it would steal
 * no other. It is the daemon that enforces the limits; this is the library's own count of the voices that
 * have started. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"

/* Start with only `voices` set. The count is made when it is first needed, and holds while the lock does. */
struct instance_counts {
    const struct voices *voices;
    bool is_counted;
    unsigned in_channel[LIMIT_CHANNELS]; /* each includes the channels within it */
};

bool instance_counts_have_room(struct instance_counts *counts, const struct clip *clip, int channel);
/* Counts a voice that has just been started. */
void instance_counts_add(struct instance_counts *counts, struct clip *clip, int channel);
