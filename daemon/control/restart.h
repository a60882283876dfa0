/* Decides whether the daemon restarts. The program is first run with --check, so that a mistake in the
 * configuration leaves the sound playing instead of ending it. If the check passes, the restart is approved,
 * and process/service.c carries it out. Loop thread only; the check runs as a task. */
#pragma once

#include "daemon/session/client.h"

struct program_checker {
    /* Runs on a task thread. With `with_state`, the saved settings are checked too. If the fault's code is
     * FAULT_INVALID, the check has logged the errors that it found. */
    bool (*check)(const void *owner, bool with_state, struct fault *fault);
    const void *owner;
};

struct restart;

/* Returns NULL if memory has run out. */
struct restart *restart_open(const struct task_runner *tasks, struct program_checker checker);
void restart_free(struct restart *restart);

/* Handles `restart`. The reply waits for the check. */
bool restart_request(struct restart *restart, struct client *client, struct request *request);
/* Starts a restart for a reason of the daemon's own, and logs that reason. A bad line in the saved settings
 * does not prevent this one, because the daemon can start in spite of it and there is nobody to tell. */
void restart_unrequested(struct restart *restart, const char *reason);
/* The daemon is ending, so no more checks may start. */
void restart_disable(struct restart *restart);

bool restart_is_approved(const struct restart *restart);
