/* Keeps the meters going: that of the final mix, and each client's (session/client_meter.h). They all run for
 * a while after the operator has sent `measure`. Loop thread only. */
#pragma once

#include "daemon/control/mix_clock.h"

struct meters;

/* Returns NULL if memory has run out. */
struct meters *meters_open(const struct options *options, struct engine *engine,
                           const struct mix_clock *clock, struct list *clients);
/* Call this only after the audio thread has ended. */
void meters_free(struct meters *meters);

/* These handle `measure` and `meter`. */
bool meters_measure(struct meters *meters, struct request *request);
bool meters_subscribe(struct meters *meters, struct client *client, struct request *request);

/* Measures the sound that the audio thread has copied, and stops the meters that nobody reads any more. */
void meters_collect(struct meters *meters);

/* Packs the reading of a client's meter, or with NULL of the mix's, for `status`. That is nil unless the
 * meter runs. */
void meters_pack(const struct meters *meters, struct buffer *out, const struct client *client);
