#include "daemon/output/file_output.h"

#include "daemon/base/log.h"
#include "daemon/base/worker.h"
#include "daemon/output/backend/block_ring.h"
#include "daemon/output/wav.h"
#include "protocol/base/text.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RING_S = 2 };

struct file_output {
    struct output_config config;
    char name[DEVICE_NAME_SIZE];
    struct wav wav;
    struct recording recording;
    /* A file cannot change its rate, its speakers or its clock. So after such a change a new one is begun
     * under this name, until the old daemon has no more need of the proper name. It is empty otherwise. */
    char interim_path[PATH_MAX + 8];
    struct block_ring ring;
    pthread_t thread;
    sem_t work, progress;
    atomic_bool closing, is_ahead;
    atomic_bool failed; /* `problem` is written once, before this is set. */
    struct fault problem;
    _Atomic uint64_t overruns;
    /* Only the audio thread uses this. It counts frames of silence that have not yet found room in the
     * ring. */
    int64_t pending_silence;
};

static void append(struct file_output *file, float *samples, int64_t frames)
{
    struct fault cause;
    if (file->failed || wav_add(&file->wav, samples, frames, &cause))
        return;
    fault_set(&file->problem, cause.code, "%s ends after %.1f s: %s; restart foleyd to record again",
              file->name, (double)file->wav.length / file->config.rate, cause.message);
    file->failed = true;
    file->config.changed(file->config.owner);
}

/* Blocks are released only after the file's header counts them. So an empty ring means that a reader of the
 * file sees everything. */
static void empty_ring(struct file_output *file, bool is_last)
{
    int count = block_ring_count(&file->ring);
    wav_begin(&file->wav);
    for (int i = 0; i < count; i++) {
        const struct ring_block *block = block_ring_peek(&file->ring, i);
        append(file, NULL, block->gap_frames);
        append(file, block->samples, block->frames);
    }
    if (is_last)
        append(file, NULL, file->pending_silence);
    if (!file->is_ahead)
        wav_count(&file->wav, is_last);
    wav_end(&file->wav);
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
        empty_ring(file, last);
    }
    return NULL;
}

static void destroy(struct file_output *file)
{
    wav_finish(&file->wav);
    if (*file->interim_path)
        unlink(file->interim_path);
    block_ring_finish(&file->ring);
    sem_destroy(&file->work);
    sem_destroy(&file->progress);
    free(file);
}

static bool open_wav(struct file_output *file, const struct output_config *config, struct fault *fault)
{
    const struct recording *old = &config->old_recording;
    struct stat found = {0};
    bool is_same = stat(config->path, &found) == 0 && S_ISREG(found.st_mode) && found.st_dev == old->device &&
                   found.st_ino == old->inode;
    bool goes_on = is_same && old->rate == config->rate && old->channels == config->channels &&
                   old->first_s <= config->first_s;
    if (is_same && !goes_on)
        snprintf(file->interim_path, sizeof file->interim_path, "%s.new", config->path);
    if (!wav_init(&file->wav, *file->interim_path ? file->interim_path : config->path, config->rate,
                  config->channels, goes_on, fault))
        return false;
    fstat(file->wav.fd, &found);
    file->recording = (struct recording){found.st_dev, found.st_ino, goes_on ? old->first_s : config->first_s,
                                         config->rate, config->channels};
    file->wav.place = llround((config->first_s - file->recording.first_s) * config->rate);
    return true;
}

static void *file_output_open(const struct output_config *config, struct fault *fault)
{
    struct file_output *file = calloc(1, sizeof *file);
    if (!file) {
        fault_no_memory(fault);
        return NULL;
    }
    if (!open_wav(file, config, fault)) {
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
    status->recording = file->recording;
    if (file->failed) {
        status->state = OUTPUT_ABSENT;
        memcpy(status->problem, file->problem.message, sizeof status->problem);
        /* The next daemon cannot go on with this recording, and so begins another. */
        status->recording.rate = 0;
    }
}

static void file_output_take_over(void *self)
{
    struct file_output *file = self;
    if (!*file->interim_path)
        return;
    const char *path = file->config.path;
    char kept_path[sizeof file->interim_path];
    snprintf(kept_path, sizeof kept_path, "%s.old", path);
    if (rename(path, kept_path) == 0 && rename(file->interim_path, path) == 0)
        log_line("%s begins afresh, and what it held is now in %s", path, kept_path);
    else
        log_line("the recording goes on in %s, which cannot be renamed: %s", file->interim_path,
                 strerror(errno));
    *file->interim_path = '\0';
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

static void file_output_go_ahead(void *self)
{
    file_output_wait_until_written(self);
    ((struct file_output *)self)->is_ahead = true;
}

const struct backend file_backend = {
    .open = file_output_open,
    .close = file_output_close,
    .status = file_output_status,
    .take_over = file_output_take_over,
    .write = file_output_write,
    .skip = file_output_skip,
    .go_ahead = file_output_go_ahead,
    .wait_for_room = file_output_wait_for_room,
    .wait_until_written = file_output_wait_until_written,
};
