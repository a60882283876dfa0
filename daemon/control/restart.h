/* Carries a restart from the request to its answer. The program on disk is first run with --check, which
 * names a mistake in the configuration best. If that passes, it is started as the new daemon, and handover.h
 * does the rest. Whatever fails, this daemon plays on. Loop thread only; the check runs as a task. */
#pragma once

#include "daemon/control/handover.h"
#include "daemon/session/client.h"

/* What a restart needs done to other processes. Each function gets `owner`. */
struct program_hooks {
    /* Runs on a task thread. With `with_state`, the saved settings are checked too. */
    bool (*check)(void *owner, bool with_state, struct fault *fault);
    /* Starts the new daemon, which must get a copy of `link_fd`. */
    bool (*start)(void *owner, int link_fd, struct fault *fault);
    /* Kills the new daemon. It may add what it knows to `why`. */
    void (*kill)(void *owner, struct fault *why);
    /* Says that the new daemon is in charge, before any client is told. It may be NULL. */
    void (*commit)(void *owner);
    void *owner;
};

struct restart;

/* Returns NULL if memory has run out. */
struct restart *restart_open(const struct task_runner *tasks, struct program_hooks program,
                             struct handover *handover);
void restart_free(struct restart *restart);

/* Handles `restart`. The reply waits for the outcome, and requests that come meanwhile share it. */
bool restart_request(struct restart *restart, struct client *client, struct request *request);
/* Starts a restart for a reason of the daemon's own, and logs that reason. A bad line in the saved settings
 * does not prevent this one, because the daemon can start in spite of it and there is nobody to tell. */
void restart_unrequested(struct restart *restart, const char *reason);
/* Acts on the outcome of the handover, if there is one. */
void restart_collect(struct restart *restart);
/* The daemon is ending. A restart that is under way is given up, and no more may start. */
void restart_disable(struct restart *restart);

/* Whether the new daemon is in charge, and the requests have been answered. */
bool restart_is_done(const struct restart *restart);
