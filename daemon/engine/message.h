/* What the loop thread sends to the audio thread, and gets back when it has been run. A message is either a
 * batch of commands or a job. It belongs to the audio thread from engine_submit until engine_take returns
 * it. */
#pragma once

#include "daemon/base/mixer_status.h"
#include "daemon/scene/batches.h"
#include "daemon/scene/snapshot.h"

enum job_kind { JOB_STATUS, JOB_VOICES, JOB_ADVANCE };

/* A request to the audio thread, with room for its answer. */
struct job {
    enum job_kind kind;
    int64_t frames;      /* JOB_ADVANCE moves the manual clock on by this many. */
    uint64_t asker;      /* The job waits for the earlier batches of the world with this id. */
    uint64_t only_world; /* JOB_VOICES lists the world with this id, or all worlds if it is 0. */

    struct mixer_status mixer;
    struct voice_totals totals;
    int cap, audible_high_water;
    float load;
    uint64_t skips, sheddings;
    int64_t work_budget, work_high_water;
    int count;                                      /* This many of `worlds` or `voices` are filled in. */
    struct submix_status submixes[MAX_CONNECTIONS]; /* JOB_STATUS fills in one for each of `worlds`. */
    union {
        struct world_snapshot worlds[MAX_CONNECTIONS];
        struct voice_snapshot voices[SNAPSHOT_VOICES];
    };
};

struct engine_message {
    struct engine_message *next;
    struct world *world; /* This is NULL for a job. */
    struct batch batch;  /* All its commands are heard from the same block on. */
    bool leaving;        /* The world leaves the scene, and the batch is empty. */
    struct job *job;
};

/* What the audio thread sends back: a message that has been run or, if `message` is NULL, a voice's event. A
 * message comes after all the events that it caused. */
struct engine_report {
    struct engine_message *message;
    struct voice_event event;
};
