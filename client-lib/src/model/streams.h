/* Starts streams, which are voices that have no clip. The daemon reads a file stream's file as it plays, and
 * the game supplies a fed stream's samples. Under the library's lock. */
#pragma once

#include "client-lib/src/model/records/voice.h"

/* These return the voice's id, or 0. */

/* The voice takes over the asset, which is freed if the call fails. */
uint64_t stream_start_file(struct voices *voices, const foley_sound *sound, struct asset *asset);
/* `generator` may be NULL. The voice takes it over only if the call succeeds. */
uint64_t stream_start_fed(struct voices *voices, const foley_sound *sound, struct feed_shape shape,
                          struct generator *generator);
uint64_t stream_start_queue(struct voices *voices, const foley_sound *sound);
