/* What the loop thread sends to the audio thread, and gets back when it has been run. A message is either a
 * batch of commands or a job. It belongs to the audio thread from engine_submit until engine_take returns
 * it. */
#pragma once

#include "daemon/base/mixer_status.h"
#include "daemon/scene/snapshot.h"
#include "protocol/base/buffer.h"

/* One client's budget of work in each block. The unit is about the cost of moving one voice. When a batch is
 * over the budget, the audio thread runs it at once but returns it later, and the loop thread stops reading
 * from a client that has too much outstanding. So one client cannot keep making blocks late. */
enum { COST_A_BLOCK = 8192 };

enum job_kind { JOB_STATUS, JOB_VOICES, JOB_ADVANCE };

/* A request to the audio thread, with room for its answer. */
struct job {
    enum job_kind kind;
    int64_t frames;      /* JOB_ADVANCE moves the manual clock on by this many. */
    uint64_t only_world; /* JOB_VOICES lists the world with this id, or all worlds if it is 0. */

    struct mixer_status mixer;
    struct voice_totals totals;
    int cap, audible_high_water;
    float load;
    uint64_t skips, sheddings;
    bool realtime;
    int count; /* This many of `worlds` or `voices` are filled in. */
    union {
        struct world_snapshot worlds[MAX_CONNECTIONS];
        struct voice_snapshot voices[SNAPSHOT_VOICES];
    };
};

struct engine_message {
    struct engine_message *next;
    struct world *world;    /* This is NULL for a job. */
    struct buffer commands; /* All of these are heard from the same block on. */
    bool leaving;           /* After the commands, the world leaves the scene. */
    struct job *job;
    int64_t cost;
    int64_t return_frame; /* The message is not returned before this frame of the mix. */
};

/* What the audio thread sends back: a message that has been run or, if `message` is NULL, a voice's event. A
 * message comes after all the events that it caused. */
struct engine_report {
    struct engine_message *message;
    struct voice_event event;
};
