/* What travels from the loop thread to the audio thread, and back when it is done. All the commands of a
 * packet are heard from the same block on. */
#pragma once

#include "daemon/mixer/mixer.h"
#include "daemon/scene/snapshot.h"
#include "protocol/base/buffer.h"

/* The audio thread's work for one client in a block, in units of about one moved voice. A packet that costs
 * more comes back later, and a client is not read while so much is on its way. */
enum { COST_A_BLOCK = 8192 };

enum job_kind { JOB_STATUS, JOB_VOICES, JOB_ADVANCE };

/* A question to the audio thread, with room for its answer. */
struct job {
    enum job_kind kind;
    int64_t frames;      /* to advance */
    uint64_t only_world; /* 0 for all */

    struct mixer_status mixer;
    struct voice_totals totals;
    int cap, audible_high_water;
    float load;
    uint64_t skips, sheddings;
    bool resting, realtime;
    int count; /* of worlds or voices */
    union {
        struct world_snapshot worlds[MAX_CONNECTIONS];
        struct voice_snapshot voices[SNAPSHOT_VOICES];
    };
};

struct engine_message {
    struct engine_message *next;
    struct world *world; /* NULL for a job */
    struct buffer commands;
    bool leaving; /* the world goes, after the commands */
    struct job *job;
    int64_t cost;
    int64_t return_frame;
};
