/* The bytes of clips and file streams, which reach the daemon as descriptors. A file is opened only for as
 * long as it takes to send it. Bytes from memory share one anonymous file, the store. */
#pragma once

#include "client-lib/src/api/instance.h"

void asset_init(struct asset *asset);

/* Fails for a bad argument. A file that cannot be played is no failure here: the asset fails once it has been
 * given to asset_enlist. The lock is released while bytes are copied. */
bool asset_describe(foley *audio, struct asset *asset, const foley_data *data);
/* From here on it counts as loading. `subject` names its clip or voice, for events. */
void asset_enlist(foley *audio, struct asset *asset, struct queued_event subject);
void asset_finish(foley *audio, struct asset *asset);

/* Whether it may be sent now. `wanted` says that a voice waits for it. */
bool asset_may_fly(const foley *audio, const struct asset *asset, bool wanted);
/* Puts its descriptor with the outbox. Otherwise the asset has failed, or is to be tried later. */
bool asset_send(foley *audio, struct asset *asset);

void asset_loaded(foley *audio, struct asset *asset, const struct loaded_args *facts);
void asset_failed(foley *audio, struct asset *asset, const struct fault *fault);
/* Clears the streams that the daemon has survived opening, and a problem that no load has any more. */
void assets_pass_time(foley *audio, double now_s);
/* The daemon has gone; `died` unless it only hung, or ended in good order. */
void assets_ground(foley *audio, bool died);
