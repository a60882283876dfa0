/* The library's own thread, which a game may ask for in foley_options. It takes turns by itself, so the game
 * need not call foley_update. Call these without the lock. */
#pragma once

#include "foley.h"

#include <stdbool.h>

bool thread_start(foley *audio);
/* Waits for the thread to end. Harmless if there is none. */
void thread_stop(foley *audio);
