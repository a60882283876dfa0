/* Serves the clients that watch the others. A monitor gets an `activity` event for each voice that starts or
 * ends, and a recorder gets the final mix. A watcher that reads too slowly misses some of these, and the next
 * event tells it how many. Loop thread only. */
#pragma once

#include "daemon/control/mix_clock.h"

struct watchers;

/* Returns NULL if memory has run out. `channels` is the number of channels in the mix. */
struct watchers *watchers_open(struct engine *engine, const struct mix_clock *clock, int channels);
void watchers_free(struct watchers *watchers);

/* These handle `monitor` and `record`. */
bool watchers_monitor(struct watchers *watchers, struct client *client, struct request *request);
bool watchers_record(struct watchers *watchers, struct client *client, struct request *request);
/* The client's connection has closed. */
void watchers_forget(struct watchers *watchers, const struct client *client);

/* Returns the observer through which sessions report their voices to the monitors. */
struct voice_observer watchers_observer(struct watchers *watchers);

/* Sends the recorders the blocks that the audio thread has copied for them. */
void watchers_send_mix(struct watchers *watchers);
