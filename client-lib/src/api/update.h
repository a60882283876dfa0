/* One turn of the library's work, and the thread that takes turns by itself. */
#pragma once

#include "client-lib/src/api/instance.h"

/* With the lock held, which it may release meanwhile. */
void update_now(foley *audio);
/* Releases the lock until the daemon has something to say, there is work, or the time has come. */
void update_sleep(foley *audio, double until_s);

bool update_start_thread(foley *audio);
void update_stop_thread(foley *audio);
