/* The steps of one turn of the library's work. foley_update takes a turn, and so do the library's thread and
 * the waits. Under the library's lock. Times are on CLOCK_MONOTONIC. */
#pragma once

#include "foley.h"

#include <stdbool.h>

/* Takes in the daemon's news, reconnects, and keeps time in an outage. */
void update_receive(foley *audio);
/* Sends loads and samples, and the game's other changes too if `frame_is_over`. */
void update_send(foley *audio, bool frame_is_over);

enum sleeper {
    GAME_THREAD,
    LIBRARY_THREAD,
    THREAD_BEHIND_FRAMES, /* the library's thread, while it leaves the usual events to the game's frames */
};

/* Releases the lock until the daemon has something to say, another turn is due, or `until_s` has come. The
 * library's thread also wakes when it is told to. */
void update_sleep(foley *audio, double until_s, enum sleeper sleeper);
