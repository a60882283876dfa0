/* The engine owns the audio thread, which runs the clients' commands, steps the scene, has the mixer render
 * each block, and writes that to the output. These functions are for the loop thread, except where noted.
 * Only engine_stop and engine_close wait for another thread. */
#pragma once

#include "daemon/engine/crossover.h"
#include "daemon/engine/gauges.h"
#include "daemon/engine/message.h"
#include "daemon/engine/tap.h"
#include "daemon/output/output.h"

struct engine;

struct engine *engine_open(const struct engine_config *config, struct fault *fault);
/* Opens the mixer and starts the audio thread. */
bool engine_start(struct engine *engine, struct output *output, struct fault *fault);
/* Fades the mix out, and waits for the audio thread to end. Afterwards the caller must use engine_run_pending
 * to get its messages back. */
void engine_stop(struct engine *engine);
void engine_close(struct engine *engine);

void engine_submit(struct engine *engine, struct engine_message *message);
/* Takes the oldest report, and returns false if there is none. */
bool engine_take(struct engine *engine, struct engine_report *report);

/* These three are only for an engine that has no audio thread: one that is threadless, or has been stopped.
 * engine_run_pending runs the submitted messages on the calling thread. */
void engine_run_pending(struct engine *engine);
const struct scene *engine_scene(const struct engine *engine);
int engine_sources_in_use(const struct engine *engine);

/* Any thread. Wakes the audio thread, so that it asks the output again whether it wants a block. */
void engine_wake(struct engine *engine);

void engine_set_volume(struct engine *engine, float volume);
/* These are the operator's HRTF setting, and whether the sound device is a pair of headphones. */
void engine_set_hrtf(struct engine *engine, enum hrtf_mode mode);
void engine_set_headphones(struct engine *engine, bool headphones);
/* A tap is a ring that gets a copy of the sound while it is on, for clients that record: see tap.h. */
void engine_set_tap(struct engine *engine, int tap, uint64_t key);
struct block_ring *engine_tap(struct engine *engine, int tap);
/* The ring gets a copy of the final mix, until this is called with NULL. It must outlive the audio thread. */
void engine_set_mix_meter(struct engine *engine, struct meter_ring *ring);

struct crossover *engine_crossover(const struct engine *engine);
/* Returns the time on the mix clock of the first frame that the output is given. */
double engine_first_output_s(const struct engine *engine);

const struct gauges *engine_gauges(const struct engine *engine);
const struct fault *engine_failure(const struct engine *engine);
