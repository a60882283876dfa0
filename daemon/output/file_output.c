#include "daemon/output/file_output.h"

#include "daemon/base/worker.h"
#include "daemon/output/backend/block_ring.h"
#include "daemon/output/wav.h"
#include "protocol/base/text.h"

#include <stdlib.h>
#include <string.h>

enum { RING_S = 2 };

struct file_output {
    struct output_config config;
    char name[DEVICE_NAME_SIZE];
    struct wav wav;
    struct block_ring ring;
    pthread_t thread;
    sem_t work, progress;
    atomic_bool closing;
    atomic_bool failed; /* `problem` is written once, before this is set. */
    struct fault problem;
    _Atomic uint64_t overruns;
    /* Only the audio thread uses this. It counts frames of silence that have not yet found room in the
     * ring. */
    int64_t pending_silence;
};

static void append(struct file_output *file, const float *samples, int64_t frames)
{
    struct fault cause;
    if (file->failed || wav_append(&file->wav, samples, frames, &cause))
        return;
    wav_update_header(&file->wav);
    fault_set(&file->problem, cause.code, "%s ends after %.1f s: %s; restart foleyd to record again",
              file->name, (double)file->wav.frames / file->config.rate, cause.message);
    file->failed = true;
    file->config.changed(file->config.owner);
}

/* Blocks are released only after the file's header counts them. So an empty ring means that a reader of the
 * file sees everything. */
static void empty_ring(struct file_output *file)
{
    int count = block_ring_count(&file->ring);
    for (int i = 0; i < count; i++) {
        const struct ring_block *block = block_ring_peek(&file->ring, i);
        append(file, NULL, block->gap_frames);
        append(file, block->samples, block->frames);
    }
    if (!file->failed)
        wav_update_header(&file->wav);
    block_ring_release(&file->ring, count);
    int posts;
    if (sem_getvalue(&file->progress, &posts) == 0 && posts <= 0)
        sem_post(&file->progress);
}

static void *run(void *argument)
{
    struct file_output *file = argument;
    for (bool last = false; !last;) {
        worker_wait(&file->work, WORKER_NEVER);
        last = file->closing;
        empty_ring(file);
    }
    append(file, NULL, file->pending_silence);
    return NULL;
}

static void destroy(struct file_output *file)
{
    wav_finish(&file->wav);
    block_ring_finish(&file->ring);
    sem_destroy(&file->work);
    sem_destroy(&file->progress);
    free(file);
}

static void *file_output_open(const struct output_config *config, struct fault *fault)
{
    struct file_output *file = calloc(1, sizeof *file);
    if (!file) {
        fault_no_memory(fault);
        return NULL;
    }
    if (!wav_init(&file->wav, config->path, config->rate, config->channels, fault)) {
        free(file);
        return NULL;
    }
    file->config = *config;
    text_copy(file->name, sizeof file->name, config->path, strlen(config->path));
    sem_init(&file->work, 0, 0);
    sem_init(&file->progress, 0, 0);
    if (block_ring_init(&file->ring, RING_S * config->rate / config->block_frames,
                        config->block_frames * config->channels) &&
        worker_start(&file->thread, "foley-file", run, file) == 0)
        return file;
    destroy(file);
    fault_no_memory(fault);
    return NULL;
}

static void file_output_close(void *self)
{
    struct file_output *file = self;
    file->closing = true;
    sem_post(&file->work);
    pthread_join(file->thread, NULL);
    destroy(file);
}

static void file_output_status(void *self, struct output_status *status)
{
    struct file_output *file = self;
    memcpy(status->device, file->name, sizeof status->device);
    status->underruns = file->overruns;
    if (file->failed) {
        status->state = OUTPUT_ABSENT;
        memcpy(status->problem, file->problem.message, sizeof status->problem);
    }
}

static bool push(struct file_output *file, const float *samples, int frames)
{
    struct ring_block *block = block_ring_next(&file->ring);
    if (!block)
        return false;
    block->gap_frames = file->pending_silence;
    block->frames = frames;
    if (frames)
        memcpy(block->samples, samples, (size_t)(frames * file->config.channels) * sizeof(float));
    file->pending_silence = 0;
    block_ring_commit(&file->ring);
    sem_post(&file->work);
    return true;
}

static void file_output_write(void *self, const float *samples, int frames)
{
    struct file_output *file = self;
    if (push(file, samples, frames))
        return;
    /* The disk has fallen behind. Silence replaces the block, so that later sound stays at the right time. */
    file->overruns += file->pending_silence == 0;
    file->pending_silence += frames;
}

static void file_output_skip(void *self, int64_t frames)
{
    struct file_output *file = self;
    if (frames <= 0)
        return;
    file->pending_silence += frames;
    push(file, NULL, 0);
}

static void file_output_wait_for_room(void *self)
{
    struct file_output *file = self;
    while (!block_ring_next(&file->ring))
        worker_wait(&file->progress, WORKER_NEVER);
}

static void file_output_wait_until_written(void *self)
{
    struct file_output *file = self;
    if (file->pending_silence) {
        file_output_wait_for_room(file);
        push(file, NULL, 0);
    }
    while (block_ring_count(&file->ring))
        worker_wait(&file->progress, WORKER_NEVER);
}

const struct backend file_backend = {
    .open = file_output_open,
    .close = file_output_close,
    .status = file_output_status,
    .write = file_output_write,
    .skip = file_output_skip,
    .wait_for_room = file_output_wait_for_room,
    .wait_until_written = file_output_wait_until_written,
};
