/* The settings of the engine. They are fixed once it is open, so any thread may read them. */
#pragma once

#include "daemon/base/mixer_config.h"
#include "daemon/scene/records/world.h"

#include <stdatomic.h>

struct engine_config {
    struct mixer_config mixer;
    struct duck client_ducks[MAX_CLIENT_DUCKS];
    /* There is no audio thread, and the owner calls engine_run_pending instead. This needs the manual
     * clock. */
    bool threadless;
    bool slow_to_open; /* OpenAL may wait for a sound server, so the mixer is opened on another thread. */
    double suspend_after_s; /* The output is suspended after this much silence. 0 means never. */
    /* While this is true, the output is never suspended, and the mix clock stays level with CLOCK_MONOTONIC.
     * There must be no world then. The pointer may be NULL. */
    const atomic_bool *is_spare;
    enum hrtf_mode hrtf;
    float volume;
    struct overlap
        *overlap; /* This is the old daemon's, if this one is taking over. It outlives the engine. */
    /* A threadless engine calls this over and over while it waits for a file stream to be refilled. */
    void (*await_decoders)(void *await_owner);
    /* The real clock calls this before it takes its messages, so that the loop thread can add the newest. */
    void (*await_batches)(void *await_owner);
    void *await_owner;
    /* The audio thread calls this when engine_take has a report, when a gauge has changed, or when a file
     * stream needs a refill. */
    void (*notify)(void *owner);
    void *owner;
};
