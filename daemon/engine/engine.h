/* The audio thread: it takes packets, steps the scene, renders, and hands blocks to the output. These
 * functions are the loop thread's, and none of them waits for it. */
#pragma once

#include "daemon/engine/message.h"
#include "daemon/media/refiller.h"
#include "daemon/output/block_ring.h"
#include "daemon/output/output.h"

#include <stdatomic.h>

struct engine_config {
    struct mixer_config mixer;
    struct duck client_ducks[MAX_CLIENT_DUCKS];
    bool manual_clock;
    bool threadless;        /* manual clock only: the caller runs it, with engine_run_pending */
    bool slow_to_open;      /* OpenAL may wait for a sound server, so the mixer opens in the background */
    double suspend_after_s; /* 0 never rests */
    bool hrtf;
    float volume;
    struct refiller *refiller;
    void (*notify)(
        void *owner); /* from the audio thread: engine_take has something, or a gauge has changed */
    void *owner;
};

/* Either a voice's news or a packet that is done. A packet comes after all the news that it caused. */
struct engine_report {
    struct engine_message *message;
    struct voice_event event;
};

/* Written by the audio thread, for anyone to read. */
struct gauges {
    _Atomic double clock_s;  /* manual clock: the time of the next block */
    _Atomic double offset_s; /* real clock: the mix clock less CLOCK_MONOTONIC */
    atomic_int sources_high_water, audible_high_water, source_limit, shed_cap;
    _Atomic uint64_t skips, heartbeat;
    atomic_bool asleep; /* it has nothing to do, so `heartbeat` stands still */
    atomic_bool failed; /* the mixer did not open; engine_failure says why */
};

struct engine;

struct engine *engine_open(const struct engine_config *config, struct fault *fault);
bool engine_start(struct engine *engine, struct output *output, struct fault *fault);
/* Fades the mix out and waits for the audio thread to end. Afterwards engine_run_pending does its work. */
void engine_stop(struct engine *engine);
void engine_close(struct engine *engine);

void engine_submit(struct engine *engine, struct engine_message *packet);
bool engine_take(struct engine *engine, struct engine_report *report);
void engine_run_pending(struct engine *engine);

/* Any thread. */
void engine_wake(struct engine *engine);

void engine_set_volume(struct engine *engine, float volume);
void engine_set_hrtf(struct engine *engine, bool hrtf);
/* While it is on, the final mix also goes to the tap, for the loop thread to read. */
void engine_set_tap(struct engine *engine, bool on);
struct block_ring *engine_tap(struct engine *engine);

const struct gauges *engine_gauges(const struct engine *engine);
const struct fault *engine_failure(const struct engine *engine);
