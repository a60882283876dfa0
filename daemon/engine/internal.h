/* What the engine's files share. */
#pragma once

#include "daemon/base/worker.h"
#include "daemon/engine/engine.h"
#include "daemon/engine/shedding.h"

enum { REPORT_RING = 4096 };

struct engine {
    struct engine_config config;
    struct output *output;
    pthread_t thread, opener;
    bool running, opening;
    sem_t wakeup;

    /* Shared with the loop thread. Each client's cost on its way is bounded, and so the inbox is. */
    _Atomic(struct engine_message *) inbox; /* newest first */
    struct engine_report reports[REPORT_RING];
    atomic_uint reports_written, reports_read;
    atomic_bool reports_blocked;
    atomic_bool listening; /* the bell is to be rung for a packet; otherwise the next block is soon enough */
    atomic_bool stopping, hrtf, tapped;
    _Atomic float volume;
    struct block_ring tap;
    struct gauges gauges;
    _Atomic(struct mixer *) opened;
    struct fault failure;

    /* The audio thread's. */
    struct scene scene;
    struct candidate *heap;
    struct mixer *mixer; /* NULL until it has opened */
    struct engine_message *done, **done_end;
    float *block;
    int kept_frames; /* manual clock: the end of the last block, not yet output */
    int64_t tap_missed;
    struct shedding shedding;
    bool resting, realtime, has_news;
    bool held_up; /* a sound server kept OpenAL from rendering the last block */
};

/* Audio thread. */
void exchange_take_packets(struct engine *engine);
/* Gives back news and packets. With `at_once`, no packet is held back for its cost. */
void exchange_report(struct engine *engine, bool at_once);

void block_adopt_mixer(struct engine *engine);
int block_cap(const struct engine *engine);
/* Mixes the next block into `block`, and moves the scene past it. */
void block_render(struct engine *engine);
void block_output(struct engine *engine, const float *samples, int frames);
struct stage block_stage(struct engine *engine);

void manual_clock_run(struct engine *engine);
void manual_clock_advance(struct engine *engine, int64_t frames);
void real_clock_run(struct engine *engine);
