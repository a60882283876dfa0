/* Calls the game's generators and release functions, one at a time and with the lock released. */
#pragma once

#include "client-lib/src/api/instance.h"

/* With no lock held. If the first fails, it has called `release`. The second calls it now, and takes NULL. */
struct callback *callback_make(const foley_generator *generator);
void callback_discard(struct callback *callback);

void callback_enlist(foley *audio, struct callback *callback, uint64_t owner);
/* `release` will be called by a later callbacks_run. Takes NULL. */
void callback_release(foley *audio, struct callback *callback);

/* Renders keyed clips, fills generator streams and releases what is done with. */
void callbacks_run(foley *audio);
bool callbacks_have_work(const foley *audio);
