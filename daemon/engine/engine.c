#include "daemon/engine/engine.h"

#include "daemon/base/realtime.h"
#include "daemon/base/worker.h"
#include "daemon/engine/manual_clock.h"
#include "daemon/engine/real_clock.h"
#include "protocol/base/clock.h"

#include <stdlib.h>
#include <string.h>

/* engine_close waits for the mixer to open only until this long after the engine was opened. */
enum { OPENING_S = 1 };

struct engine {
    struct engine_config config;
    struct mailbox *mailbox;
    struct taps *taps;
    struct pipeline *pipeline;
    struct gauges gauges;
    double opened_s;
    struct fault failure;
    pthread_t thread, opener;
    bool has_thread, has_opener;
};

static void wake(void *engine)
{
    engine_wake(engine);
}

struct engine *engine_open(const struct engine_config *config, struct fault *fault)
{
    struct engine *engine = calloc(1, sizeof *engine);
    if (engine) {
        engine->config = *config;
        engine->opened_s = monotonic_s();
        engine->config.mixer.wake = wake;
        engine->config.mixer.owner = engine;
        if ((engine->mailbox = mailbox_open(&engine->config, &engine->gauges)) &&
            (engine->taps = taps_open(&config->mixer)) &&
            (engine->pipeline =
                 pipeline_open(&engine->config, engine->mailbox, engine->taps, &engine->gauges)))
            return engine;
    }
    engine_close(engine);
    fault_no_memory(fault);
    return NULL;
}

static void *open_mixer(void *argument)
{
    struct engine *engine = argument;
    engine->gauges.failed = !pipeline_open_mixer(engine->pipeline, &engine->failure);
    engine_wake(engine);
    worker_call_back(engine->config.notify, engine->config.owner);
    return NULL;
}

static void *run(void *argument)
{
    struct engine *engine = argument;
    if (engine->config.mixer.manual_clock) {
        manual_clock_run(engine->pipeline);
    } else {
        realtime_ask(REALTIME_MIXING);
        real_clock_run(engine->pipeline);
    }
    return NULL;
}

bool engine_start(struct engine *engine, struct output *output, struct fault *fault)
{
    pipeline_set_output(engine->pipeline, output);
    engine->has_opener =
        engine->config.slow_to_open && worker_start(&engine->opener, "foley-open", open_mixer, engine) == 0;
    if (!engine->has_opener) {
        open_mixer(engine);
        if (engine->gauges.failed) {
            *fault = engine->failure;
            return false;
        }
    }
    if (engine->config.threadless)
        return true;
    int error = worker_start(&engine->thread, "foley-audio", run, engine);
    engine->has_thread = !error;
    return !error || fault_set(fault, FAULT_SYSTEM, "cannot start the audio thread: %s", strerror(error));
}

void engine_stop(struct engine *engine)
{
    mailbox_ask_to_stop(engine->mailbox);
    if (engine->has_thread)
        pthread_join(engine->thread, NULL);
    engine->has_thread = false;
}

void engine_close(struct engine *engine)
{
    if (!engine)
        return;
    if (engine->has_opener && !worker_join_or_abandon(engine->opener, engine->opened_s + OPENING_S))
        return;
    pipeline_close(engine->pipeline);
    taps_close(engine->taps);
    mailbox_close(engine->mailbox);
    free(engine);
}

void engine_submit(struct engine *engine, struct engine_message *message)
{
    mailbox_submit(engine->mailbox, message);
}

bool engine_take(struct engine *engine, struct engine_report *report)
{
    return mailbox_take_report(engine->mailbox, report);
}

void engine_run_pending(struct engine *engine)
{
    manual_clock_run_pending(engine->pipeline);
}

const struct scene *engine_scene(const struct engine *engine)
{
    return pipeline_scene(engine->pipeline);
}

int engine_sources_in_use(const struct engine *engine)
{
    const struct mixer *mixer = pipeline_mixer(engine->pipeline);
    return mixer ? mixer_pool_counts(mixer)->in_use : 0;
}

void engine_wake(struct engine *engine)
{
    mailbox_wake(engine->mailbox);
}

void engine_set_volume(struct engine *engine, float volume)
{
    pipeline_set_volume(engine->pipeline, volume);
}

void engine_set_hrtf(struct engine *engine, enum hrtf_mode mode)
{
    pipeline_set_hrtf(engine->pipeline, mode);
    engine_wake(engine);
}

void engine_set_headphones(struct engine *engine, bool headphones)
{
    pipeline_set_headphones(engine->pipeline, headphones);
    engine_wake(engine);
}

void engine_set_tap(struct engine *engine, int tap, uint64_t key)
{
    taps_set_key(engine->taps, tap, key);
    engine_wake(engine);
}

struct block_ring *engine_tap(struct engine *engine, int tap)
{
    return taps_ring(engine->taps, tap);
}

void engine_set_mix_meter(struct engine *engine, struct meter_ring *ring)
{
    pipeline_set_mix_meter(engine->pipeline, ring);
}

struct crossover *engine_crossover(const struct engine *engine)
{
    return pipeline_crossover(engine->pipeline);
}

double engine_first_output_s(const struct engine *engine)
{
    struct origin origin = crossover_origin(engine_crossover(engine));
    return origin.start_s + (double)(origin.now - origin.silent_frames) / engine->config.mixer.rate;
}

const struct gauges *engine_gauges(const struct engine *engine)
{
    return &engine->gauges;
}

const struct fault *engine_failure(const struct engine *engine)
{
    return &engine->failure;
}
