/* Handles the operator's methods for volumes. There is a master volume, and one for each client name. Loop
 * thread only. */
#pragma once

#include "daemon/control/state_writer.h"

struct volumes;

/* Returns NULL if memory has run out. */
struct volumes *volumes_open(const struct options *options, struct settings *settings,
                             struct state_writer *writer, struct engine *engine, struct list *clients);
void volumes_free(struct volumes *volumes);

/* These handle `volume`, `step_volume`, `forget_volume` and `volumes`. */
bool volumes_set(struct volumes *volumes, struct client *client, struct request *request);
bool volumes_step(struct volumes *volumes, struct client *client, struct request *request);
bool volumes_forget(struct volumes *volumes, struct client *client, struct request *request);
bool volumes_list(const struct volumes *volumes, struct request *request);
