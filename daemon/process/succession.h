/* The daemon's part in handovers as a process: what it inherits from the old daemon, and how it starts a new
 * one and makes way for it. control/handover.h moves the sound across. Loop thread only. */
#pragma once

#include "daemon/control/server.h"
#include "daemon/process/successor.h"
#include "daemon/process/waiter.h"
#include "daemon/transport/endpoint.h"

#include <uv.h>

struct succession {
    /* The owner fills these in. The server is needed from succession_start on. */
    const struct program *program;
    const struct inheritance *inheritance;
    struct waiter *waiter;
    struct endpoint *endpoint;
    struct server *server;

    int tether; /* This is -1 while there is no waiter, and none to come. */
    uv_poll_t tether_poll, report_poll;
    bool has_reported_busy_device;
    struct successor successor;
    double handed_over_s;
};

void succession_start(struct succession *succession, uv_loop_t *loop);
/* Call this before the server is stopped. */
void succession_stop(struct succession *succession);
/* Call this once the loop's handles have been closed. */
void succession_finish(struct succession *succession);

/* The new daemon calls this often while it stands by. It fails if taking over would end the sound. */
bool succession_stand_by(struct succession *succession, struct fault *fault);
/* Logs why this daemon is ending, and tells the old daemon if there is one. */
void succession_fail(const struct succession *succession, const struct fault *fault);
void succession_take_charge(struct succession *succession);

/* For the server of the old daemon. */
struct program_hooks succession_hooks(struct succession *succession);
/* The old daemon calls this often after it has handed over. Returns whether it should now end. */
bool succession_is_over(struct succession *succession);
