/* Handles the methods for the sound device: choosing it, choosing its HRTF mode, and listing the devices.
 * Loop thread only; the listing runs as a task, because it waits for the sound server. */
#pragma once

#include "daemon/control/state_writer.h"

struct devices;

/* Returns NULL if memory has run out. */
struct devices *devices_open(const struct options *options, struct output *output, struct settings *settings,
                             struct state_writer *writer, struct engine *engine,
                             const struct task_runner *tasks);
void devices_free(struct devices *devices);

/* Handles `output`. */
bool devices_select(struct devices *devices, struct client *client, struct request *request);
/* Handles `devices`. Requests that come while a listing runs share its result. */
bool devices_list(struct devices *devices, struct client *client, struct request *request);
/* Handles `watch_devices`. The devices are listed after a change only while some client watches. */
bool devices_watch(struct devices *devices, struct client *client, struct request *request);
/* The client's connection has closed. */
void devices_forget(struct devices *devices, const struct client *client);
/* Call this when the output reports a change. */
void devices_follow_output(struct devices *devices, const struct output_status *status);
/* Sends the `devices` events that are owed. A client that reads slowly gets only the newest. */
void devices_tell_watchers(struct devices *devices);

/* Gets the output's status. If a limit on the process may be why no device opens, the problem says so. */
void devices_status(const struct devices *devices, struct output_status *status);
