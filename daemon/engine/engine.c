#include "daemon/engine/engine.h"

#include "daemon/base/worker.h"
#include "daemon/engine/manual_clock.h"
#include "daemon/engine/real_clock.h"

#include <stdlib.h>
#include <string.h>

/* engine_close waits for the mixer to open only until this long after the engine was opened. */
enum { OPENING_S = 1 };

struct engine {
    struct engine_config config;
    struct mailbox *mailbox;
    struct tap *tap;
    struct pipeline *pipeline;
    struct manual_clock *manual_clock;
    struct gauges gauges;
    struct fault failure;
    pthread_t thread, opener;
    bool has_thread, has_opener;
};

struct engine *engine_open(const struct engine_config *config, struct fault *fault)
{
    struct engine *engine = calloc(1, sizeof *engine);
    if (engine) {
        engine->config = *config;
        if ((engine->mailbox = mailbox_open(&engine->config, &engine->gauges)) &&
            (engine->tap = tap_open(&config->mixer)) &&
            (engine->pipeline =
                 pipeline_open(&engine->config, engine->mailbox, engine->tap, &engine->gauges)) &&
            (engine->manual_clock = manual_clock_open(engine->pipeline)))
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
    if (engine->config.manual_clock) {
        manual_clock_run(engine->manual_clock);
    } else {
        engine->gauges.realtime = worker_make_realtime(WORKER_MIXING);
        real_clock_run(engine->pipeline);
    }
    if (pipeline_mixer(engine->pipeline))
        mixer_detach_thread();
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
    pipeline_take_over_mixer(engine->pipeline);
}

void engine_close(struct engine *engine)
{
    if (!engine)
        return;
    if (engine->has_opener &&
        !worker_join_or_abandon(engine->opener, engine_scene(engine)->config.start_s + OPENING_S))
        return;
    manual_clock_close(engine->manual_clock);
    pipeline_close(engine->pipeline);
    tap_close(engine->tap);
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
    manual_clock_run_pending(engine->manual_clock);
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

void engine_set_hrtf(struct engine *engine, bool hrtf)
{
    pipeline_set_hrtf(engine->pipeline, hrtf);
}

void engine_set_tap(struct engine *engine, bool on)
{
    tap_set_on(engine->tap, on);
    engine_wake(engine);
}

struct block_ring *engine_tap(struct engine *engine)
{
    return tap_ring(engine->tap);
}

const struct gauges *engine_gauges(const struct engine *engine)
{
    return &engine->gauges;
}

const struct fault *engine_failure(const struct engine *engine)
{
    return &engine->failure;
}
