#include "daemon/engine/internal.h"
#include "protocol/base/clock.h"

#include <stdlib.h>
#include <string.h>

enum { TAP_S = 1, OPENING_S = 1 };

static void *open_mixer(void *argument)
{
    struct engine *engine = argument;
    engine->opened = mixer_open(&engine->config.mixer, engine->hrtf, &engine->failure);
    engine->gauges.failed = !engine->opened;
    engine_wake(engine);
    worker_call_back(engine->config.notify, engine->config.owner);
    return NULL;
}

struct engine *engine_open(const struct engine_config *config, struct fault *fault)
{
    const struct mixer_config *mix = &config->mixer;
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        fault_no_memory(fault);
        return NULL;
    }
    engine->config = *config;
    engine->hrtf = config->hrtf;
    engine->volume = config->volume;
    engine->done_end = &engine->done;
    engine->listening = config->manual_clock;
    sem_init(&engine->wakeup, 0, 0);
    shedding_init(&engine->shedding, mix->voices);
    engine->heap = calloc((size_t)mix->voices, sizeof *engine->heap);
    engine->block = calloc((size_t)mix->block_frames * (size_t)mix->channels, sizeof(float));
    if (!engine->heap || !engine->block ||
        !block_ring_init(&engine->tap, TAP_S * mix->rate / mix->block_frames,
                         mix->block_frames * mix->channels)) {
        fault_no_memory(fault);
        engine_close(engine);
        return NULL;
    }
    struct scene_config scene = {mix->rate,
                                 mix->block_frames,
                                 mix->fade_blocks * mix->block_frames,
                                 config->manual_clock ? 0 : monotonic_s(),
                                 {{0}}};
    memcpy(scene.client_ducks, config->client_ducks, sizeof scene.client_ducks);
    struct stage stage = block_stage(engine);
    scene_init(&engine->scene, &scene, &stage, engine->heap);
    return engine;
}

static void *run(void *argument)
{
    struct engine *engine = argument;
    if (engine->config.manual_clock) {
        manual_clock_run(engine);
    } else {
        engine->realtime = worker_make_realtime(WORKER_MIXING);
        real_clock_run(engine);
    }
    alcSetThreadContext(NULL);
    return NULL;
}

bool engine_start(struct engine *engine, struct output *output, struct fault *fault)
{
    engine->output = output;
    engine->opening =
        engine->config.slow_to_open && worker_start(&engine->opener, "foley-open", open_mixer, engine) == 0;
    if (!engine->opening && (open_mixer(engine), engine->gauges.failed)) {
        *fault = engine->failure;
        return false;
    }
    if (engine->config.threadless)
        return true;
    int error = worker_start(&engine->thread, "foley-audio", run, engine);
    engine->running = !error;
    return !error || fault_set(fault, FAULT_SYSTEM, "cannot start the audio thread: %s", strerror(error));
}

void engine_stop(struct engine *engine)
{
    engine->stopping = true;
    engine_wake(engine);
    if (engine->running)
        pthread_join(engine->thread, NULL);
    engine->running = false;
    /* A mixer that a sound server holds up is left as it is, for the process's end to clear away. */
    if (engine->mixer && !mixer_adopt(engine->mixer))
        engine->opened = engine->mixer = NULL;
}

void engine_close(struct engine *engine)
{
    if (!engine)
        return;
    if (engine->opening && !worker_join_or_abandon(engine->opener, engine->scene.config.start_s + OPENING_S))
        return;
    mixer_close(engine->opened);
    block_ring_finish(&engine->tap);
    sem_destroy(&engine->wakeup);
    free(engine->heap);
    free(engine->block);
    free(engine);
}

void engine_run_pending(struct engine *engine)
{
    block_adopt_mixer(engine);
    exchange_take_packets(engine);
    exchange_report(engine, true);
}

void engine_wake(struct engine *engine)
{
    sem_post(&engine->wakeup);
}

void engine_set_volume(struct engine *engine, float volume)
{
    engine->volume = volume;
}

void engine_set_hrtf(struct engine *engine, bool hrtf)
{
    engine->hrtf = hrtf;
}

void engine_set_tap(struct engine *engine, bool on)
{
    engine->tapped = on;
    engine_wake(engine);
}

struct block_ring *engine_tap(struct engine *engine)
{
    return &engine->tap;
}

const struct gauges *engine_gauges(const struct engine *engine)
{
    return &engine->gauges;
}

const struct fault *engine_failure(const struct engine *engine)
{
    return &engine->failure;
}
