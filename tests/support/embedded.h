/* The daemon inside the test's own thread, on the manual clock, so that a seed decides everything. */
#pragma once

#include "daemon/transport/connection.h"
#include "daemon/transport/endpoint.h"
#include "tests/support/embedded_view.h"

extern struct embedded {
    struct options options;
    struct hub *hub; /* NULL while it is down */
    struct endpoint endpoint;
    uv_loop_t loop;
    struct chore *chores[1024];
    int chore_count;
} embedded;

/* With no socket: the caller opens clients, and gives them their bytes. */
void embedded_open_hub(int voices);
/* Runs the chores and the audio thread's work, and collects what comes of them. */
void embedded_work(void);
void embedded_close_hub(void);
