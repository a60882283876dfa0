#include "daemon/output/file_output.h"

#include "daemon/base/worker.h"
#include "daemon/output/block_ring.h"
#include "daemon/output/wav.h"
#include "protocol/base/text.h"

#include <stdlib.h>
#include <string.h>

enum { RING_S = 2 };

struct recorder {
    struct output_config config;
    char name[DEVICE_NAME_SIZE];
    struct wav wav;
    struct block_ring ring;
    pthread_t thread;
    sem_t work, progress;
    atomic_bool closing;
    atomic_bool failed; /* `problem` is written once, before this is set */
    struct fault problem;
    _Atomic uint64_t overruns;
    int64_t owed_frames; /* the audio thread's: silence that has found no room in the ring yet */
};

static void append(struct recorder *recorder, const float *samples, int64_t frames)
{
    struct fault cause;
    if (recorder->failed || wav_append(&recorder->wav, samples, frames, &cause))
        return;
    wav_publish(&recorder->wav);
    fault_set(&recorder->problem, cause.code, "%s ends after %.1f s: %s; restart foleyd to record again",
              recorder->name, (double)recorder->wav.frames / recorder->config.rate, cause.message);
    recorder->failed = true;
    recorder->config.changed(recorder->config.owner);
}

/* Blocks are released only once the header counts them, so an empty ring means that a reader sees all. */
static void empty_ring(struct recorder *recorder)
{
    int count = block_ring_count(&recorder->ring);
    for (int i = 0; i < count; i++) {
        const struct ring_block *block = block_ring_peek(&recorder->ring, i);
        append(recorder, NULL, block->gap_frames);
        append(recorder, block->samples, block->frames);
    }
    if (!recorder->failed)
        wav_publish(&recorder->wav);
    block_ring_release(&recorder->ring, count);
    int posts;
    if (sem_getvalue(&recorder->progress, &posts) == 0 && posts <= 0)
        sem_post(&recorder->progress);
}

static void *run(void *argument)
{
    struct recorder *recorder = argument;
    for (bool last = false; !last;) {
        worker_wait(&recorder->work, WORKER_NEVER);
        last = recorder->closing;
        empty_ring(recorder);
    }
    append(recorder, NULL, recorder->owed_frames);
    return NULL;
}

static void destroy(struct recorder *recorder)
{
    wav_finish(&recorder->wav);
    block_ring_finish(&recorder->ring);
    sem_destroy(&recorder->work);
    sem_destroy(&recorder->progress);
    free(recorder);
}

struct recorder *recorder_open(const struct output_config *config, struct fault *fault)
{
    struct recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder) {
        fault_no_memory(fault);
        return NULL;
    }
    if (!wav_init(&recorder->wav, config->path, config->rate, config->channels, fault)) {
        free(recorder);
        return NULL;
    }
    recorder->config = *config;
    text_copy(recorder->name, sizeof recorder->name, config->path, strlen(config->path));
    sem_init(&recorder->work, 0, 0);
    sem_init(&recorder->progress, 0, 0);
    if (block_ring_init(&recorder->ring, RING_S * config->rate / config->block_frames,
                        config->block_frames * config->channels) &&
        worker_start(&recorder->thread, "foley-file", run, recorder) == 0)
        return recorder;
    destroy(recorder);
    fault_no_memory(fault);
    return NULL;
}

void recorder_close(struct recorder *recorder)
{
    recorder->closing = true;
    sem_post(&recorder->work);
    pthread_join(recorder->thread, NULL);
    destroy(recorder);
}

void recorder_status(struct recorder *recorder, struct output_status *status)
{
    memcpy(status->device, recorder->name, sizeof status->device);
    status->underruns = recorder->overruns;
    if (recorder->failed) {
        status->state = OUTPUT_ABSENT;
        memcpy(status->problem, recorder->problem.message, sizeof status->problem);
    }
}

static bool push(struct recorder *recorder, const float *samples, int frames)
{
    struct ring_block *block = block_ring_next(&recorder->ring);
    if (!block)
        return false;
    block->gap_frames = recorder->owed_frames;
    block->frames = frames;
    if (frames)
        memcpy(block->samples, samples, (size_t)(frames * recorder->config.channels) * sizeof(float));
    recorder->owed_frames = 0;
    block_ring_commit(&recorder->ring);
    sem_post(&recorder->work);
    return true;
}

void recorder_write(struct recorder *recorder, const float *samples, int frames)
{
    if (push(recorder, samples, frames))
        return;
    /* The disk is behind. Silence stands in for the block, so that what follows keeps its time. */
    recorder->overruns += recorder->owed_frames == 0;
    recorder->owed_frames += frames;
}

void recorder_skip(struct recorder *recorder, int64_t frames)
{
    if (frames <= 0)
        return;
    recorder->owed_frames += frames;
    push(recorder, NULL, 0);
}

void recorder_wait_for_room(struct recorder *recorder)
{
    while (!block_ring_next(&recorder->ring))
        worker_wait(&recorder->progress, WORKER_NEVER);
}

void recorder_wait_until_written(struct recorder *recorder)
{
    if (recorder->owed_frames) {
        recorder_wait_for_room(recorder);
        push(recorder, NULL, 0);
    }
    while (block_ring_count(&recorder->ring))
        worker_wait(&recorder->progress, WORKER_NEVER);
}
