/* Handles the methods that only the audio thread can answer: `status`, `voices` and `advance`. Each becomes a
 * job. The audio thread is given one job at a time, and the client that asked is not read until it has its
 * answer. Loop thread only. */
#pragma once

#include "daemon/control/status.h"
#include "daemon/control/watchers.h"

struct jobs_config {
    struct engine *engine;
    bool manual_clock;
    struct list *clients;
    const struct status *status;
    struct watchers *watchers;
    struct meters *meters;
    const struct mix_clock *clock;
};

struct jobs;

/* Returns NULL if memory has run out. */
struct jobs *jobs_open(const struct jobs_config *config);
void jobs_free(struct jobs *jobs);

/* Handles `status` and `voices`. */
bool jobs_query(struct jobs *jobs, struct client *client, struct request *request);
/* Handles `advance`. It waits until no client is loading, so that a run on the manual clock always gives the
 * same samples. */
bool jobs_advance(struct jobs *jobs, struct client *client, struct request *request);

bool jobs_has_advance(const struct jobs *jobs);

/* Sends the next job, unless one is with the audio thread or the next has to wait for loads. */
void jobs_start_next(struct jobs *jobs);
/* The audio thread has done the job. */
void jobs_returned(struct jobs *jobs);
