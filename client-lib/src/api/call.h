/* What every public function does on its way in and out. Any thread. */
#pragma once

#include "client-lib/src/model/model.h"

/* Takes the lock and returns the model. Fails for NULL, and in a child of fork. */
struct model *call_enter(foley *audio);
/* Releases the lock, and returns the result for the game. */
foley_result call_leave(foley *audio, bool succeeded);
/* The same, after a call that may have changed something that the daemon must be told. */
foley_result call_leave_changed(foley *audio, bool succeeded);

/* Let other threads in during slow work, such as a copy or one of the game's callbacks. Anything in the model
 * that the caller does not hold may have been freed afterwards. */
void call_unlock(foley *audio);
void call_relock(foley *audio);

/* Wakes the library's thread, if it has one. */
void call_wake_thread(foley *audio);
