/* Saves the operator's settings in the state file, and answers the requests that changed them. A change is
 * answered only once it is on the disk, so that a restart right after the reply cannot lose it. Loop thread
 * only; the writing runs as a task. */
#pragma once

#include "daemon/config/settings.h"
#include "daemon/session/client.h"

struct state_writer;

/* Returns NULL if memory has run out. With an empty path, nothing is saved. */
struct state_writer *state_writer_open(const char *path, const struct settings *settings,
                                       const struct task_runner *tasks, struct log_limit *log);
void state_writer_free(struct state_writer *writer);

/* Returns how many writes have ended. */
uint64_t state_writer_count(const struct state_writer *writer);

/* Saves the settings, with no request waiting for that. A failure is only logged. */
void state_writer_save(struct state_writer *writer);
/* Saves the settings if the request has changed them, and then answers it with `reply`, or with nil if that
 * has no fields. */
void state_writer_answer(struct state_writer *writer, struct client *client, struct request *request,
                         bool changed, const struct volume_args *reply);
