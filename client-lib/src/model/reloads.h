/* A reload gives a clip a new sound under the same handle. The new sound loads as the clip's successor, and
 * the clip changes only when that has succeeded. Under the library's lock. */
#pragma once

#include "client-lib/src/model/model.h"

/* The reload takes over the asset, which is freed if the call fails. */
bool reload_begin(struct model *model, struct clip *clip, struct asset *asset);
/* The successor has loaded. The clip takes its sound, and the clip's voices go on with that. */
void reload_succeed(struct model *model, struct clip *clip);
/* The successor has failed, and the game is told so. */
void reload_fail(struct model *model, struct clip *clip);
