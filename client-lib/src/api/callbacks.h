/* Calls the game's generators and their release functions. They are called one at a time and with the lock
 * released, so they may call the library. */
#pragma once

#include "client-lib/src/model/model.h"

/* Checks and copies the game's generator. If it fails, it has called `release`. Call it without the lock. */
struct generator *callbacks_make_generator(const foley_generator *theirs);
/* Calls `release` now, and frees the generator. Takes NULL. Call it without the lock. */
void callbacks_discard_generator(struct generator *generator);

/* Renders keyed clips, fills generator streams, and releases the generators that are done with. Both are
 * called under the lock. */
void callbacks_run(foley *audio, struct model *model);
bool callbacks_have_work(const struct model *model);
