/* One client's meter. It runs while the client or the operator reads it, and otherwise has no memory and
 * costs the audio thread nothing. Loop thread only. */
#pragma once

#include "daemon/base/meter.h"
#include "daemon/config/options.h"
#include "daemon/session/base/command_batch.h"
#include "daemon/session/base/request.h"

struct client_meter;

/* Returns NULL if memory has run out. */
struct client_meter *client_meter_open(const struct options *options, struct command_batches *batches,
                                       struct outbox *outbox);
/* Call this only once the world has left the scene. */
void client_meter_free(struct client_meter *meter);

/* Handles `meter`. */
bool client_meter_handle(struct client_meter *meter, struct request *request);
/* Says whether the operator reads the meter. Returns whether a flush is due. */
bool client_meter_set_watched(struct client_meter *meter, bool is_watched);
/* Has the measurement start afresh. */
void client_meter_reset(struct client_meter *meter);
/* The three functions above only note what is wanted, so that no number of messages can make the daemon start
 * meter after meter. This brings it about. */
void client_meter_flush(struct client_meter *meter);

/* Measures the sound that has come, and sends the client a reading if it has asked for those. Returns whether
 * the meter runs, or is about to. */
bool client_meter_collect(struct client_meter *meter);
/* Returns NULL unless the meter runs. */
const struct meter *client_meter_running(const struct client_meter *meter);
